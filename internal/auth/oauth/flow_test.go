package oauth_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/identity"
)

const (
	callback = "https://client.example/callback"
	state    = "a b&c=é"

	// The example in RFC 7636, appendix B.
	verifier  = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"
	challenge = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"
)

// response has the fields of any endpoint's JSON response.
type response struct {
	ClientID string `json:"client_id"`
	Secret   string `json:"client_secret"`
	Access   string `json:"access_token"`
	Refresh  string `json:"refresh_token"`
}

// A flow is a public client and a signed-in browser. Its methods take overrides of the valid
// parameters, as alternating names and values.
type flow struct {
	*apptest.Server
	t        *testing.T
	host     *apptest.Client
	browser  *apptest.Client
	clientID string
	base     func() string // where the next request goes
}

func startFlow(t *testing.T) *flow {
	t.Helper()
	t.Parallel()
	s := apptest.StartTeam(t, apptest.App(func(*app.Host) {}))
	f := &flow{Server: s, t: t, host: s.AnonymousClient(), browser: s.Browser("ada@example.com", identity.Member)}
	f.base = func() string { return s.URL }
	f.clientID = f.registerPublicClient("Notebook", callback)
	return f
}

func params(pairs ...string) url.Values {
	values := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		values.Set(pairs[i], pairs[i+1])
	}
	return values
}

func (f *flow) decodeResponse(p apptest.Page, status int) (a response) {
	f.t.Helper()
	if err := json.Unmarshal([]byte(p.Is(status).Body), &a); err != nil {
		f.t.Fatal(err)
	}
	return a
}

func assertOAuthError(p apptest.Page, code string) {
	status := http.StatusBadRequest
	if code == "invalid_client" {
		status = http.StatusUnauthorized
	}
	p.Is(status, `"error":"`+code+`"`)
}

func (f *flow) register(metadata string, headers ...string) apptest.Page {
	return f.host.Send(http.MethodPost, f.base()+"/oauth/register", metadata,
		append(headers, "Content-Type", "application/json")...)
}

func (f *flow) registerPublicClient(name string, redirects ...string) string {
	f.t.Helper()
	metadata, _ := json.Marshal(map[string]any{"client_name": name, "redirect_uris": redirects,
		"token_endpoint_auth_method": "none"})
	return f.decodeResponse(f.register(string(metadata)), http.StatusCreated).ClientID
}

func (f *flow) authorizeURL(overrides ...string) string {
	return f.base() + "/oauth/authorize?" + params(append([]string{
		"response_type", "code", "client_id", f.clientID, "redirect_uri", callback, "state", state, "scope",
		"openid made-up",
		"code_challenge", challenge, "code_challenge_method", "S256", "resource", f.URL + "/mcp",
	}, overrides...)...).Encode()
}

// submitConsent posts decision to the consent page, and returns the query of the redirect.
func (f *flow) submitConsent(decision, page string) url.Values {
	f.t.Helper()
	to, err := url.Parse(f.browser.Post(page, params("decision", decision)).
		Is(http.StatusSeeOther).Header.Get("Location"))
	if err != nil || to.Query().Get("iss") != f.URL || to.Query().Get("state") != state {
		f.t.Fatalf("the response lacks iss or state: %v, %v", to, err)
	}
	return to.Query()
}

func (f *flow) getCode(overrides ...string) string {
	f.t.Helper()
	return f.submitConsent("allow", f.authorizeURL(overrides...)).Get("code")
}

func (f *flow) post(path string, pairs ...string) apptest.Page {
	return f.host.Post(f.base()+path, params(append([]string{"client_id", f.clientID}, pairs...)...))
}

func (f *flow) redeem(code string, overrides ...string) apptest.Page {
	return f.post("/oauth/token", append([]string{
		"grant_type", "authorization_code", "code", code, "code_verifier", verifier, "redirect_uri", callback,
		"resource", f.URL + "/mcp",
	}, overrides...)...)
}

func (f *flow) connect() response {
	f.t.Helper()
	return f.decodeResponse(f.redeem(f.getCode()), http.StatusOK)
}

func (f *flow) refresh(token string, overrides ...string) apptest.Page {
	return f.post("/oauth/token",
		append([]string{"grant_type", "refresh_token", "refresh_token", token}, overrides...)...)
}

func (f *flow) ping(token string) apptest.Page {
	return f.host.Send(http.MethodPost, f.base()+"/mcp", `{"jsonrpc":"2.0","id":1,"method":"ping"}`,
		"Authorization", "Bearer "+token, "Content-Type", "application/json", "Accept", "*/*")
}

// countRows runs sql, and returns how many rows it selected or changed.
func (f *flow) countRows(sql string, args ...any) int64 {
	f.t.Helper()
	tag, err := f.DB.Exec(f.t.Context(), sql, args...)
	if err != nil {
		f.t.Fatal(err)
	}
	return tag.RowsAffected()
}

func (f *flow) assertAudited(action, detail string) {
	f.t.Helper()
	if f.countRows(`SELECT FROM core.audit WHERE action = $1 AND detail = $2`, action, detail) != 1 {
		f.t.Errorf("the audit log lacks %s %q", action, detail)
	}
}

func (f *flow) prune() {
	f.t.Helper()
	if err := f.Auth.Prune(f.t.Context()); err != nil {
		f.t.Fatal(err)
	}
}

func TestEachRequestMayReachAnotherReplica(t *testing.T) {
	f := startFlow(t)
	this, other := f.URL, f.Replica().URL
	f.base = func() string {
		this, other = other, this
		return this
	}
	f.host.Get(f.base()+"/.well-known/oauth-authorization-server").Is(http.StatusOK, `"issuer":"`+f.URL+`"`)
	f.clientID = f.registerPublicClient("Notebook", callback)
	f.browser.Get(f.authorizeURL()).Is(http.StatusOK, "Notebook", "Name not verified", "ada@example.com", callback)
	first := f.connect()
	f.ping(first.Access).Is(http.StatusOK)
	second := f.decodeResponse(f.refresh(first.Refresh), http.StatusOK)
	f.ping(second.Access).Is(http.StatusOK)
	f.post("/oauth/revoke", "token", second.Refresh).Is(http.StatusOK)
	assertOAuthError(f.refresh(second.Refresh), "invalid_grant")
	apptest.WaitUntil(t, "both replicas refuse the token", func() bool {
		here, there := f.ping(second.Access), f.ping(second.Access)
		return here.Status == http.StatusUnauthorized && there.Status == http.StatusUnauthorized
	})
	f.assertAudited("access.grant", "Notebook (client.example)")
	f.assertAudited("access.revoke", "Notebook (client.example): the client disconnected")
}

func TestDiscoveryIsOpenToAnySite(t *testing.T) {
	f := startFlow(t)
	for _, path := range []string{
		"/.well-known/oauth-protected-resource", "/.well-known/oauth-protected-resource/mcp",
	} {
		f.host.Get(path).Is(http.StatusOK, `"resource":"`+f.URL+`/mcp"`, `"authorization_servers":["`+f.URL+`"]`)
	}
	f.host.Get("/.well-known/oauth-authorization-server").
		Is(http.StatusOK, `"code_challenge_methods_supported":["S256"]`,
			`"client_id_metadata_document_supported":true`, `"token_endpoint_auth_methods_supported":["none",`,
			`"authorization_response_iss_parameter_supported":true`)
	for _, path := range []string{
		"/.well-known/oauth-authorization-server", "/oauth/token", "/oauth/register", "/oauth/revoke",
	} {
		h := f.host.Send(http.MethodOptions, path, "", "Origin", "https://client.example").
			Is(http.StatusNoContent).Header
		if h.Get("Access-Control-Allow-Origin") != "*" || h.Get("Access-Control-Allow-Credentials") != "" {
			t.Errorf("%s: %v", path, h)
		}
	}
	f.register(`{"redirect_uris":["`+callback+`"]}`, "Origin", "https://client.example").Is(http.StatusCreated)
	f.host.Get("/oauth/token").Is(http.StatusMethodNotAllowed)
}

func TestServerMetadataOmitsJWKSURI(t *testing.T) {
	f := startFlow(t)
	body := f.host.Get("/.well-known/oauth-authorization-server").Is(http.StatusOK).Body
	if strings.Contains(body, "jwks_uri") {
		t.Errorf("the metadata has a jwks_uri, but the server publishes no keys: %s", body)
	}
}
