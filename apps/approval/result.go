package approval

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/porthole-mcp/porthole/apps/approval/field"
	"github.com/porthole-mcp/porthole/apps/approval/workflow"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

// The characters that a result must leave free, so that the request can always be closed.
const (
	outcomeHeadroom  = 25_000                  // for a last comment and an outcome, at their longest
	decisionHeadroom = outcomeHeadroom + 4_000 // also for the votes and edits before them
)

// An approval is a request as the tools return it to one viewer. Only the card receives the fields with a view tag.
type approval struct {
	app.Card
	State     workflow.State `json:"state"`
	Title     string         `json:"title"`
	Level     workflow.Level `json:"level"`
	Requester string         `json:"requester"`
	ExpiresAt time.Time      `json:"expires_at"`
	App       string         `json:"app,omitzero"` // the app whose action it holds
	Summary   string         `json:"summary"`      // the state and the next step; also the card's context update
	Review    *tally         `json:"review,omitzero"`
	Values    []field.Edit   `json:"values,omitzero"` // truncated for an action, which the server runs
	Outcome   *outcome       `json:"outcome,omitzero"`
	History   []historyEntry `json:"history"`
	Details   string         `json:"details,omitzero"`  // from get_approval only
	Repeated  bool           `json:"repeated,omitzero"` // the call duplicated an earlier request

	Source      string        `json:"-" view:"source"` // the details as Markdown
	HTML        string        `json:"-" view:"html"`   // the details as HTML
	Fields      []field.Field `json:"-" view:"fields"`
	Original    []field.Edit  `json:"-" view:"original"` // the first revision's values of the edited fields
	IsOpen      bool          `json:"-" view:"open"`     // the request can still change
	Permissions permissions   `json:"-" view:"can"`
	Viewer      string        `json:"-" view:"viewer"`
	Now         time.Time     `json:"-" view:"now"` // so that the countdown does not depend on the device's clock
}

// A tally is the votes on the current revision of a review.
type tally struct {
	RequiredVotes    int      `json:"needed"`
	ApprovedBy       []string `json:"approved_by"`
	AwaitsAcceptance bool     `json:"awaits_acceptance"`
}

// An outcome is how an action ended, or why it did not run.
type outcome struct {
	Summary string `json:"summary"`
	URL     string `json:"url,omitzero"` // only for the requester
}

// permissions are what the viewer may do now, from their current client.
type permissions struct {
	Approve   bool `json:"approve"`
	Reject    bool `json:"reject"`
	Edit      bool `json:"edit"`
	Accept    bool `json:"accept"`
	Withdraw  bool `json:"withdraw"`
	InBrowser bool `json:"in_browser"` // the viewer may approve or accept, but only at the request's URL
}

// A historyEntry is an event as the tools return it.
type historyEntry struct {
	Kind       workflow.EventKind `json:"kind"`
	At         time.Time          `json:"at"`
	Revision   int                `json:"revision"`
	Person     string             `json:"person,omitzero"`
	ByModel    bool               `json:"by_model,omitzero"` // on behalf of Person
	Client     string             `json:"client,omitzero"`
	NotCounted bool               `json:"not_counted,omitzero"` // a vote that an edit or a role change invalidated
	Comment    string             `json:"comment,omitzero"`
	Changes    []field.Change     `json:"changes,omitzero"`
}

func (s *service) buildCard(r request) app.Card {
	card := s.host.Card(r.ID)
	card.Revision = r.Revision
	return card
}

// buildResult returns r as viewer sees it.
func (s *service) buildResult(viewer app.Caller, r request) (result approval, err error) {
	result = approval{
		Card:        s.buildCard(r),
		State:       r.State,
		Title:       r.Title,
		Level:       r.Level,
		Requester:   r.Requester().Email,
		ExpiresAt:   r.ExpiresAt.UTC(),
		Summary:     buildSummary(r, viewer),
		Review:      buildTally(r),
		Outcome:     buildOutcome(r, viewer),
		History:     buildHistory(r),
		Source:      r.Details,
		Fields:      r.Fields,
		IsOpen:      r.IsOpen(),
		Permissions: buildPermissions(r, viewer),
		Viewer:      viewer.Email,
		Now:         r.Now.UTC(),
	}
	if r.Action != nil {
		result.App = r.Action.App
	}
	for _, f := range r.Fields {
		if r.Action != nil {
			f.Value = textutil.Truncate(f.Value, field.MaxExcerptChars)
		}
		result.Values = append(result.Values, field.Edit{Name: f.Name, Value: f.Value})
	}
	for _, change := range field.Compare(r.OriginalFields, r.Fields) {
		result.Original = append(result.Original, field.Edit{Name: change.Name, Value: change.Before})
	}
	result.HTML, err = renderMarkdown(r.Details)
	return result, err
}

func buildHistory(r request) (history []historyEntry) {
	for _, e := range r.History {
		// An app does not report whether the model or a button caused its action.
		isHold := r.Action != nil && e.Kind == workflow.EventRequest
		history = append(history, historyEntry{
			Kind:       e.Kind,
			At:         e.At.UTC(),
			Revision:   e.Revision,
			Person:     e.Actor.Email,
			ByModel:    !e.IsByServer() && e.PressKey == "" && !isHold,
			Client:     e.Actor.Client,
			NotCounted: e.Kind == workflow.EventApprove && !r.IsCounted(e),
			Comment:    e.Comment,
			Changes:    e.Changes,
		})
	}
	return history
}

// buildTally returns nil unless r is a review.
func buildTally(r request) *tally {
	if r.Level != workflow.Review {
		return nil
	}
	t := tally{RequiredVotes: r.Approvers, AwaitsAcceptance: r.AwaitsAcceptance()}
	for _, vote := range r.ListCountedVotes() {
		t.ApprovedBy = append(t.ApprovedBy, vote.Actor.Email)
	}
	return &t
}

// buildOutcome returns nil unless the server closed r with an outcome or a reason.
func buildOutcome(r request, viewer app.Caller) *outcome {
	e := r.LastEvent()
	hasNoReason := e.Kind == workflow.EventRecount || e.Kind == workflow.EventExpire && e.Comment == ""
	if r.IsOpen() || !e.IsByServer() || hasNoReason {
		return nil
	}
	if !r.IsOwnedBy(viewer) {
		e.URL = ""
	}
	return &outcome{Summary: e.Comment, URL: e.URL}
}

func buildPermissions(r request, viewer app.Caller) permissions {
	isAllowed := func(kind workflow.EventKind) bool { return r.Authorize(viewer, kind) == nil }
	hasEditableField := slices.ContainsFunc(r.Fields, func(f field.Field) bool { return f.Editable })
	p := permissions{
		Approve:  isAllowed(workflow.EventApprove),
		Reject:   isAllowed(workflow.EventReject),
		Edit:     isAllowed(workflow.EventEdit) && hasEditableField,
		Accept:   isAllowed(workflow.EventAccept),
		Withdraw: isAllowed(workflow.EventCancel),
	}
	p.InBrowser = r.Awaits(viewer) && !p.Approve && !p.Accept
	return p
}

// checkResultSize returns an error for the caller unless r's result, plus headroom characters, fits [app.MaxResult].
func (s *service) checkResultSize(r request, headroom int) error {
	result, err := s.buildResult(r.Requester(), r)
	if err != nil {
		return err
	}
	parts := []any{result, result.Text(), result.Source, result.HTML, result.Fields, result.Original}
	encoded, err := json.Marshal(parts, jsontext.AllowInvalidUTF8(true))
	if excess := utf8.RuneCount(encoded) + headroom - app.MaxResult; excess > 0 {
		return app.Errorf("This is too large to show whole, by about %d characters, "+
			"and nobody can approve what they cannot see. Nothing was changed.", excess)
	}
	return err
}

// Text implements [app.Result].
func (a approval) Text() string {
	text := a.Summary
	if a.Repeated {
		text = "This repeats an identical request that is pending or under a minute old, " +
			"so no new one was made. " + text
	}
	if len(a.Values) > 0 {
		text += "\n\nIts values:"
	}
	for _, v := range a.Values {
		text += fmt.Sprintf("\n- %q: %q", v.Name, v.Value)
	}
	if a.Outcome != nil && a.Outcome.URL != "" {
		text += "\n\nThe whole outcome: " + a.Outcome.URL
	}
	if a.Details != "" {
		text += "\n\nThe request's details:\n> " + strings.ReplaceAll(a.Details, "\n", "\n> ")
	}
	return text
}
