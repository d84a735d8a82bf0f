package signin

import (
	"encoding/base64"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/internal/auth"
)

const (
	loginTimeout  = 15 * time.Minute
	maxNextLength = 2800 // what fits in the 4,096 bytes of a cookie
)

// A loginState is the state of one authorization request to the provider. It is
// kept in a cookie, which binds it to the browser and lets any replica complete
// it. The cookie needs no signature: its holder could have chosen any of it.
type loginState struct {
	verifier          string // for PKCE; also the secret behind state and nonce
	linkToken         string // of the link that the login began with, if any
	next              string
	omitOfflineAccess bool // the provider has rejected that scope
}

func (l loginState) state() string { return deriveToken("state", l.verifier) }
func (l loginState) nonce() string { return deriveToken("nonce", l.verifier) }

// loginCookieName gives each login its own cookie, so that two tabs do not collide.
func loginCookieName(state string) string {
	return "porthole_login_" + deriveToken("cookie", state)[:12]
}

func (l loginState) newCookie(store *auth.Store, maxAge time.Duration) *http.Cookie {
	next := base64.RawURLEncoding.EncodeToString([]byte(l.next))
	fields := []string{l.verifier, l.linkToken, next, strconv.FormatBool(l.omitOfflineAccess)}
	return store.NewCookie(loginCookieName(l.state()), strings.Join(fields, "."), maxAge)
}

// readLoginState returns the login that the callback r completes, if this browser began it.
func readLoginState(store *auth.Store, r *http.Request) (login loginState, ok bool) {
	state := r.FormValue("state")
	fields := strings.Split(store.CookieValue(r, loginCookieName(state)), ".")
	if len(fields) != 4 {
		return loginState{}, false
	}
	next, err := base64.RawURLEncoding.DecodeString(fields[2])
	login = loginState{
		verifier:          fields[0],
		linkToken:         fields[1],
		next:              sanitizeNextPath(string(next)),
		omitOfflineAccess: fields[3] == "true",
	}
	return login, err == nil && login.state() == state
}
