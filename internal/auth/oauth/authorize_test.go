package oauth_test

import (
	"net/http"
	"net/url"
	"strconv"
	"testing"

	"github.com/porthole-mcp/porthole/internal/identity"
)

func TestConsentRequiresBrowserSession(t *testing.T) {
	f := startFlow(t)
	allow := params("decision", "allow")
	f.host.Get(f.authorizeURL()).Is(http.StatusSeeOther, "/signin?next=%2Foauth%2Fauthorize")
	f.Post(f.authorizeURL(), allow).Is(http.StatusSeeOther, "/signin") // with a personal token
	f.browser.Post(f.authorizeURL(), allow, "Origin", "https://client.example").Is(http.StatusForbidden)
	f.browser.Get(f.authorizeURL("decision", "allow")).Is(http.StatusOK)
	if got := f.submitConsent("deny", f.authorizeURL("decision", "allow")); got.Get("error") != "access_denied" {
		t.Errorf("cancelling gave %v", got)
	}
	if f.countRows(`TABLE core.oauth_consents`) != 0 {
		t.Error("a code was issued")
	}
}

func TestConsentIsBoundToDisplayedPerson(t *testing.T) {
	f := startFlow(t)
	ada, err := f.Auth.GetPerson(t.Context(), "ada@example.com")
	if err != nil {
		t.Fatal(err)
	}
	id := strconv.FormatInt(ada.ID, 10)
	f.browser.Get(f.authorizeURL()).Is(http.StatusOK, `name="person" value="`+id+`"`)
	allow := params("decision", "allow", "person", id)
	grace := f.Browser("grace@example.com", identity.Member)
	grace.Post(f.authorizeURL(), allow).Is(http.StatusConflict, "now signed in as grace@example.com", "Allow")
	f.host.Post(f.authorizeURL(), allow).Is(http.StatusSeeOther, "/signin?next=%2Foauth%2Fauthorize")
	if f.countRows(`TABLE core.oauth_consents`) != 0 {
		t.Error("a code was issued")
	}
	f.browser.Post(f.authorizeURL(), allow).Is(http.StatusSeeOther, "code=")
}

func TestConsentNeedsARecentSignIn(t *testing.T) {
	f := startFlow(t)
	f.countRows(`UPDATE core.grants SET created_at = now() - interval '16 minutes'`)
	next := "next=" + url.QueryEscape(f.authorizeURL()[len(f.URL):])
	f.browser.Post(f.authorizeURL(), params("decision", "allow")).Is(http.StatusSeeOther, "/signin?", next)
	location := f.browser.Get(f.authorizeURL()).Is(http.StatusSeeOther, "/signin?", next).Header.Get("Location")
	f.browser.Get(location).Is(http.StatusOK, "Sign in again", `value="ada@example.com"`)
	f.browser.Post(f.authorizeURL(), params("decision", "deny")).Is(http.StatusSeeOther, "access_denied")
	if f.countRows(`TABLE core.oauth_consents`) != 0 {
		t.Error("a code was issued")
	}
}

func TestErrorRedirectRequiresPost(t *testing.T) {
	f := startFlow(t)
	for page, expected := range map[string]string{
		f.authorizeURL("response_type", "token"):                "unsupported_response_type",
		f.authorizeURL("response_type", ""):                     "invalid_request",
		f.authorizeURL("code_challenge", ""):                    "invalid_request",
		f.authorizeURL("code_challenge", "short"):               "invalid_request",
		f.authorizeURL("code_challenge_method", "plain"):        "invalid_request",
		f.authorizeURL("code_challenge_method", ""):             "invalid_request",
		f.authorizeURL() + "&scope=again":                       "invalid_request",
		f.authorizeURL("resource", "https://other.example/mcp"): "invalid_target",
		f.authorizeURL("resource", f.URL+"/mcp#part"):           "invalid_target",
	} {
		f.browser.Get(page).Is(http.StatusBadRequest, "Cannot connect Notebook")
		if got := f.submitConsent("allow", page); got.Get("error") != expected || got.Has("code") {
			t.Errorf("%s: got %v, expected %s", page, got, expected)
		}
	}
	for _, resource := range []string{
		"", f.URL + "/mcp/", "HTTP://LOCALHOST" + f.URL[len("http://localhost"):] + "/mcp",
	} {
		if f.getCode("resource", resource) == "" {
			t.Errorf("the resource %q was refused", resource)
		}
	}
}

func TestOnlyARegisteredRedirectIsFollowed(t *testing.T) {
	f := startFlow(t)
	f.submitConsent("allow", f.authorizeURL("redirect_uri", "")) // the only one is the default
	f.clientID = f.registerPublicClient("the web\npage", callback, callback+"?tenant=1", "http://localhost/callback",
		"http://127.0.0.1:33418/", "cursor://claude.ai/done")
	for uri, host := range map[string]string{
		callback + "?tenant=1":            "client.example",
		"http://localhost:51234/callback": "localhost",
		"http://127.0.0.1:7/":             "127.0.0.1",
		"cursor://claude.ai/done":         "cursor://",
	} {
		f.browser.Post(f.authorizeURL("redirect_uri", uri), params("decision", "deny")).Is(http.StatusSeeOther, uri)
		f.redeem(f.getCode("redirect_uri", uri), "redirect_uri", uri).Is(http.StatusOK)
		f.assertAudited("access.grant", "the web page ("+host+")")
	}

	pages := []string{
		f.authorizeURL("client_id", "nobody"), f.authorizeURL("client_id", "\x00\xff"),
		f.authorizeURL() + "&redirect_uri=x",
	}
	for _, uri := range []string{
		"", callback + "/", callback + "?tenant=2", callback + "#x", "https://client.example:8443/callback",
		"https://CLIENT.example/callback",
		"http://localhost:1/other", "http://localhost:1/callback?x", "http://127.0.0.1:1/callback",
		"http://localhost:1@client.example/callback",
	} {
		pages = append(pages, f.authorizeURL("redirect_uri", uri))
	}
	for _, page := range pages {
		f.browser.Get(page).Is(http.StatusBadRequest)
		f.browser.Post(page, params("decision", "allow")).Is(http.StatusBadRequest)
	}
}
