package admin

import (
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/identity"
)

// redirectWithFlash redirects from a form that created a secret to path, which shows it once and is
// safe to reload. The secret is sent in a cookie, so that it is in no URL or table and any replica
// can show it.
func (s pages) redirectWithFlash(
	w http.ResponseWriter, r *http.Request, c identity.Caller, path string, secret url.Values,
) error {
	http.SetCookie(w, s.auth.NewCookie(getFlashCookieName(c, path), secret.Encode(), time.Minute))
	w.Header().Set("Cache-Control", "no-store")
	http.Redirect(w, r, path, http.StatusSeeOther)
	return nil
}

// consumeFlash returns the values that redirectWithFlash set for r's page, if any, and deletes
// their cookie.
func (s pages) consumeFlash(w http.ResponseWriter, r *http.Request, c identity.Caller) url.Values {
	name := getFlashCookieName(c, r.URL.Path)
	secret, _ := url.ParseQuery(s.auth.CookieValue(r, name))
	if len(secret) > 0 {
		http.SetCookie(w, s.auth.NewCookie(name, "", 0))
	}
	return secret
}

// getFlashCookieName returns a name specific to c and path, so that a link cannot appear on another
// person's page.
func getFlashCookieName(c identity.Caller, path string) string {
	return fmt.Sprintf("porthole_once_%d_%.6x", c.ID, auth.Hash(path))
}
