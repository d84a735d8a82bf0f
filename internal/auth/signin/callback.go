package signin

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"golang.org/x/oauth2"

	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/textutil"
	"github.com/porthole-mcp/porthole/internal/usererr"
	"github.com/porthole-mcp/porthole/internal/web"
)

const callbackPath = "/signin/callback"

// failedCallbackLimit limits the provider requests and log lines that an anonymous
// client can cause.
var failedCallbackLimit = auth.Limit{Name: "returns from the provider", Count: 60, Period: time.Minute}

// startLogin handles the button of the sign-in page or of a link's page.
func (s *service) startLogin(w http.ResponseWriter, r *http.Request, _ identity.Caller) error {
	login := loginState{linkToken: r.PathValue("token"), next: sanitizeNextPath(r.FormValue("next"))}
	if len(login.next) > maxNextLength {
		return usererr.Errorf(
			"The address to return to is over %d characters long. Sign in on the start page, then open it again.",
			maxNextLength)
	}
	if login.linkToken != "" {
		l, err := s.store.findLink(r.Context(), login.linkToken)
		if err != nil {
			return s.renderJoinError(w, r, l, err)
		}
	}
	return s.redirectToProvider(w, r, login)
}

// redirectToProvider gives login a new verifier, stores it in a cookie and
// redirects to the authorization endpoint.
func (s *service) redirectToProvider(w http.ResponseWriter, r *http.Request, login loginState) error {
	login.verifier = oauth2.GenerateVerifier()
	location, err := s.provider.buildAuthURL(r.Context(), login, r.Form.Has(switchAccountParam))
	if err != nil {
		return s.renderProviderError(w, r, login, err)
	}
	http.SetCookie(w, login.newCookie(s.store.Store, loginTimeout))
	return writeRedirect(w, location)
}

// handleCallback completes a login at the redirect URI.
func (s *service) handleCallback(w http.ResponseWriter, r *http.Request, _ identity.Caller) error {
	ctx := r.Context()
	login, ok := readLoginState(s.store.Store, r)
	if !ok {
		const message = "This sign-in took too long, or began in another browser. Try again."
		return s.renderLoginError(w, r, loginState{next: "/"}, http.StatusBadRequest, message)
	}
	http.SetCookie(w, loginState{verifier: login.verifier}.newCookie(s.store.Store, 0))
	network := auth.GetNetworkKey(web.VisitorOf(r).Addr)
	wait, err := s.store.RecordAttempt(ctx, failedCallbackLimit, network)
	if err != nil {
		return err
	}
	if wait > 0 {
		const message = "Too many sign-ins from this address have failed. Try again in a minute."
		return s.renderLoginError(w, r, login, http.StatusTooManyRequests, message)
	}

	var account providerAccount
	errorCode := auth.SanitizeName(r.FormValue("error"))
	if errorCode == "" {
		account, err = s.provider.exchangeCode(ctx, login, r.FormValue("code"))
	}
	switch {
	case !login.omitOfflineAccess && slices.Contains(scopeErrorCodes, cmp.Or(errorCode, getErrorCode(err))):
		s.log.Warn("the OpenID provider denies this client offline_access, so the account cannot be rechecked")
		login.omitOfflineAccess = true
		return s.redirectToProvider(w, r, login)
	case errorCode != "":
		description := textutil.Truncate(r.FormValue("error_description"), 500)
		s.log.Info("the OpenID provider refused a sign-in", "error", errorCode, "description", description)
		message := s.provider.name() + " did not sign you in (" + errorCode + ")."
		return s.renderLoginError(w, r, login, http.StatusForbidden, message)
	case err != nil:
		return s.renderProviderError(w, r, login, err)
	}
	if err := s.store.RefundAttempt(ctx, failedCallbackLimit, network); err != nil {
		return err
	}
	return s.completeLogin(w, r, login, account)
}

// completeLogin starts a session for the person that account resolves to.
func (s *service) completeLogin(
	w http.ResponseWriter, r *http.Request, login loginState, account providerAccount,
) error {
	p, err := s.resolvePerson(r.Context(), account, login.linkToken)
	if message, ok := getUserMessage(err); ok {
		return s.renderLoginError(w, r, login, http.StatusForbidden, message)
	}
	if err != nil {
		return err
	}
	if err := s.accounts.saveRefreshToken(r.Context(), p.ID, account); err != nil {
		return err
	}
	return s.startSession(w, r, p, login.next)
}

func (s *service) renderProviderError(w http.ResponseWriter, r *http.Request, login loginState, err error) error {
	s.log.Warn("sign-in through the OpenID provider failed", "issuer", s.provider.Issuer, "error", err)
	message := "Signing in through " + s.provider.name() +
		" failed. Try again; if it goes on, the server's log has the cause."
	// Not 502, whose page some proxies replace with their own.
	return s.renderLoginError(w, r, login, http.StatusServiceUnavailable, message)
}

// renderLoginError shows the page on which login began, so that its button retries.
func (s *service) renderLoginError(
	w http.ResponseWriter, r *http.Request, login loginState, status int, message string,
) error {
	page := web.Page{Status: status, Error: message}
	if login.linkToken != "" {
		l, err := s.store.findLink(r.Context(), login.linkToken)
		if err == nil {
			return s.renderJoin(w, r, l, page)
		}
	}
	return s.renderSignIn(w, r, login.next, page)
}
