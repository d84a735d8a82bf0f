package exchange

import (
	"fmt"
	"strings"

	"github.com/porthole-mcp/porthole/apps/explorer/credential"
	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/internal/app"
)

// The names of the parts of a request in an approval.
const (
	PartMethod  = "Method"
	PartURL     = "URL"
	partHeaders = "Headers"
	PartBody    = "Body"
)

const (
	hiddenValue = "[hidden]"      // replaces a placeholder
	secretLabel = "the secret of" // with the connection's name, replaces its secret
)

// ListParts returns the request of x as approvers see it, with the secret headers that connectionName adds.
func (x *Exchange) ListParts(secrets []httpmsg.Header, connectionName string) []app.Part {
	r := x.request
	return []app.Part{
		{Name: PartMethod, Value: r.Method},
		{Name: PartURL, Value: r.URL.String(), Editable: true},
		{Name: partHeaders, Value: formatHeaders(r.Headers, secrets, connectionName)},
		{Name: PartBody, Value: string(r.Body), Editable: true, JSON: r.HasJSONBody()},
	}
}

// formatHeaders returns one header a line, without secret values. It omits Content-Length, which an edit can change.
func formatHeaders(typed, secrets []httpmsg.Header, connectionName string) string {
	var lines []string
	for _, h := range httpmsg.RemoveHeader(typed, "Content-Length") {
		if !httpmsg.HasHeader(secrets, h.Name) {
			lines = append(lines, strings.TrimSpace(h.Name+": "+credential.ReplacePlaceholders(h.Value, hiddenValue)))
		}
	}
	for _, h := range secrets {
		lines = append(lines, fmt.Sprintf("%s: [%s %s]", h.Name, secretLabel, connectionName))
	}
	return strings.Join(lines, "\n")
}
