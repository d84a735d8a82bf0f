package signin

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/coreos/go-oidc/v3/oidc"
)

func TestAuthURLRequestsARefreshToken(t *testing.T) {
	const offline = `["openid", "offline_access"]`
	for _, c := range []struct{ issuer, supportedScopes, scope, accessType, prompt string }{
		{"https://accounts.google.com", `["openid"]`, "openid email", "offline", "consent"},
		{"https://login.microsoftonline.com/tenant/v2.0", offline, "openid email offline_access", "", ""},
		{"https://id.example", offline, "openid email offline_access", "", "consent"},
		{"https://id.example", `null`, "openid email", "", ""},
	} {
		metadata := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = w.Write([]byte(`{"scopes_supported": ` + c.supportedScopes + `}`))
		}))
		discovered, err := oidc.NewProvider(oidc.InsecureIssuerURLContext(t.Context(), c.issuer), metadata.URL)
		metadata.Close()
		if err != nil {
			t.Fatal(err)
		}
		p := provider{Issuer: c.issuer}
		p.discovered.Store(discovered)
		location, err := p.buildAuthURL(t.Context(), loginState{}, false)
		if err != nil {
			t.Fatal(err)
		}
		query, _ := url.ParseQuery(location[1:])
		if query.Get("scope") != c.scope || query.Get("access_type") != c.accessType ||
			query.Get("prompt") != c.prompt {
			t.Errorf("got %v, expected %+v", query, c)
		}
	}
}
