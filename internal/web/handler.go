package web

import (
	"errors"
	"log/slog"
	"net/http"
	"net/url"

	"github.com/porthole-mcp/porthole/internal/errmap"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/limit"
	"github.com/porthole-mcp/porthole/internal/textutil"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// A PageHandler responds to a browser, usually with a [Template]. If it returns an error, it must not have
// written a response: [WriteError] does that.
type PageHandler func(w http.ResponseWriter, r *http.Request, c identity.Caller) error

// Anyone is the role of a page that needs no sign-in. An anonymous visitor's Caller is zero.
const Anyone identity.Role = ""

// RequireRole serves handler to users who have role. Other users get a 403, and anonymous visitors are redirected
// to sign in. The server has already rejected cross-site form posts.
func RequireRole(log *slog.Logger, role identity.Role, handler PageHandler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c, signedIn := identity.CallerFrom(r.Context())
		if !c.Role.Includes(role) {
			denyAccess(w, r, role, signedIn)
			return
		}
		// Without this check, the handler would read a truncated form as an empty one.
		err := r.ParseForm()
		if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
			message := "The form is over the limit of " + textutil.FormatInt(int(tooLarge.Limit>>10)) + " KiB."
			Fail(w, r, http.StatusRequestEntityTooLarge, message)
			return
		}
		if err := handler(w, r, c); err != nil {
			WriteError(log, w, r, err)
		}
	})
}

func denyAccess(w http.ResponseWriter, r *http.Request, role identity.Role, signedIn bool) {
	switch {
	case signedIn:
		Fail(w, r, http.StatusForbidden, "This page needs the role "+string(role)+". An admin can give it to you.")
	case r.Method == http.MethodGet || r.Method == http.MethodHead:
		http.Redirect(w, r, "/signin?next="+url.QueryEscape(r.URL.RequestURI()), http.StatusSeeOther)
	default:
		http.Redirect(w, r, "/signin", http.StatusSeeOther)
	}
}

// WriteError writes the error page for err. It shows the message of a [usererr.Error], and logs any other error.
func WriteError(log *slog.Logger, w http.ResponseWriter, r *http.Request, err error) {
	userErr := errmap.ToUserError(r.Context(), log.With("page", r.Pattern), "The page", err)
	Fail(w, r, setErrorHeaders(w, userErr), userErr.Message)
}

// setErrorHeaders sets Retry-After if err is temporary, and returns the HTTP status for err.
func setErrorHeaders(w http.ResponseWriter, err *usererr.Error) (status int) {
	switch err.Code {
	case usererr.CodeNotFound:
		return http.StatusNotFound
	case errmap.CodeInternal:
		return http.StatusInternalServerError
	case errmap.CodeUnavailable, limit.CodeBusy:
		w.Header().Set("Retry-After", limit.RetryAfter)
		return http.StatusServiceUnavailable
	case limit.CodeUserLimit:
		w.Header().Set("Retry-After", limit.RetryAfter)
		return http.StatusTooManyRequests
	default:
		return http.StatusBadRequest
	}
}
