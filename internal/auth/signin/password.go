package signin

import (
	"crypto/subtle"
	"encoding/hex"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/web"
)

// The limits on wrong passwords. One address reaches perSourceAndAccount long before perAccount, so
// it cannot lock the owner out.
var (
	perAddress          = auth.Limit{Name: "passwords from an address", Count: 100, Period: 15 * time.Minute}
	perSourceAndAccount = auth.Limit{
		Name: "passwords from one place for an account", Count: 10, Period: 15 * time.Minute,
	}
	perAccount = auth.Limit{Name: "passwords for an account", Count: 100, Period: time.Hour}
)

// The cookie of a browser that has signed in with the password before. Such a browser has its own
// attempt counter, which others cannot exhaust.
const (
	knownBrowserCookieName = "porthole_known"
	knownBrowserLifetime   = 365 * 24 * time.Hour
)

// getKnownBrowserToken returns that cookie's value. It depends on the hash's random salt, so it
// cannot be forged and changes with the password.
func getKnownBrowserToken(hash string) string { return deriveToken("known browser", hash) }

// deriveToken returns a one-way function of secret that is specific to purpose.
func deriveToken(purpose, secret string) string {
	return hex.EncodeToString(auth.Hash(purpose + " " + secret))
}

// An attemptCounter is a limit and the key that it is counted for.
type attemptCounter struct {
	auth.Limit
	key string
}

// listAttemptCounters returns the counters that a password attempt for email increments, in order.
func (s *service) listAttemptCounters(r *http.Request, email, hash string) []attemptCounter {
	browserToken := getKnownBrowserToken(hash)
	cookie := s.store.CookieValue(r, knownBrowserCookieName)
	if subtle.ConstantTimeCompare([]byte(cookie), []byte(browserToken)) == 1 && hash != "" {
		return []attemptCounter{{perSourceAndAccount, browserToken}}
	}
	network := auth.GetNetworkKey(web.VisitorOf(r).Addr)
	return []attemptCounter{{perAddress, network}, {perSourceAndAccount, network + " " + email}, {perAccount, email}}
}

// verifyPassword compares password with hash, subject to the attempt limits. It returns a nil page
// on a match, and otherwise the status and message to render, which is mismatchMessage for a wrong
// password.
func (s *service) verifyPassword(
	w http.ResponseWriter, r *http.Request, email, hash, password, mismatchMessage string,
) (errorPage *web.Page, _ error) {
	// The attempt is counted before the comparison, or concurrent attempts would all pass the
	// limit.
	ctx, counters := r.Context(), s.listAttemptCounters(r, email, hash)
	for _, c := range counters {
		wait, err := s.store.RecordAttempt(ctx, c.Limit, c.key)
		if err != nil {
			return nil, err
		}
		if wait > 0 {
			w.Header().Set("Retry-After", strconv.Itoa(int(wait.Seconds())+1))
			message := fmt.Sprintf("Too many wrong passwords. Try again in %d min, or ask an admin for a new link.",
				int(wait.Minutes())+1)
			return &web.Page{Status: http.StatusTooManyRequests, Error: message}, nil
		}
	}
	ok, compareErr := comparePassword(ctx, password, hash)
	if !ok && compareErr == nil {
		return &web.Page{Status: http.StatusForbidden, Error: mismatchMessage}, nil
	}
	for _, c := range counters {
		if err := s.store.RefundAttempt(ctx, c.Limit, c.key); err != nil {
			return nil, err
		}
	}
	return nil, compareErr // an error, such as a full queue, does not count as a wrong password
}

func (s *service) signInWithPassword(w http.ResponseWriter, r *http.Request, _ identity.Caller) error {
	ctx, next := r.Context(), sanitizeNextPath(r.FormValue("next"))
	renderError := func(status int, message string) error {
		return s.renderSignIn(w, r, next, web.Page{Status: status, Error: message})
	}
	const mismatchMessage = "That email and password do not match."

	email, err := auth.NormalizeEmail(r.PostFormValue("email"))
	if err != nil {
		return renderError(http.StatusBadRequest, err.Error())
	}
	p, hash, err := s.store.getPasswordHash(ctx, email)
	if err != nil {
		return err
	}
	errorPage, err := s.verifyPassword(w, r, email, hash, r.PostFormValue("password"), mismatchMessage)
	if err != nil {
		return err
	}
	if errorPage != nil {
		return s.renderSignIn(w, r, next, *errorPage)
	}

	session, err := s.store.StartBrowserSession(r, p)
	if err != nil {
		return err
	}
	// A reset during the check would have ended every session but this one.
	_, currentHash, err := s.store.getPasswordHash(ctx, email)
	if err != nil {
		return err
	}
	if currentHash != hash {
		return renderError(http.StatusForbidden, mismatchMessage)
	}
	if err := s.replaceSession(w, r, session); err != nil {
		return err
	}
	s.setKnownBrowserCookie(w, hash)
	return writeRedirect(w, next)
}

func (s *service) setKnownBrowserCookie(w http.ResponseWriter, hash string) {
	http.SetCookie(w, s.store.NewCookie(knownBrowserCookieName, getKnownBrowserToken(hash), knownBrowserLifetime))
}
