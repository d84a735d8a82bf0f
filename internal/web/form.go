package web

import (
	"errors"
	"net/http"

	"github.com/porthole-mcp/porthole/internal/usererr"
)

// Notices maps keys to the messages that a page shows after [RedirectWithNotice]. The URL holds only the key,
// so that a link cannot inject text into the page.
type Notices map[string]string

// RedirectWithNotice redirects from a successful form post to path, which shows the notice with that key.
// It always returns nil, so that a [PageHandler] can return its result.
func RedirectWithNotice(w http.ResponseWriter, r *http.Request, path, key string) error {
	http.Redirect(w, r, path+"?done="+key, http.StatusSeeOther)
	return nil
}

// Render renders t with the notice that the URL names. If formErr is a [usererr.Error], the page shows it with
// status 400. Any other formErr is returned, and nothing is rendered.
func (n Notices) Render(
	w http.ResponseWriter, r *http.Request, t Template, title string, data any, formErr error,
) error {
	page := Page{Title: title, Data: data, Notice: n[r.URL.Query().Get("done")]}
	if userErr, ok := errors.AsType[*usererr.Error](formErr); ok {
		page.Status = http.StatusBadRequest
		page.Error = userErr.Message
	} else if formErr != nil {
		return formErr
	}
	return t.Render(w, r, page)
}
