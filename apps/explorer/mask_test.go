package explorer

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/porthole-mcp/porthole/apps/explorer/connection"
	"github.com/porthole-mcp/porthole/apps/explorer/exchange"
	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

const (
	accessToken  = "at/9fK2mQ7xL4pZ8vB1+nC6d"
	refreshToken = "rt+3hT8/w=="
	loginBody    = `{"user":"admin", "password":"hun\u0074er2"}`
	tokensBody   = `{"access_token":"at\/9fK2mQ7xL4pZ8vB1+nC6d","refresh_token":"rt+3hT8/w==","token_type":"Bearer"}`
	accountBody  = `{"role":"admin","total":21001.50,"paid":true,"user":10004217,"state":"accepted"}`
)

func serveLogin(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/login":
		w.Header().Set("X-Auth-Token", accessToken)
		_, _ = io.WriteString(w, tokensBody)
	case "/enter":
		w.Header().Add("Set-Cookie", "sid=new-session; HttpOnly")
		w.Header().Add("Set-Cookie", "stale=; Max-Age=0")
		w.Header().Add("Set-Cookie", "other=1; Path=/other")
		http.Redirect(w, r, r.URL.Query().Get("next"), http.StatusFound)
	default:
		_, _ = io.WriteString(w, accountBody)
	}
}

// findPlaceholder returns the placeholder in the JSON member of text with that name.
func findPlaceholder(text, name string) string {
	_, rest, _ := strings.Cut(text, `"`+name+`":`)
	return placeholderPattern.FindString(rest)
}

func TestOrdinaryDataIsNotMasked(t *testing.T) {
	s, _ := startServer(t)
	api := newMockAPI(t, serveLogin)
	addConnection(t, s, api.URL, connection.Allow)
	const query = "/me?customer_key=1001&include_token=true"
	s.Call("send_request",
		args{"curl": "curl -u admin:admin -b 'user_id=10004217; consent=accepted' '" + api.URL + query + "'"}).
		Says(query, accountBody)
	s.Call("send_request", args{"url": api.URL}).Says(accountBody)
}

func TestLoginTokensWorkAsPlaceholders(t *testing.T) {
	s, _ := startServer(t)
	api := newMockAPI(t, serveLogin)
	addConnection(t, s, api.URL, connection.Confirm)
	draft := s.Call("send_write_request", args{"url": api.URL + "/login", "body": loginBody})
	login := s.Call("replay_exchange", newPressArgs(s, draft, args{})).Says("200 OK", `"token_type":"Bearer"`,
		"X-Auth-Token: __secret_")
	s.Call("send_request", args{"url": api.URL + "/me?refresh_token=" + findPlaceholder(login.Text, "refresh_token"),
		"headers": []header{{"Authorization", "Bearer " + findPlaceholder(login.Text, "access_token")}}})
	received := api.expectRequests(t, 2)
	if received[0].body != loginBody || received[1].header.Get("Authorization") != "Bearer "+accessToken ||
		received[1].line != "GET /me?refresh_token="+url.QueryEscape(refreshToken) {
		t.Errorf("the API received %v", received)
	}

	filtered := s.Call("get_exchange", args{"id": login.ID(), "jq": ".access_token"})
	revealed := s.Call("reveal_credentials", newPressArgs(s, login, args{}))
	secrets := []string{"hunter2", "u0074er2", "9fK2mQ7x", "3hT8/"}
	text := draft.Text + login.Text + filtered.Text + revealed.Text
	for _, secret := range secrets {
		if strings.Contains(text, secret) {
			t.Errorf("the model's text has %q:\n%s", secret, text)
		}
	}
	assertNotStored(t, s, secrets...)
	values := map[string]bool{}
	for _, c := range apptest.As[revealedCredentials](revealed).Credentials {
		values[c.Value] = true
	}
	if len(values) != 3 || !values["hunter2"] || !values[accessToken] || !values[refreshToken] {
		t.Errorf("revealed %v", values)
	}
	original := apptest.As[originalBodyWindow](s.Call("read_original_body", newPressArgs(s, login, args{"offset": 0})))
	if string(original.Bytes) != tokensBody {
		t.Errorf("the original body is %s", original.Bytes)
	}
	s.Refuses("reveal_credentials", args{"id": login.ID(), "token": "guess", "key": "k"}, "Only the person")
	s.Refuses("send_write_request",
		args{"url": api.URL, "body": `{"comment":"` + findPlaceholder(login.Text, "access_token") + `"}`},
		"only where a credential goes")
}

func TestRedirectCookiesStayAtTheirOrigin(t *testing.T) {
	s, _ := startServer(t)
	api, other := newMockAPI(t, serveLogin), newMockAPI(t, nil)
	addConnection(t, s, api.URL, connection.Allow)
	addConnection(t, s, other.URL, connection.Allow)
	s.Call("send_request", args{"url": api.URL + "/enter?next=/me",
		"headers": []header{{"Cookie", "sid=old; stale=1; lang=en"}}}).
		Says("302 to", "Set-Cookie: sid=__secret_", "200 OK")
	if cookie := api.expectRequests(t, 2)[1].header.Get("Cookie"); cookie != "lang=en; sid=new-session" {
		t.Errorf("the redirect's target received the cookies %q", cookie)
	}
	s.Call("send_request", args{"url": api.URL + "/enter?next=" + other.URL}).Says("200 OK")
	s.Call("send_write_request", args{"url": api.URL + "?keep&to=" + other.URL, "body": loginBody}).
		Says("not followed")
	if cookie := other.expectRequests(t, 1)[0].header.Get("Cookie"); cookie != "" {
		t.Errorf("another origin received the cookies %q", cookie)
	}
	assertNotStored(t, s, "new-session")
}

func TestCredentialsAreListedAndForgottenByTheirOwner(t *testing.T) {
	t.Parallel()
	s, api := apptest.StartTeam(t, App), newMockAPI(t, serveLogin)
	addConnection(t, s, api.URL, connection.Allow)
	ada, model := s.Browser("ada@example.com", app.Member), s.Person("ada@example.com", app.Member)
	login := model.Call("send_request", args{"url": api.URL + "/login"})
	token, download := findPlaceholder(login.Text, "refresh_token"), "/explorer/"+login.ID()+"/body"
	form := url.Values{"origin": {api.URL}, "placeholder": {token}}

	sam := s.Browser("sam@example.com", app.Member)
	sam.Get("/credentials").Is(200, "None.")
	sam.Post("/credentials/forget", form).Is(303)
	ada.Get("/credentials").Is(200, api.URL, "refresh_token", token)
	ada.Get(download).Is(200, tokensBody)

	ada.Post("/credentials/forget", form).Is(303)
	ada.Get(download).Is(200, token, "9fK2mQ7x")
	model.Refuses("send_request", args{"url": api.URL + "?token=" + token}, "Type the credential again")
	ada.Post("/credentials/forget", url.Values{"origin": {api.URL}}).Is(303)
	ada.Get("/credentials").Is(200, "None.")
}

func TestStoredExchangesAreMaskedOnceByConcurrentReplicas(t *testing.T) {
	s, _ := startServer(t)
	s.Call("send_request", args{"url": connection.SampleOrigin + "/get"}) // creates the owner
	largeResponse := `{"padding":"` + strings.Repeat("x", httpmsg.LargeBodyBytes) + `",` + tokensBody[1:]
	stored, _ := json.Marshal(httpmsg.Response{Status: 200, Size: len(tokensBody),
		Headers: []httpmsg.Header{{Name: "X-Auth-Token", Value: accessToken}}})
	const count = 101 // more than two batches
	_, err := s.DB.Exec(t.Context(), `
		WITH inserted AS (
			INSERT INTO explorer.exchanges
				(id, owner, at, state, note, connection, site,
				method, url, headers, request_body, response, response_body)
			SELECT 'old' || n, owner, now(), 'sent', '', '', '', 'POST', 'http://api.test/login', '[]', $1, $2,
				CASE WHEN n > 1 THEN $3::bytea ELSE '' END
			FROM generate_series(1, $4::int) n, explorer.exchanges)
		INSERT INTO explorer.large_bodies VALUES ('old1', $5)`,
		[]byte(loginBody), stored, []byte(tokensBody), count, []byte(largeResponse))
	if err != nil {
		t.Fatal(err)
	}
	unmigrated := s.Call("get_exchange", args{"id": "old2"}).Says("__secret_")
	if strings.Contains(unmigrated.Text, "9fK2mQ7x") || strings.Contains(unmigrated.Text, "u0074er2") {
		t.Errorf("a row that is not yet masked was returned with a credential:\n%s", unmigrated.Text)
	}
	var replicas sync.WaitGroup
	for range 3 {
		replicas.Go(func() {
			err := exchange.NewStore(s.Host("explorer")).MaskStoredExchanges(t.Context())
			if err != nil {
				t.Error(err)
			}
		})
	}
	replicas.Wait()
	assertNotStored(t, s, "u0074er2", "9fK2mQ7x", "3hT8/")
	for id, expected := range map[string]string{"old1": largeResponse, fmt.Sprint("old", count): tokensBody} {
		offset := len(expected) - len(tokensBody) + 1
		window := s.Call("read_original_body", s.Call("load_explorer", args{"id": id}).Press(args{"offset": offset}))
		if actual := string(apptest.As[originalBodyWindow](window).Bytes); actual != expected[offset:] {
			t.Errorf("the original body of %s ends in %s", id, actual)
		}
	}
}
