package auth

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/identity"
)

const (
	sessionLifetime   = 14 * 24 * time.Hour
	sessionCookieName = "porthole_session"
	browserClientName = "the web page"
)

// NewCookie returns an HttpOnly, SameSite=Lax cookie. A lifetime of 0 deletes it.
func (s *Store) NewCookie(name, value string, lifetime time.Duration) *http.Cookie {
	c := &http.Cookie{
		Name:     name,
		Value:    value,
		Path:     "/",
		MaxAge:   int(lifetime.Seconds()),
		HttpOnly: true,
		SameSite: http.SameSiteLaxMode,
	}
	if lifetime == 0 {
		c.MaxAge = -1
	}
	if strings.HasPrefix(s.URL, "https:") {
		c.Name = "__Host-" + name // so that a sibling subdomain cannot set it
		c.Secure = true
	}
	return c
}

// CookieValue returns the value of a cookie from [Store.NewCookie], or "" if r lacks it.
func (s *Store) CookieValue(r *http.Request, name string) string {
	c, err := r.Cookie(s.NewCookie(name, "", 0).Name)
	if err != nil {
		return ""
	}
	return c.Value
}

// StartBrowserSession signs p in on the browser that sent r, and returns the cookie to set.
func (s *Store) StartBrowserSession(r *http.Request, p Person) (*http.Cookie, error) {
	return s.createSession(r.Context(), p, describeBrowser(r.UserAgent()))
}

// StartSession is [Store.StartBrowserSession] for a caller that has no request.
func (s *Store) StartSession(ctx context.Context, p Person) (*http.Cookie, error) {
	return s.createSession(ctx, p, "")
}

func (s *Store) createSession(ctx context.Context, p Person, browser string) (*http.Cookie, error) {
	grant := Grant{Kind: Browser, Name: browserClientName, Browser: browser}
	token, err := s.createGrantWithToken(ctx, p.AsBrowserCaller(), p.ID, grant, Cookie, sessionLifetime)
	return s.NewCookie(sessionCookieName, token, sessionLifetime), err
}

// Session returns the caller of r's session cookie, or [ErrBadToken].
func (s *Store) Session(r *http.Request) (identity.Caller, error) {
	token := s.CookieValue(r, sessionCookieName)
	if token == "" {
		return identity.Caller{}, ErrBadToken
	}
	return s.Authenticate(r.Context(), token, Cookie)
}

// GetSessionGrantID returns the grant id of r's session cookie, or 0 if there is none.
func (s *Store) GetSessionGrantID(r *http.Request) (grant int64, err error) {
	err = s.DB.QueryRow(r.Context(), `SELECT coalesce((SELECT grant_id FROM core.tokens WHERE hash = $1), 0)`,
		Hash(s.CookieValue(r, sessionCookieName))).Scan(&grant)
	return grant, err
}

// EndSession signs c out of r's browser, and returns the cookie to set.
func (s *Store) EndSession(r *http.Request, c identity.Caller) (*http.Cookie, error) {
	grant, err := s.GetSessionGrantID(r)
	if grant != 0 {
		err = s.ChangeAccess(r.Context(), func(tx pgx.Tx) error {
			return RevokeGrant(r.Context(), tx, c, c.ID, grant, "signed out")
		})
	}
	return s.NewCookie(sessionCookieName, "", 0), err
}
