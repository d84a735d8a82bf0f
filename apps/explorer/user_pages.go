package explorer

import (
	"mime"
	"net/http"
	"strconv"

	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/limit"
	"github.com/porthole-mcp/porthole/internal/web"
)

// userPages are the pages on which users manage their own data.
type userPages struct {
	services
	downloadPermits *limit.Semaphore
}

func (s userPages) showSites(w http.ResponseWriter, r *http.Request, caller app.Caller) error {
	sites, err := s.connections.ListSites(r.Context(), caller)
	if err != nil {
		return err
	}
	return notices.Render(w, r, sitesPage, "Allowed sites", sites, nil)
}

func (s userPages) withdrawSite(w http.ResponseWriter, r *http.Request, caller app.Caller) error {
	err := s.connections.WithdrawSite(r.Context(), caller, httpmsg.ReplaceControls(r.PostFormValue("origin")))
	if err != nil {
		return err
	}
	return web.RedirectWithNotice(w, r, "/sites", "withdrawn")
}

func (s userPages) showCredentials(w http.ResponseWriter, r *http.Request, caller app.Caller) error {
	origins, err := s.exchanges.ListCredentials(r.Context(), caller)
	if err != nil {
		return err
	}
	return notices.Render(w, r, credentialsPage, "Credentials", origins, nil)
}

func (s userPages) forgetCredentials(w http.ResponseWriter, r *http.Request, caller app.Caller) error {
	origin := httpmsg.ReplaceControls(r.PostFormValue("origin"))
	placeholder := httpmsg.ReplaceControls(r.PostFormValue("placeholder"))
	err := s.exchanges.ForgetCredentials(r.Context(), caller, origin, placeholder)
	if err != nil {
		return err
	}
	return web.RedirectWithNotice(w, r, "/credentials", "forgotten")
}

// downloadBody serves an original response body. It is untrusted content on Porthole's origin, so the headers keep
// a browser from running it.
func (s userPages) downloadBody(w http.ResponseWriter, r *http.Request, caller app.Caller) error {
	x, err := s.exchanges.AwaitResponse(r.Context(), caller, r.PathValue("id"))
	if err != nil {
		return err
	}
	// the body stays in memory until it has been read
	release, err := s.downloadPermits.Acquire(r.Context(), caller.ID)
	if err != nil {
		return err
	}
	defer release()
	body, err := s.documents.LoadOriginalBody(r.Context(), caller, x)
	if err != nil {
		return err
	}
	header := w.Header()
	header.Set("Content-Type", "application/octet-stream")
	parameters := map[string]string{"filename": x.GetResponse().GetFilename(x.ID)}
	header.Set("Content-Disposition", mime.FormatMediaType("attachment", parameters))
	header.Set("Content-Security-Policy", "sandbox allow-downloads; default-src 'none'")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
	header.Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = w.Write(body) // Content-Length lets the browser detect truncation
	return nil
}
