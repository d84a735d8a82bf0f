package admin

import (
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/usererr"
	"github.com/porthole-mcp/porthole/internal/web"
)

var accountPage = web.MustParse(templates, "account.html", "grants.html")

// accountData is the data of account.html.
type accountData struct {
	identity.Caller
	Access              grantsByKind
	MCPURL              string
	NewToken            string
	Passwords           bool
	HasRecentSignIn     bool // if false, a link to ReauthenticationURL replaces the token form
	ReauthenticationURL string
}

func (s pages) showAccount(w http.ResponseWriter, r *http.Request, c identity.Caller) error {
	return s.renderAccount(w, r, c, s.consumeFlash(w, r, c).Get("token"), nil)
}

func (s pages) createToken(w http.ResponseWriter, r *http.Request, c identity.Caller) error {
	isRecent, err := s.auth.HasRecentSignIn(r)
	if err != nil {
		return err
	}
	if !isRecent {
		return s.renderAccount(w, r, c, "", usererr.Errorf("No token was created: sign in again first."))
	}
	name := auth.SanitizeName(r.PostFormValue("name"))
	if name == "" {
		return s.renderAccount(w, r, c, "",
			usererr.Errorf("Give the token a name, by which you will know it here and in the audit log."))
	}
	days, err := strconv.ParseUint(r.PostFormValue("days"), 10, 16)
	if err != nil {
		return s.renderAccount(w, r, c, "", usererr.Errorf("Choose when the token expires."))
	}
	token, err := s.auth.CreatePersonalToken(r.Context(), c, c.ID, name, time.Duration(days)*24*time.Hour)
	if err != nil {
		return s.renderAccount(w, r, c, "", err)
	}
	return s.redirectWithFlash(w, r, c, "/account", url.Values{"token": {token}})
}

func (s pages) revokeOwnGrant(w http.ResponseWriter, r *http.Request, c identity.Caller) error {
	return s.revokeGrant(w, r, c, c.ID, "/account")
}

// renderAccount renders c's account page, with newToken or formErr if either is set.
func (s pages) renderAccount(
	w http.ResponseWriter, r *http.Request, c identity.Caller, newToken string, formErr error,
) error {
	grants, err := s.listGrantsByKind(r, c.ID, "/account")
	if err != nil {
		return err
	}
	isRecent, err := s.auth.HasRecentSignIn(r)
	if err != nil {
		return err
	}
	return notices.Render(w, r, accountPage, "Account", accountData{
		Caller:              c,
		Access:              grants,
		MCPURL:              s.auth.Resource(),
		NewToken:            newToken,
		Passwords:           s.passwords,
		HasRecentSignIn:     isRecent,
		ReauthenticationURL: auth.ReauthenticationURL("/account"),
	}, formErr)
}
