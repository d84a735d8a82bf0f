package approval

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/apps/approval/workflow"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

const (
	pageSize      = 25
	inboxOverhead = 10_000 // the characters of a result that are reserved for everything but the items
)

// An inbox lists the requests that await a user, that they decided and that they made.
// A request is in one list only.
type inbox struct {
	URL       string      `json:"url"`
	Search    string      `json:"search,omitzero"`
	ForYou    requestList `json:"waiting_for_you"`
	ForOthers requestList `json:"waiting_for_others"`
	Decided   requestList `json:"decided_by_you"`
	Earlier   requestList `json:"asked_earlier"`
}

// A requestList is one page of requests, newest first.
type requestList struct {
	Requests []inboxItem `json:"requests"`
	HasMore  bool        `json:"more,omitzero"`
}

// An inboxItem is a request as a list shows it.
type inboxItem struct {
	ID               string         `json:"id"`
	URL              string         `json:"url"`
	State            workflow.State `json:"state"`
	Title            string         `json:"title"`
	Preview          []previewValue `json:"preview,omitzero"`
	Level            string         `json:"level"`
	Requester        string         `json:"requester"`
	VoteCount        int            `json:"votes,omitzero"`
	RequiredVotes    int            `json:"votes_needed,omitzero"`
	AwaitsAcceptance bool           `json:"awaits_acceptance,omitzero"`
	AskedAt          time.Time      `json:"asked_at"`
	ExpiresAt        time.Time      `json:"expires_at"`
	Decision         string         `json:"your_decision,omitzero"` // approved or rejected; only in inbox.Decided
	DecidedAt        time.Time      `json:"decided_at,omitzero"`
}

// getInbox returns one page of each of caller's lists.
func (s *service) getInbox(ctx context.Context, caller app.Caller, filter inboxFilter) (inbox, error) {
	filter.search = toShortLine(filter.search, maxTitleChars)
	result := inbox{URL: s.host.URL + inboxPath, Search: filter.search}
	if filter.search != "" {
		result.URL += "?search=" + url.QueryEscape(filter.search)
	}
	err := s.SettleMembershipChanges(ctx)
	if err != nil {
		return result, err
	}
	rows, err := s.store.listInboxRows(ctx, caller, filter, pageSize+1)
	if err != nil {
		return result, err
	}
	contents := make([]flatContent, len(rows))
	contentsByTitle := map[string][]flatContent{}
	for i, row := range rows {
		contents[i] = flattenContent(row.fields, row.details)
		contentsByTitle[row.Title] = append(contentsByTitle[row.Title], contents[i])
	}
	lists := result.getLists()
	for i, row := range rows {
		list := lists[row.listIndex]
		list.HasMore = len(list.Requests) == pageSize
		if !list.HasMore {
			contents[i].sortByRelevance(filter.search)
			row.Preview = contents[i].buildPreview(contentsByTitle[row.Title])
			row.URL = s.host.Card(row.ID).URL
			list.Requests = append(list.Requests, row.inboxItem)
		}
	}
	return result, nil
}

// getLists returns b's lists in the order of the inbox query's list index.
func (b *inbox) getLists() []*requestList {
	return []*requestList{&b.ForYou, &b.ForOthers, &b.Decided, &b.Earlier}
}

// truncateLists returns b without the oldest items that exceed maxBytes, as text and JSON together. The lists that
// have items share maxBytes equally.
func (b inbox) truncateLists(maxBytes int) (inbox, error) {
	lists := slices.DeleteFunc(b.getLists(), func(list *requestList) bool { return len(list.Requests) == 0 })
	for _, list := range lists {
		remaining := maxBytes / len(lists)
		for index, i := range list.Requests {
			encoded, err := json.Marshal([]any{i, i.formatLine()})
			if err != nil {
				return b, err
			}
			remaining -= len(encoded)
			if remaining < 0 {
				list.Requests = list.Requests[:index]
				list.HasMore = true
				break
			}
		}
	}
	return b, nil
}

// Text implements [app.Result].
func (b inbox) Text() string {
	var text strings.Builder
	for _, s := range b.listSections() {
		if len(s.Requests) > 0 {
			fmt.Fprintf(&text, "%s, newest first:\n", s.ModelHeading)
		}
		for _, i := range s.Requests {
			text.WriteString(i.formatLine())
		}
		if s.HasMore {
			text.WriteString("There are more on the inbox page, or with search.\n")
		}
	}
	switch {
	case text.Len() > 0:
		return text.String() + "The inbox page: " + b.URL
	case b.Search != "":
		return fmt.Sprintf("There are no approval requests that match %q.", b.Search)
	}
	return "There are no approval requests."
}

// formatLine returns the item's line in the model's text.
func (i inboxItem) formatLine() string {
	parts := []string{fmt.Sprintf("- %s %s %q", i.ID, i.State, i.Title)}
	for _, p := range i.Preview {
		parts = append(parts, fmt.Sprintf("%q", strings.TrimPrefix(p.Label+": ", ": ")+p.Value))
	}
	if i.State == workflow.Pending && i.RequiredVotes > 0 {
		parts = append(parts, fmt.Sprintf("%d of %s", i.VoteCount, textutil.Pluralize(i.RequiredVotes, "approval")))
	}
	if i.Decision != "" {
		parts = append(parts, fmt.Sprintf("they %s it at %s", i.Decision, formatTime(i.DecidedAt)))
	}
	return fmt.Sprintf("%s, from %s %s\n", strings.Join(parts, ", "), i.Requester, i.URL)
}
