package explorer

import (
	"net/http"
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/apps/explorer/connection"
)

func TestSearchFindsOldExchanges(t *testing.T) {
	s, _ := startServer(t)
	old := s.Call("send_request", args{"url": connection.SampleOrigin + "/status/418?q=green%20Teapot&at=café"})
	_, err := s.DB.Exec(t.Context(), `INSERT INTO explorer.exchanges (id, owner, at, state, note, connection, site, method, url, headers, request_body, response_body)
		SELECT 'n' || n, owner, at, 'draft', '', '', '', 'PUT', 'https://shop.test/orders/' || n, '[]', '', '' FROM explorer.exchanges, generate_series(1, 1010) n ORDER BY n`)
	if err != nil {
		t.Fatal(err)
	}
	for _, search := range []string{"teap", "GET 418", "café", "sample.test/status"} {
		s.Call("get_exchange", args{"search": search}).Says(old.ID())
	}
	for _, search := range []string{"nothing", "put teapot", "teapots"} {
		s.Call("get_exchange", args{"search": search}).Says("no exchanges")
	}
	s.Call("get_exchange", args{"search": "orders"}).Says("n1010 ", "n981 ", "For older ones")
	s.Call("get_exchange", args{"search": "orders", "before": "n981"}).Says("n980 ")
	s.Call("pin_exchange", newPressArgs(s, old, args{"pinned": true}))
	s.Call("get_exchange", args{"pinned": true}).Says(old.ID(), "418, pinned")
}

func TestRepeatOfDeletedWriteIsNotSent(t *testing.T) {
	s, _ := startServer(t)
	api := newMockAPI(t, nil)
	addConnection(t, s, api.URL, "allow")
	write := args{"url": api.URL, "body": "once"}
	first := s.Call("send_write_request", write)
	replay := newPressArgs(s, first, args{})
	second := s.Call("replay_exchange", replay)
	s.Call("delete_exchange", newPressArgs(s, second, args{}))
	s.Try("replay_exchange", replay).Says("nothing more was sent")
	s.Call("delete_exchange", newPressArgs(s, first, args{}))
	s.Try("send_write_request", write).Says("nothing more was sent")
	s.Call("get_exchange", args{}).Says("no exchanges")
	if got := api.expectRequests(t, 2); got[1].body != "once" {
		t.Errorf("the replay sent %q", got[1].body)
	}
	_, err := s.DB.Exec(t.Context(), `UPDATE explorer.deleted SET finished_at = now() - interval '61 seconds'`)
	if err != nil {
		t.Fatal(err)
	}
	s.Call("send_write_request", write)
	api.expectRequests(t, 3)
}

func TestDiffOfTwoExchanges(t *testing.T) {
	s, _ := startServer(t)
	api := newMockAPI(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write([]byte(`{"total":` + r.FormValue("n") + `,"rows":[` +
			strings.Repeat(r.FormValue("n")+",", 500) + `0]}`))
	})
	addConnection(t, s, api.URL, "allow")
	a := s.Call("send_request", args{"url": api.URL + "?n=2.5"})
	b := s.Call("send_request", args{"url": api.URL + "?n=2.50", "headers": []header{{"accept", "*/*"}}})
	s.Call("get_exchange", args{"id": b.ID(), "diff": a.ID()}).
		Says("- ?n: 2.5\n+ ?n: 2.50\n", "+ Accept: */*", "- .total: 2.5\n+ .total: 2.50\n", "stopped at its limit",
			"outside content")
	s.Call("get_exchange", args{"id": a.ID(), "diff": a.ID()}).Says("are the same")
}
