package explorer

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/porthole-mcp/porthole/apps/explorer/connection"
	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

const apiKey = "k3y-8f2a/91c7+d04e6b55"

// serveEcho gives the header X-Api-Key back in every way that it can.
func serveEcho(w http.ResponseWriter, r *http.Request) {
	key := r.Header.Get("X-Api-Key")
	w.Header().Set("X-Echo", key)
	switch r.URL.Path {
	case "/v1/away":
		http.Redirect(w, r, r.URL.Query().Get("at")+"/"+url.PathEscape(key), http.StatusFound)
	case "/v1/cut":
		w.Header().Set("Content-Length", "1000")
		fmt.Fprint(w, key[:len(key)-3])
	case "/v1/packed":
		w.Header().Set("Content-Encoding", "compress")
		fmt.Fprint(w, "opaque")
	case "/v1/login":
		w.Header().Add("Set-Cookie", "copy="+key)
		w.Header().Add("Set-Cookie", "session=0123456789-new-session; HttpOnly")
	default:
		user, password, _ := r.BasicAuth()
		body, _ := json.Marshal([]any{r.Header, r.RequestURI, user, password})
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
	}
}

func runConnectionCommand(t *testing.T, s *apptest.Server, stdin, command string) string {
	t.Helper()
	out, err := s.Run(stdin, strings.Fields("connection "+command)...)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

// assertNotStored fails if the database has any of secrets, as text or as bytes.
func assertNotStored(t *testing.T, s *apptest.Server, secrets ...string) {
	t.Helper()
	for _, table := range []string{"explorer.exchanges", "explorer.large_bodies", "explorer.connections",
		"explorer.credentials", "core.audit"} {
		var dump string
		err := s.DB.QueryRow(t.Context(), `SELECT coalesce(string_agg(t::text, ' '), '') FROM `+table+` t`).Scan(&dump)
		if err != nil {
			t.Fatal(err)
		}
		for _, secret := range secrets {
			if strings.Contains(dump, secret) || strings.Contains(dump, hex.EncodeToString([]byte(secret))) {
				t.Errorf("%s holds %q", table, secret)
			}
		}
	}
}

var placeholderPattern = regexp.MustCompile(`__secret_[0-9a-f]{16}__`)

func TestSecretIsSentOnlyUnderBaseURLAndMasked(t *testing.T) {
	s, _ := startServer(t)
	a, b := newMockAPI(t, serveEcho), newMockAPI(t, serveEcho)
	runConnectionCommand(t, s, "\uFEFF"+apiKey+"\r\n", "add a "+a.URL+"/v1 --secret-header X-Api-Key")
	runConnectionCommand(t, s, "", "add rest "+a.URL)
	runConnectionCommand(t, s, "", "add b "+b.URL)
	get := func(path string, headers ...header) apptest.Reply {
		return s.Call("send_request", args{"url": a.URL + path, "headers": append([]header{}, headers...)})
	}
	get("/v1/me", header{"x-api-key", "mine"}).Says("masked with asterisks", "in place of the header x-api-key")
	get("/v1/me", header{"Range", "bytes=20-22"}).Says("200 OK", "Range was left out")
	get("/v1/cut").Says("was cut", "****")
	get("/v1/packed").Says("withheld")
	get("/v1/login").Says("session=__secret_", "HttpOnly")
	get("/v1/away?at=/v1").Says("200 OK", "/v1/****")
	get("/v1/away?at=" + b.URL).Says("has a secret in it")
	get("/v1?to=" + b.URL).Says("200 OK")
	get("/v1?to=/v2").Says("200 OK")
	get("/v10").Says("200 OK")
	get("/v1/%2e%2e/v2").Says(": failed.")
	for _, got := range append(a.expectRequests(t, 12), b.expectRequests(t, 1)...) {
		path, _, _ := strings.Cut(strings.TrimPrefix(got.line, "GET "), "?")
		if sent := strings.Join(got.header["X-Api-Key"], ","); (sent == apiKey) != httpmsg.IsUnderPath(path,
			"/v1") || sent != "" && sent != apiKey {
			t.Errorf("%s carried %q", got.line, sent)
		}
	}

	runConnectionCommand(t, s, "rotated-value\n", "set a --secret-header x-api-key")
	get("/v1/me")
	if got := a.expectRequests(t, 13)[12].header["X-Api-Key"]; len(got) != 1 || got[0] != "rotated-value" {
		t.Errorf("after rotating, the API got %q", got)
	}
	assertNotStored(t, s, "k3y-8f2a", "rotated-value", "new-session")
}

func TestTypedCredentialsResolveForTheirOwnerAndOrigin(t *testing.T) {
	s, publicAPI := startServer(t)
	api := newMockAPI(t, serveEcho)
	addConnection(t, s, api.URL, connection.Confirm)
	first := s.Call("send_request", args{"url": strings.Replace(api.URL, "//", "//ada:s3same%40x7k2p9@", 1) +
		"/me?api_key=query-value&page_token=second",
		"headers": []header{{"Cookie", "lang=en; sid=cookie-value"}, {"X-Api-Key", apiKey}}}).
		Says("200 OK", "page_token=second", "lang=en; sid=__secret_")
	shown := apptest.As[exchangeResult](first).Detail
	again := args{"method": "GET", "url": shown.RequestURL, "headers": shown.RequestHeaders}
	resent := s.Call("resend_request", newPressArgs(s, first, again)).Says("200 OK")
	if len(apptest.As[exchangeResult](resent).Edited) > 0 {
		t.Errorf("an unchanged request counts as edited:\n%s", resent.Text)
	}
	for _, got := range api.expectRequests(t, 2) {
		if got.line != "GET /me?api_key=query-value&page_token=second" ||
			got.header.Get("Cookie") != "lang=en; sid=cookie-value" ||
			got.header.Get("Authorization") != "Basic YWRhOnMzc2FtZUB4N2sycDk=" ||
			got.header.Get("X-Api-Key") != apiKey {
			t.Errorf("the API got %v", got)
		}
	}

	s.Person("sam@example.com", app.Member).Refuses("send_request", again, "Type the credential again")
	s.Refuses("resend_request", newPressArgs(s, first, args{"method": "GET", "url": "http://other.test",
		"headers": shown.RequestHeaders}), "Type the credential again")
	s.Refuses("send_request", args{"url": api.URL + "?q=" + placeholderPattern.FindString(shown.RequestURL)},
		"only where a credential goes")
	publicAPI.expectRequests(t, 0)

	session := placeholderPattern.FindString(s.Call("send_request", args{"url": api.URL + "/v1/login"}).Text)
	s.Call("send_request", args{"url": api.URL, "headers": []header{{"Cookie", "session=" + session}}})
	if got := api.expectRequests(t, 4)[3].header.Get("Cookie"); got != "session=0123456789-new-session" {
		t.Errorf("the cookie came back as %q", got)
	}
	assertNotStored(t, s, "s3same", "YWRhOnMz", "query-value", "cookie-value", "91c7+", "new-session")
}

func TestConnectionIsHiddenFromOtherUsers(t *testing.T) {
	s, _ := startServer(t)
	api := newMockAPI(t, nil)
	runConnectionCommand(t, s, "", "add open "+api.URL)
	runConnectionCommand(t, s, apiKey,
		"add payroll "+api.URL+"/pay --secret-header X-Api-Key --users approver,Kim@example.com")
	read := args{"url": api.URL + "/pay/slips"}
	s.Person("kim@example.com", app.Member).Call("send_request", read).Says("200 OK")
	s.Person("ada@example.com", app.Approver).Call("send_request", read).Says("200 OK")

	sam := s.Person("sam@example.com", app.Member)
	sam.Call("send_request", read).Says(": failed.", "porthole connection add")
	sam.Call("send_request", args{"url": api.URL + "/PAY/slips"}).Says(": failed.")
	sam.Call("send_request", args{"url": api.URL + "?to=/pay/slips"}).Says("not followed")
	text := sam.Call("describe_api", nil).Says("open").Text
	if strings.Contains(text, "pay") {
		t.Errorf("describe_api shows it:\n%s", text)
	}
	api.expectRequests(t, 3)
}

func TestConnectionAndSitePages(t *testing.T) {
	t.Parallel()
	s, api := apptest.StartTeam(t, App), newMockAPI(t, nil)
	ada, model := s.Browser("ada@example.com", app.Admin), s.Person("ada@example.com", app.Admin)
	form := url.Values{"name": {"shop"}, "url": {api.URL}, "writes": {"review"}, "approvers": {"2"},
		"users": {"admins"}, "header": {"X-Api-Key"}, "secret": {apiKey}}
	page := ada.Post("/admin/connections", form).Is(400, "neither a role", api.URL)
	if strings.Contains(page.Body, "8f2a") {
		t.Error("the refused form shows the secret")
	}
	form.Set("users", "admin")
	ada.Post("/admin/connections", form).Is(303)
	ada.Get("/admin/connections").Is(200, "review by 2", "X-Api-Key")
	model.Call("send_write_request", args{"url": api.URL}).Says(": failed.", "review")

	change := url.Values{"writes": {"allow"}, "users": {"everyone"}, "rotate:X-Api-Key": {"rotated-value"}}
	ada.Post("/admin/connections/shop", change).Is(303)
	model.Call("send_write_request", args{"url": api.URL}).Says("200 OK")
	ada.Post("/admin/connections/shop", url.Values{"users": {"everyone"}, "drop": {"X-Api-Key"}}).Is(303)
	model.Call("send_request", args{"url": api.URL})
	if got := api.expectRequests(t, 2); got[0].header.Get("X-Api-Key") != "rotated-value" ||
		got[1].header.Get("X-Api-Key") != "" {
		t.Errorf("the API got %v", got)
	}
	ada.Post("/admin/connections/shop/remove", nil).Is(303)
	ada.Get("/admin/connections/shop").Is(400, "no connection")

	_, err := s.DB.Exec(t.Context(),
		`INSERT INTO explorer.allowed_sites SELECT id, 'http://news.test' FROM core.people`)
	if err != nil {
		t.Fatal(err)
	}
	site := url.Values{"origin": {"http://news.test"}}
	sam := s.Browser("sam@example.com", app.Member)
	sam.Post("/sites/withdraw", site).Is(303)
	sam.Get("/sites").Is(200, "None.")
	ada.Get("/sites").Is(200, "http://news.test")
	ada.Post("/sites/withdraw", site).Is(303)
	model.Call("send_request", args{"url": "http://news.test"}).Says(": draft.")
	ada.Get("/admin/audit").Is(200, "add_connection", "set X-Api-Key", "remove_connection", "withdraw_site")
	assertNotStored(t, s, "8f2a/", "rotated-value")
}
