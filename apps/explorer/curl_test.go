package explorer

import (
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/apps/explorer/connection"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

func TestCurlFromTheModel(t *testing.T) {
	s, _ := startServer(t)
	api := newMockAPI(t, nil)
	addConnection(t, s, api.URL, connection.Allow)
	command := func(rest string) args { return args{"curl": "curl " + api.URL + " " + rest} }

	for _, write := range []string{"-d a=1", "-X DELETE", "-X GET -d x=1", "-F a=1", "-G -d _method=DELETE"} {
		s.Refuses("send_request", command(write), "Use send_write_request")
	}
	s.Refuses("send_write_request", command(`-d @order.json -H "X-A: $A"`), "the value of $A; the file order.json")
	s.Refuses("send_request", args{"curl": "curl " + api.URL, "url": api.URL}, "Give curl alone")
	api.expectRequests(t, 0)

	read := s.Call("send_request", command("-u me:p:w -b 'a=opensesame' | jq .")).
		Says("200 OK", "Left out of the curl command: the pipe.")
	if text := read.Text; strings.Contains(text, "bWU6cDp3") || strings.Contains(text, "opensesame") {
		t.Errorf("the result shows a credential:\n%s", text)
	}
	s.Call("send_write_request", command("-F a=1")).Says("200 OK")
	s.Call("send_write_request", command("-F a=1")).Says("repeats an earlier call")
	got := api.expectRequests(t, 2)
	if got[0].header.Get("Authorization") != "Basic bWU6cDp3" || got[0].header.Get("Cookie") != "a=opensesame" ||
		got[1].line != "POST /" {
		t.Errorf("the API got %v", got)
	}
}

func TestCurlTooLargeForTheCard(t *testing.T) {
	s, _ := startServer(t)
	body := strings.Repeat("x", 100_000)
	s.Refuses("import_curl", args{"curl": "curl shop.test -d " + body}, "up to 90000")
	s.Refuses("export_curl", args{"url": "https://shop.test", "body": body}, "up to 90000")
}

func TestExportHasTextWithoutANote(t *testing.T) {
	s, _ := startServer(t)
	s.Call("export_curl", args{"url": "https://shop.test"}).Says("The curl command is for the card.")
}

func TestExportHasPlaceholdersForSecrets(t *testing.T) {
	s, _ := startServer(t)
	_, err := s.Run("the-connection-secret", "connection", "add", "shop", "https://shop.test/v1", "--secret-header",
		"X-Shop")
	if err != nil {
		t.Fatal(err)
	}
	reply := s.Call("export_curl",
		args{"method": "PUT", "url": "https://shop.test/v1/a?api_key=typed-key&n=1", "body": "it's",
			"headers": []header{{"Authorization", "Bearer typed-token"}, {"Accept", "*/*"},
				{"Content-Type", "text/plain"}}})
	const expected = `curl -X PUT 'https://shop.test/v1/a?api_key=YOUR_SECRET&n=1' \
  -H 'Authorization: Bearer YOUR_SECRET' \
  -H 'Accept: */*' \
  -H 'Content-Type: text/plain' \
  -H 'X-Shop: YOUR_SECRET' \
  --data-raw 'it'\''s'`
	if got := apptest.As[exportResult](reply).Command; got != expected {
		t.Errorf("got\n%s\nexpected\n%s", got, expected)
	}
}
