package explorer

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"github.com/porthole-mcp/porthole/apps/explorer/credential"
	"github.com/porthole-mcp/porthole/apps/explorer/document"
	"github.com/porthole-mcp/porthole/apps/explorer/exchange"
	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/apps/explorer/layout"
	"github.com/porthole-mcp/porthole/internal/app"
)

// The number of body bytes in a result. The rest is read by offset.
const (
	excerptBytes = 4000    // for the model
	previewBytes = 6 << 10 // for the card
)

// An exchangeResult is the result of every tool that shows an exchange.
type exchangeResult struct {
	app.Card
	State exchange.State `json:"state"`
	exchangeReport

	Detail exchangeDetail `json:"-" view:"detail"`
}

// An exchangeReport is the part of a result that the model reads.
type exchangeReport struct {
	Repeat     string                 `json:"repeat,omitzero"`
	Note       string                 `json:"note,omitzero"`
	Next       string                 `json:"next,omitzero"`
	Connection string                 `json:"connection,omitzero"`
	ByPerson   bool                   `json:"by_person,omitzero"`
	Edited     []string               `json:"edited,omitzero"`
	ResentFrom string                 `json:"resent_from,omitzero"`
	Approval   *exchange.ApprovalLink `json:"approval,omitzero"`
	Request    *requestReport         `json:"request,omitzero"`
	Response   *responseReport        `json:"response,omitzero"`
	Resends    []exchange.Summary     `json:"resends,omitzero"`
}

type requestReport struct {
	Method  string           `json:"method"`
	URL     string           `json:"url"`
	Headers []httpmsg.Header `json:"headers,omitzero"`
	Body    string           `json:"body,omitzero"`
}

type responseReport struct {
	httpmsg.Response
	JQ         string `json:"jq,omitzero"` // if set, the excerpt is of its output
	Outline    string `json:"untrusted_outline,omitzero"`
	Excerpt    string `json:"untrusted_body,omitzero"`
	NextOffset int    `json:"next_offset,omitzero"`
}

// An exchangeDetail is the part of a result that only the card gets: the whole request line and headers, and the
// start of both bodies.
type exchangeDetail struct {
	At              time.Time          `json:"at"`
	Site            string             `json:"site,omitzero"`
	RequestURL      string             `json:"request_url"`
	RequestHeaders  []httpmsg.Header   `json:"request_headers"`
	RequestSize     int                `json:"request_size"`
	RequestStart    []byte             `json:"request_start"`
	ResponseHeaders []httpmsg.Header   `json:"response_headers"`
	ResponseStart   []byte             `json:"response_start"`
	RedirectHeaders [][]httpmsg.Header `json:"redirect_headers,omitzero"`
	HasCredentials  bool               `json:"has_credentials,omitzero"`
	Preview         *bodyPreview       `json:"sight,omitzero"`
}

// newResult returns the result for x, whose response body starts at offset, with an excerpt of up to length bytes.
// It is the only constructor of a result, and an [exchange.Exchange] is always masked.
func (s services) newResult(x *exchange.Exchange, offset, length int) exchangeResult {
	request := x.GetRequest()
	result := exchangeResult{
		Card:       s.Card(x.ID),
		State:      x.State,
		Note:       x.GetNote(),
		Connection: x.Connection,
		ByPerson:   x.PressKey != "",
		Edited:     x.Edited,
		ResentFrom: x.ParentID,
		Approval:   x.Approval,
		Request: &requestReport{
			Method:  request.Method,
			URL:     httpmsg.Abbreviate(request.URL.String(), 500),
			Headers: httpmsg.TruncateHeaders(request.Headers, 1000),
			Body:    httpmsg.Abbreviate(string(request.Body), 1000),
		},
		Detail: exchangeDetail{
			At:             x.At,
			Site:           x.Site,
			RequestURL:     request.URL.String(),
			RequestHeaders: request.Headers,
			RequestSize:    len(request.Body),
			RequestStart:   httpmsg.GetPrefix(request.Body, previewBytes/2),
			ResponseStart:  httpmsg.GetPrefix(x.GetResponseBody(), previewBytes),
			HasCredentials: len(credential.ListPlaceholders(request.ToMessage())) > 0,
		},
	}
	result.Revision = x.State.GetRevision()
	switch {
	case x.State == exchange.Draft:
		result.Next = "Nothing was sent. " +
			"Ask the person to press Send in the card or at its URL, then call get_exchange."
	case x.State == exchange.AwaitingApproval:
		result.Next = "Nothing was sent yet. Porthole sends it once it is approved, so do not send it again. " +
			"Wait with get_approval, then call get_exchange."
	case x.GetResponse() != nil:
		result.Detail.Preview = s.newBodyPreview(x)
		result.addResponse(x, offset, length)
	}
	return result
}

// addResponse adds the response of x, shortened to fit in a tool result.
func (result *exchangeResult) addResponse(x *exchange.Exchange, offset, length int) {
	response, body := x.GetResponse(), x.GetResponseBody()
	result.Detail.ResponseHeaders = httpmsg.TruncateHeaders(response.Headers, 8000)
	result.Response = &responseReport{Response: *response}
	result.Response.Headers = httpmsg.TruncateHeaders(omitRoutineHeaders(response.Headers), 1500)
	result.Response.Redirects = slices.Clone(response.Redirects)
	for i, h := range response.Redirects {
		result.Response.Redirects[i].Headers = httpmsg.TruncateHeaders(omitRoutineHeaders(h.Headers), 500)
		result.Detail.RedirectHeaders = append(result.Detail.RedirectHeaders,
			httpmsg.TruncateHeaders(h.Headers, 20_000/max(4, len(response.Redirects))))
	}
	if response.OriginalSize > 0 || credential.HasPlaceholder(fmt.Sprint(response.Headers, response.Redirects)) {
		result.Detail.HasCredentials = true
		result.Next = "A __secret_…__ placeholder stands for a credential. " +
			"Send it as it is, where the credential would go."
	}
	if response.Binary {
		return
	}
	if response.Size > max(length, previewBytes) && len(body) == response.Size {
		result.Response.Outline = document.New(response, body).GetOutline()
	}
	if result.Response.Outline != "" {
		length = excerptBytes / 8
	}
	excerpt, usedBytes := decodeExcerpt(body, length, response.Charset)
	result.Response.Excerpt = excerpt
	if offset+usedBytes < response.Size {
		result.Response.NextOffset = offset + usedBytes
	}
}

var routineHeader = regexp.MustCompile(`(?i)^(?:date|connection|keep-alive|transfer-encoding|alt-svc|nel|report-to|` +
	`content-security-policy.*|strict-transport-security)$`)

// omitRoutineHeaders returns the headers that may be of use to the model.
func omitRoutineHeaders(headers []httpmsg.Header) []httpmsg.Header {
	return slices.DeleteFunc(slices.Clone(headers), func(h httpmsg.Header) bool {
		return routineHeader.MatchString(h.Name)
	})
}

// decodeExcerpt returns up to maxBytes from the start of body as text, and the number of bytes used.
func decodeExcerpt(body []byte, maxBytes int, label string) (text string, used int) {
	part := httpmsg.GetPrefix(body, maxBytes)
	if _, name := charset.Lookup(label); name != "" && name != "utf-8" {
		return httpmsg.ReplaceControls(string(httpmsg.DecodeText(part, label))), len(part)
	}
	if len(part) == maxBytes { // the last character may be incomplete
		for i := maxBytes - 1; i > maxBytes-utf8.UTFMax; i-- {
			if utf8.RuneStart(part[i]) && !utf8.FullRune(part[i:]) {
				part = part[:i]
				break
			}
		}
	}
	return httpmsg.ReplaceControls(string(part)), len(part)
}

// A bodyPreview is what the card displays before it has requested rows.
type bodyPreview struct {
	Rows        layout.Window `json:"glance"`
	Filename    string        `json:"filename"`
	DownloadURL string        `json:"download_url"`
}

func (s services) newBodyPreview(x *exchange.Exchange) *bodyPreview {
	response := x.GetResponse()
	form := document.RowForm("pretty")
	if response.Binary {
		form = "hex"
	}
	start := document.NewIndented(response, httpmsg.GetPrefix(x.GetResponseBody(), previewBytes))
	rows := start.GetRows(form, layout.View{Count: 14, Columns: 76})
	return &bodyPreview{rows, response.GetFilename(x.ID), s.URL + "/explorer/" + x.ID + "/body"}
}

// loadResultRange returns the result for caller's stored exchange, with length bytes of its body from offset. It
// returns a user error if id is unknown or offset is past the end.
func (s services) loadResultRange(
	ctx context.Context, caller app.Caller, id string, offset, length int,
) (exchangeResult, error) {
	x, err := s.exchanges.Await(ctx, caller, id, offset, max(length, previewBytes))
	if err != nil {
		return exchangeResult{}, err
	}
	if response := x.GetResponse(); response != nil && offset > response.Size {
		return exchangeResult{}, app.Errorf("The offset is past the end of the body, which has %d bytes.",
			response.Size)
	}
	result := s.newResult(x, offset, length)
	result.Resends, err = s.exchanges.ListResends(ctx, caller, id)
	return result, err
}

// loadResult is [services.loadResultRange] for the start of the body.
func (s services) loadResult(ctx context.Context, caller app.Caller, id string) (exchangeResult, error) {
	return s.loadResultRange(ctx, caller, id, 0, excerptBytes)
}
