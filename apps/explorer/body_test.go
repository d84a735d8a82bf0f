package explorer

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/porthole-mcp/porthole/apps/explorer/connection"
	"github.com/porthole-mcp/porthole/apps/explorer/sender"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

// fetchBody has the model read an API that answers with this body.
func fetchBody(t *testing.T, s *apptest.Server, contentType, body string) apptest.Reply {
	api := newMockAPI(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		fmt.Fprint(w, body)
	})
	addConnection(t, s, api.URL, connection.Confirm)
	return s.Call("send_request", args{"url": api.URL})
}

func TestLargeJSONIsReadByOutlineAndFilter(t *testing.T) {
	s, _ := startServer(t)
	body := "\uFEFF" + `{"items":[` + strings.Repeat(`{"a":9007199254740993,"b":2.50},`, 2000) + `{"a":null}]}`
	const path = ".items[].a number|null ×2001"
	reply := fetchBody(t, s, "application/json", body).Says("outside content", path, "with jq")
	id := reply.ID()
	if timing := apptest.As[exchangeResult](reply).Response.Timing; timing.Connect == 0 || timing.Wait == 0 ||
		timing.TLS != 0 {
		t.Errorf("the timing is %+v", timing)
	}
	s.Call("get_exchange", args{"id": id}).Says(path)
	s.Call("get_exchange", args{"id": id, "jq": ".items[0]"}).
		Says(`{"a":9007199254740993,"b":2.50}`, "outside content", "end of the filter's output")
	s.Call("get_exchange", args{"id": id, "jq": ".items[]"}).Says("same jq and offset 16000")
	s.Call("get_exchange", args{"id": id, "jq": ".items[]", "offset": 64000}).Says("\n\n" + `{"a":null}`)
	s.Refuses("get_exchange", args{"id": id, "jq": ".items.a"}, "The jq filter failed")
	s.Refuses("get_exchange", args{"id": fetchBody(t, s, "text/plain", "hello").ID(), "jq": "."}, "not JSON")
}

func TestRowsAreInTheDeclaredCharsetAndFitAResult(t *testing.T) {
	s, _ := startServer(t)
	for contentType, body := range map[string]string{"text/plain; charset=iso-8859-1": "th\xe9",
		"text/plain; charset=utf-16le": "t\x00h\x00\xe9\x00"} {
		id := fetchBody(t, s, contentType, body).Says("thé").ID()
		if rows := apptest.As[rowsResult](s.Call("read_rows", args{"id": id, "count": 1, "columns": 80})).
			Window.Rows; rows[0].Value != "thé" {
			t.Errorf("%s: got %+v", contentType, rows)
		}
	}
	id := fetchBody(t, s, "text/plain", strings.Repeat("\"\x01\\\t", 50_000)).ID()
	s.Call("read_rows", args{"id": id, "count": 120, "columns": 200})
	if got := fmt.Sprint(apptest.As[rowsResult](s.Call("read_rows", args{"id": id, "form": "headers", "count": 9,
		"columns": 80}))); !strings.Contains(got, "Transfer-Encoding: chunked") {
		t.Errorf("the headers are %s", got)
	}
}

func TestDownloadIsExactAndSandboxed(t *testing.T) {
	s, _ := startServer(t)
	const body = "<script>1</script>\x00\xff\x89"
	page := s.Get("/explorer/" + fetchBody(t, s, "text/html", body).ID() + "/body").Is(http.StatusOK)
	if page.Body != body || page.Header.Get("Content-Type") != "application/octet-stream" ||
		!strings.HasPrefix(page.Header.Get("Content-Disposition"), "attachment") ||
		!strings.HasPrefix(page.Header.Get("Content-Security-Policy"), "sandbox") {
		t.Errorf("got %q with %v", page.Body, page.Header)
	}
}

func TestNetworkErrorsAreDescribedAndStored(t *testing.T) {
	t.Parallel()
	failures := map[string]error{
		"could not be found in DNS": &net.DNSError{IsNotFound: true},
		"DNS gave no answer":        &net.DNSError{IsTimeout: true},
		"refused the connection":    syscall.ECONNREFUSED,
		"within 30 seconds":         context.DeadlineExceeded,
	}
	next := make(chan error, 1)
	s := startWithSender(t, func(s *sender.Sender) {
		s.Private.DialContext = func(context.Context, string, string) (net.Conn, error) { return nil, <-next }
	})
	addConnection(t, s, "http://api.test", connection.Confirm)
	for expected, err := range failures {
		next <- err
		id := s.Call("send_request", args{"url": "http://api.test/"}).Says(": failed.", expected).ID()
		s.Call("get_exchange", nil).Says(id)
		s.Refuses("get_exchange", args{"id": id, "jq": "."}, "no response")
	}
}
