package signin_test

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
)

// A mockProvider is an OpenID provider that signs whatever claims it is given as
// the code. Like Okta, it accepts only Basic client authentication and rotates
// refresh tokens. views/pages/signin.test.ts has a real provider.
type mockProvider struct {
	issuer string
	key    *rsa.PrivateKey

	down          atomic.Bool
	hangs         atomic.Bool
	deniesOffline atomic.Bool  // as Keycloak does for a user without the role offline_access
	refreshError  atomic.Value // the error code for refresh requests, or ""
	refreshToken  atomic.Value // the only valid one
	refreshCount  atomic.Int32
}

func startMockProvider(t *testing.T) *mockProvider {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	p := &mockProvider{key: key}
	p.refreshError.Store("")
	server := httptest.NewServer(p)
	t.Cleanup(server.Close)
	p.issuer = server.URL
	return p
}

func (p *mockProvider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case p.down.Load():
		w.WriteHeader(http.StatusBadGateway)
	case r.URL.Path == "/token":
		response := p.answerTokenRequest(r)
		w.Header().Set("Content-Type", "application/json")
		if response["error"] != nil {
			w.WriteHeader(http.StatusBadRequest)
		}
		_ = json.NewEncoder(w).Encode(response)
	case r.URL.Path == "/keys":
		keys := oidctest.Server{PublicKeys: []oidctest.PublicKey{
			{PublicKey: p.key.Public(), KeyID: "k", Algorithm: oidc.RS256},
		}}
		keys.ServeHTTP(w, r)
	default:
		_ = json.NewEncoder(w).Encode(claims{
			"issuer":                 p.issuer,
			"authorization_endpoint": p.issuer + "/auth",
			"token_endpoint":         p.issuer + "/token",
			"jwks_uri":               p.issuer + "/keys",
			"scopes_supported":       []string{"openid", "email", "offline_access"},
		})
	}
}

func (p *mockProvider) answerTokenRequest(r *http.Request) claims {
	code := r.FormValue("code")
	_, _, hasBasicAuth := r.BasicAuth()
	switch {
	case p.hangs.Load():
		<-r.Context().Done()
		return nil
	case !hasBasicAuth:
		return claims{"error": "invalid_client"}
	case r.FormValue("grant_type") == "refresh_token":
		return p.answerRefreshRequest(r.FormValue("refresh_token"))
	}
	response := claims{"access_token": "a", "id_token": oidctest.SignIDToken(p.key, "k", oidc.RS256, code)}
	switch {
	case !strings.Contains(code, "offline_access"):
		response["refresh_token"], response["refresh_expires_in"] = "bound to the session", 1800
	case p.deniesOffline.Load():
		return claims{"error": "not_allowed"}
	default:
		response["refresh_token"] = p.rotateRefreshToken()
	}
	return response
}

func (p *mockProvider) answerRefreshRequest(token string) claims {
	p.refreshCount.Add(1)
	switch code := p.refreshError.Load(); {
	case code != "":
		return claims{"error": code}
	case token != p.refreshToken.Load():
		return claims{"error": "invalid_grant"}
	}
	return claims{"access_token": "a", "refresh_token": p.rotateRefreshToken()}
}

func (p *mockProvider) rotateRefreshToken() string {
	token := "refresh-" + rand.Text()
	p.refreshToken.Store(token)
	return token
}
