package approval

import (
	"cmp"
	"embed"
	"net/http"
	"slices"
	"time"

	"github.com/porthole-mcp/porthole/apps/approval/workflow"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/web"
)

const inboxPath = "/approvals"

//go:embed inbox.html
var pageFiles embed.FS

var inboxPage = web.MustParse(pageFiles, "inbox.html")

// An inboxSection is a list with its name in URLs, and its headings for the page and for the model.
type inboxSection struct {
	requestList
	Name, Heading, ModelHeading string
}

func (b inbox) listSections() []inboxSection {
	return []inboxSection{
		{b.ForYou, "you", "Waiting for you", "Waiting for this person to decide, each at its URL"},
		{b.ForOthers, "others", "Waiting for others", "Their own requests that wait for others"},
		{b.Decided, "decided", "You decided", "Other people's requests that they decided on"},
		{b.Earlier, "earlier", "You asked earlier", "Their earlier requests"},
	}
}

// showInbox renders every list or, from an Older link, a later page of one.
func (s *service) showInbox(w http.ResponseWriter, r *http.Request, caller app.Caller) error {
	var before time.Time
	listName := r.FormValue("tray")
	if listName != "" && before.UnmarshalText([]byte(r.FormValue("before"))) != nil {
		return app.Errorf("This link is incomplete: before must be a time, such as 2026-01-31T09:00:00Z.")
	}
	result, err := s.getInbox(r.Context(), caller, inboxFilter{search: r.FormValue("search"), before: before})
	if err != nil {
		return err
	}
	listSections := slices.DeleteFunc(result.listSections(), func(s inboxSection) bool {
		if listName != "" {
			return s.Name != listName
		}
		return len(s.Requests) == 0 && (s.Name != "you" || result.Search != "")
	})
	if listName != "" && len(listSections) == 0 {
		return app.NotFound("list of approvals", listName)
	}
	return inboxPage.Render(w, r, web.Page{Title: "Approvals", Data: struct {
		Sections       []inboxSection
		IsLaterPage    bool
		Viewer, Search string
	}{listSections, listName != "", caller.Email, result.Search}})
}

// Cursor returns the sort key of the list's last item, where its next page begins.
func (l requestList) Cursor() string {
	last := l.Requests[len(l.Requests)-1]
	return cmp.Or(last.DecidedAt, last.AskedAt).Format(time.RFC3339Nano)
}

// Tone returns the colour of the item's badge.
func (i inboxItem) Tone() string {
	switch i.State {
	case workflow.Approved, workflow.Succeeded:
		return "success"
	case workflow.Rejected, workflow.Failed:
		return "danger"
	case workflow.Pending, workflow.Unknown:
		return "warning"
	case workflow.Running:
		return "info"
	default:
		return "neutral"
	}
}
