// Package signin creates browser sessions, by password or through an OpenID provider.
// docs/sign-in.md gives the rules.
package signin

import (
	"cmp"
	"embed"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"

	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/config"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/secret"
	"github.com/porthole-mcp/porthole/internal/usererr"
	"github.com/porthole-mcp/porthole/internal/web"
)

// maxFormBytes limits the request body that an anonymous client can make the server buffer.
const maxFormBytes = 64 << 10

// switchAccountParam, in a sign-out or sign-in form, makes the provider ask which account to use.
const switchAccountParam = "switch_account"

var (
	//go:embed *.html
	files              embed.FS
	signInPage         = web.MustParse(files, "signin.html")
	joinPage           = web.MustParse(files, "join.html", "parts.html")
	changePasswordPage = web.MustParse(files, "change_password.html", "parts.html")
)

type service struct {
	store    store
	log      *slog.Logger
	provider *provider       // nil if people use passwords
	accounts *accountChecker // nil if people use passwords
}

// Mount adds the sign-in pages to a mux that attaches the session and rejects cross-site forms.
// With a provider, it also sets authStore.CheckAccount; key encrypts the provider's refresh tokens.
func Mount(pages *http.ServeMux, authStore *auth.Store, oidc config.OIDC, key secret.Key, log *slog.Logger) {
	s := &service{store: store{authStore}, log: log}
	handleFor := func(role identity.Role, pattern string, handler web.PageHandler) {
		pages.Handle(pattern, http.MaxBytesHandler(web.RequireRole(log, role, handler), maxFormBytes))
	}
	handle := func(pattern string, handler web.PageHandler) { handleFor(web.Anyone, pattern, handler) }
	handle("GET /signin", s.showSignIn)
	handle("POST /signout", s.signOut)
	handle("GET /join/{token}", s.showJoin)
	if oidc.Issuer == "" {
		handle("POST /signin", s.signInWithPassword)
		handle("POST /join/{token}", s.joinWithPassword)
		handleFor(identity.Member, "GET /account/password", s.showChangePassword)
		handleFor(identity.Member, "POST /account/password", s.changePassword)
		return
	}
	s.provider = &provider{OIDC: oidc, callback: authStore.URL + callbackPath}
	s.accounts = &accountChecker{store: s.store, provider: s.provider, key: key, log: log}
	authStore.CheckAccount = s.accounts.checkAccount
	handle("POST /signin", s.startLogin)
	handle("POST /join/{token}", s.startLogin)
	handle("GET "+callbackPath, s.handleCallback)
}

func (s *service) showSignIn(w http.ResponseWriter, r *http.Request, c identity.Caller) error {
	next := sanitizeNextPath(r.FormValue("next"))
	if c.ID != 0 && !r.Form.Has("reauthenticate") {
		return writeRedirect(w, next)
	}
	return s.renderSignIn(w, r, next, web.Page{})
}

func (s *service) renderSignIn(w http.ResponseWriter, r *http.Request, next string, page web.Page) error {
	hasAdmin, err := s.store.HasAdmin(r.Context())
	if err != nil {
		return err
	}
	caller, isSignedIn := identity.CallerFrom(r.Context())
	form := struct {
		Next, Email, Provider              string
		NoAdmin, IsSignedIn, SwitchAccount bool
	}{
		Next:          next,
		Email:         cmp.Or(r.PostFormValue("email"), caller.Email),
		Provider:      s.provider.name(),
		NoAdmin:       !hasAdmin,
		IsSignedIn:    isSignedIn,
		SwitchAccount: r.Form.Has(switchAccountParam),
	}
	page.Title = "Sign in"
	page.Narrow = true
	// Even a password form may lead to another site: next can be an OAuth request that redirects
	// to its client.
	page.AllowExternalRedirect = true
	page.Data = form
	return signInPage.Render(w, r, page)
}

func (s *service) signOut(w http.ResponseWriter, r *http.Request, c identity.Caller) error {
	if c.ID != 0 {
		cookie, err := s.store.EndSession(r, c)
		if err != nil {
			return err
		}
		http.SetCookie(w, cookie)
	}
	query := url.Values{}
	if next := sanitizeNextPath(r.FormValue("next")); next != "/" {
		query.Set("next", next)
	}
	if r.Form.Has(switchAccountParam) {
		query.Set(switchAccountParam, "true")
	}
	location := url.URL{Path: "/signin", RawQuery: query.Encode()}
	return writeRedirect(w, location.String())
}

// startSession signs p in and redirects to next.
func (s *service) startSession(w http.ResponseWriter, r *http.Request, p auth.Person, next string) error {
	cookie, err := s.store.StartBrowserSession(r, p)
	if err != nil {
		return err
	}
	if err := s.replaceSession(w, r, cookie); err != nil {
		return err
	}
	return writeRedirect(w, next)
}

// replaceSession sets the session cookie, and ends the session that it overwrites.
func (s *service) replaceSession(w http.ResponseWriter, r *http.Request, session *http.Cookie) error {
	if previous, ok := identity.CallerFrom(r.Context()); ok {
		if _, err := s.store.EndSession(r, previous); err != nil {
			return err
		}
	}
	http.SetCookie(w, session)
	return nil
}

// writeRedirect writes a 303 to location, unmodified. [http.Redirect] would clean the path after it was
// validated.
func writeRedirect(w http.ResponseWriter, location string) error {
	w.Header().Set("Location", location)
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(http.StatusSeeOther)
	return nil
}

// localPathPattern matches plain path segments and a printable query. Browsers read a backslash in
// a path as a slash, and drop tabs and line breaks.
var localPathPattern = regexp.MustCompile(`^(/[\w~%:@+=,-][\w~%:@+=,.-]*)*/?(\?[!-~]*)?$`)

// sanitizeNextPath returns next if it is a path on this server, and otherwise "/".
func sanitizeNextPath(next string) string {
	if !localPathPattern.MatchString(next) || next == "" || next[0] != '/' {
		return "/"
	}
	return next
}

// getUserMessage returns the message of err if it is a [usererr.Error].
func getUserMessage(err error) (message string, ok bool) {
	if e, ok := errors.AsType[*usererr.Error](err); ok {
		return e.Message, true
	}
	return "", false
}
