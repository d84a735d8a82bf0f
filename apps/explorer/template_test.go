package explorer

import (
	"testing"

	"github.com/porthole-mcp/porthole/apps/explorer/connection"
)

func TestUnfilledVariablesAreRejectedAndLiteralBracesAreSent(t *testing.T) {
	s, _ := startServer(t)
	api := newMockAPI(t, nil)
	addConnection(t, s, api.URL, connection.Allow)
	for _, path := range []string{"/orders/{orderId}", "/{{id}}.json", "/?a=1&id={order-id}", "/?query={query}"} {
		s.Refuses("send_request", args{"url": api.URL + path}, "unfilled variable")
		s.Refuses("send_write_request", args{"url": api.URL + path}, "unfilled variable")
	}
	for _, h := range []header{{"X-Shop", "{X-Shop}"}, {"Cookie", "a=1; id={id}"},
		{"Authorization", "Bearer {token}"}} {
		s.Refuses("send_request", args{"url": api.URL, "headers": []header{h}}, "unfilled")
	}
	api.expectRequests(t, 0)
	literals := []string{"/%7BorderId%7D", `/?filter={"a":1}`, "/?query={me}", "/?fields=a{b}",
		"/?id={AF2504E0-4F89-11D3-9A0C-0305E82C3301}"}
	for index, path := range literals {
		s.Call("send_request", args{"url": api.URL + path})
		if actual := api.expectRequests(t, index+1)[index].line; actual != "GET "+path {
			t.Errorf("got %s, expected %s", actual, path)
		}
	}
}
