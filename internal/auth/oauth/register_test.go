package oauth_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"
)

const plainClient = `{"redirect_uris":["` + callback + `"]}`

func TestBadRegistrations(t *testing.T) {
	f := startFlow(t)
	for _, uri := range []string{
		"", "/relative", "http://client.example/", "http://localhost.example/", "https:///x",
		"https://a@client.example/", callback + "#x",
		"JavaScript://x/%0a1", "data:text/html,x", "file:///x", "browser:https://client.example",
		"https://clïent.example/",
		"https://cl%C3%AFent.example/", `https://client.example\x`, callback + strings.Repeat("x", 1000),
	} {
		assertOAuthError(f.register(fmt.Sprintf(`{"redirect_uris":[%q]}`, uri)), "invalid_redirect_uri")
	}
	assertOAuthError(f.register(`{}`), "invalid_redirect_uri")
	for _, field := range []string{
		`"grant_types":["client_credentials"]`, `"response_types":["token"]`,
		`"token_endpoint_auth_method":"private_key_jwt"`,
		`"client_name":7`, `"client_name":"` + strings.Repeat("x", 70_000) + `"`, `broken`,
	} {
		assertOAuthError(f.register("{"+field+","+plainClient[1:]), "invalid_client_metadata")
	}
}

func TestConfidentialClientMustAuthenticate(t *testing.T) {
	f := startFlow(t)
	c := f.decodeResponse(f.register(plainClient).
		Is(http.StatusCreated, `"client_secret_expires_at":0`, "client_secret_basic"), http.StatusCreated)
	f.clientID = c.ClientID
	code := f.getCode()
	assertOAuthError(f.redeem(code), "invalid_client")
	assertOAuthError(f.redeem(code, "client_secret", "wrong"), "invalid_client")
	got := f.decodeResponse(f.redeem(code, "client_secret", c.Secret), http.StatusOK)
	assertOAuthError(f.refresh(got.Refresh), "invalid_client")
	assertOAuthError(f.post("/oauth/revoke", "token", got.Refresh), "invalid_client")

	basic := "Basic " + base64.StdEncoding.EncodeToString([]byte(c.ClientID+":"+c.Secret))
	form := params("grant_type", "refresh_token", "refresh_token", got.Refresh)
	f.host.Post("/oauth/token", form, "Authorization", basic).Is(http.StatusOK)
	form.Set("client_secret", c.Secret)
	assertOAuthError(f.host.Post("/oauth/token", form, "Authorization", basic), "invalid_request")
}

func TestRegistrationIsLimitedByAddress(t *testing.T) {
	f := startFlow(t)
	const office, claude = "203.0.113.1", "160.79.111.9"
	for range 60 {
		f.register(plainClient, "X-Forwarded-For", office).Is(http.StatusCreated)
		f.register(plainClient, "X-Forwarded-For", claude).Is(http.StatusCreated)
	}
	if f.register(plainClient, "X-Forwarded-For", claude+", "+office).
		Is(http.StatusTooManyRequests).Header.Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}
	f.register(plainClient, "X-Forwarded-For", claude).Is(http.StatusCreated)
	f.register(plainClient, "X-Forwarded-For", "203.0.113.2").Is(http.StatusCreated)
}

func TestOnlyClientsThatNobodyAllowedArePruned(t *testing.T) {
	f := startFlow(t)
	unused := f.registerPublicClient("Unused", callback)
	f.post("/oauth/revoke", "token", f.connect().Refresh).Is(http.StatusOK)
	f.prune()
	f.browser.Get(f.authorizeURL("client_id", unused)).Is(http.StatusOK)
	f.countRows(`UPDATE core.oauth_clients SET expires_at = expires_at - interval '8 days'`)
	f.prune()
	f.browser.Get(f.authorizeURL("client_id", unused)).Is(http.StatusBadRequest, "not registered")
	f.connect()
}
