package mcpadapter

import (
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestUnknownMethodOnOlderVersions(t *testing.T) {
	t.Parallel()
	handler := NewHTTPHandler(NewServer(mcp.Implementation{Name: "test"}, nil))
	for _, test := range []struct {
		name, request string
		status        int
		expected      string
	}{
		{
			"numeric id", `"id":7,"method":"nope"`,
			http.StatusOK, `"id":7,"error":{"code":-32601,"message":"method \"nope\" unsupported"}`,
		},
		{"string id", `"id":"a","method":"nope"`, http.StatusOK, `"id":"a","error":{"code":-32601`},
		{"undeclared method", `"id":7,"method":"prompts/list"`, http.StatusOK, `"id":7,"error":{"code":-32601`},
		{"notification", `"method":"nope"`, http.StatusBadRequest, "unsupported"},
		{"other bad request", `"id":7,"method":"tools/call"`, http.StatusBadRequest, "params"},
		{"known method", `"id":7,"method":"ping"`, http.StatusOK, `"id":7,"result":{`},
	} {
		t.Run(test.name, func(t *testing.T) {
			w := postJSON(t, handler, `{"jsonrpc":"2.0",`+test.request+`}`, "Mcp-Protocol-Version", "2025-11-25")
			if w.Code != test.status || !strings.Contains(w.Body.String(), test.expected) {
				t.Errorf("got %d %s, expected %d with %s", w.Code, w.Body, test.status, test.expected)
			}
		})
	}
}
