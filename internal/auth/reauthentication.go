package auth

import (
	"net/http"
	"net/url"
	"time"
)

// RecentSignInAge is the maximum age of a session that may create a personal
// token or a connector. Those outlive the session, so the password or the
// OpenID provider must have confirmed the account shortly before.
const RecentSignInAge = 15 * time.Minute

// HasRecentSignIn reports whether r's session began within [RecentSignInAge].
func (s *Store) HasRecentSignIn(r *http.Request) (isRecent bool, err error) {
	err = s.DB.QueryRow(r.Context(), `
		SELECT EXISTS (
			SELECT FROM core.tokens t JOIN core.grants g ON g.id = t.grant_id
			WHERE t.hash = $1 AND t.use = 'cookie' AND g.created_at > now() - $2::interval
		)`, Hash(s.CookieValue(r, sessionCookieName)), RecentSignInAge).Scan(&isRecent)
	return isRecent, err
}

// ReauthenticationURL returns the URL of a page that asks a signed-in user to
// sign in again, and then redirects to next, a path on this server.
func ReauthenticationURL(next string) string {
	return "/signin?" + url.Values{"reauthenticate": {"true"}, "next": {next}}.Encode()
}
