package approval

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/apps/approval/workflow"
)

// A webhookPayload is the body of a webhook message. Its readers are not authenticated, so it omits the request's
// details, values, comments and outcome.
type webhookPayload struct {
	Type      string      `json:"type"`
	Timestamp time.Time   `json:"timestamp"`
	Data      webhookData `json:"data"`

	// For Slack. The three flags are always false, so that a title is not formatted and its links are not fetched.
	Text        string `json:"text"`
	Markdown    bool   `json:"mrkdwn"`
	UnfurlLinks bool   `json:"unfurl_links"`
	UnfurlMedia bool   `json:"unfurl_media"`
}

type webhookData struct {
	ID        string         `json:"id"`
	URL       string         `json:"url"`
	Title     string         `json:"title"`
	Level     workflow.Level `json:"level"`
	State     workflow.State `json:"state"`
	Revision  int            `json:"revision"`
	Requester string         `json:"requester"`
	Actor     string         `json:"by,omitzero"`
	ExpiresAt time.Time      `json:"expires_at"`
}

// A messageTemplate is the type of a webhook message, and the format of its text for an email (1) and a title (2).
type messageTemplate struct{ messageType, format string }

// messageTemplates has an entry for each kind of event that is posted.
var messageTemplates = map[workflow.EventKind]messageTemplate{
	workflow.EventRequest: {"requested", "%[1]s asks for approval of %[2]s"},
	workflow.EventEdit:    {"edited", "%[1]s edited %[2]s"},
	workflow.EventAccept:  {"accepted", "%[1]s accepted the edit of %[2]s"},
	workflow.EventApprove: {"approved", "%[1]s approved %[2]s"},
	workflow.EventRecount: {"approved", "%[2]s has enough votes again, and is now approved"},
	workflow.EventReject:  {"rejected", "%[1]s rejected %[2]s"},
	workflow.EventCancel:  {"cancelled", "%[1]s withdrew %[2]s"},
	workflow.EventExpire:  {"expired", "Time ran out for %[2]s"},
	workflow.EventSucceed: {"succeeded", "%[2]s was carried out"},
	workflow.EventFail:    {"failed", "%[2]s was approved, but failed"},
	workflow.EventLose:    {"unknown", "%[2]s was started, and its outcome is unknown"},
}

// slackEscaper escapes the characters with which Slack marks a mention or a link.
var slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// buildWebhookPayload returns the message about r's event e, or nil if its kind is not posted. url is r's card.
func buildWebhookPayload(r request, e workflow.Event, url string) *webhookPayload {
	template, isPosted := messageTemplates[e.Kind]
	if !isPosted {
		return nil
	}
	email := e.Actor.Email
	switch { // the type is "approved" exactly once: when the request reaches that state
	case e.Kind == workflow.EventApprove && e.State == workflow.Pending:
		template = messageTemplate{"voted", "%[1]s voted for %[2]s, which is still pending"}
	case e.Kind == workflow.EventAccept && e.State == workflow.Approved:
		template = messageTemplate{"approved", template.format + ", which is now approved"}
	case e.Kind == workflow.EventCancel && e.IsByServer():
		template.format = "%[2]s was withdrawn, as %[1]s, who asked, has left the team"
		email = r.Requester().Email
	}
	return &webhookPayload{
		Type:      "approval." + template.messageType,
		Timestamp: e.At.UTC(),
		Text:      slackEscaper.Replace(fmt.Sprintf(template.format, email, strconv.Quote(r.Title))) + ": " + url,
		Data: webhookData{
			ID: r.ID, URL: url, Title: r.Title, Level: r.Level, State: e.State, Revision: e.Revision,
			Requester: r.Requester().Email, Actor: e.Actor.Email, ExpiresAt: r.ExpiresAt.UTC(),
		},
	}
}
