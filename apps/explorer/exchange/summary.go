package exchange

import (
	"fmt"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
)

// A Summary is one line of the history.
type Summary struct {
	ID       string    `json:"id"`
	At       time.Time `json:"at"`
	State    State     `json:"state"`
	Method   string    `json:"method"`
	URL      string    `json:"request_url"`
	Status   int       `json:"status,omitzero"`
	ByPerson bool      `json:"by_person,omitzero"`
	Edited   []string  `json:"edited,omitzero"`
	Pinned   bool      `json:"pinned,omitzero"`
}

func (s Summary) String() string {
	outcome := string(s.State)
	if s.State == Sent {
		outcome = fmt.Sprint(s.Status)
	}
	if s.Pinned {
		outcome += ", pinned"
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s %s %s → %s. %s", s.ID, s.At.UTC().Format(time.RFC3339), s.Method,
		s.URL, outcome, DescribePress(s.ByPerson, s.Edited)))
}

// DescribePress returns a sentence on what the user did to send an exchange, or "".
func DescribePress(isPressed bool, edited []string) string {
	switch {
	case len(edited) > 0:
		return "The person edited the " + strings.Join(edited, ", ") + " and pressed Send."
	case isPressed:
		return "The person pressed Send."
	}
	return ""
}

// Summarize returns x as a line of the history, without Pinned.
func (x *Exchange) Summarize() Summary {
	summary := Summary{ID: x.ID, At: x.At, State: x.State, Method: x.request.Method,
		URL: httpmsg.Abbreviate(x.request.URL.String(), 300), ByPerson: x.PressKey != "", Edited: x.Edited}
	if x.response != nil {
		summary.Status = x.response.Status
	}
	return summary
}
