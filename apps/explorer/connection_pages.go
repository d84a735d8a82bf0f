package explorer

import (
	"net/http"

	"github.com/porthole-mcp/porthole/apps/explorer/connection"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/web"
)

// connectionPages are the admin's pages.
type connectionPages struct{ services }

func (s connectionPages) showConnections(w http.ResponseWriter, r *http.Request, _ app.Caller) error {
	return s.renderConnections(w, r, connectionForm{Writes: connection.Confirm, Users: connection.Everyone}, nil)
}

func (s connectionPages) renderConnections(
	w http.ResponseWriter, r *http.Request, form connectionForm, formErr error,
) error {
	all, err := s.connections.List(r.Context())
	if err != nil {
		return err
	}
	var listings []connection.Listing
	for _, c := range all {
		listings = append(listings, c.ToListing())
	}
	return notices.Render(w, r, connectionsPage, "Connections", map[string]any{"All": listings, "Form": form}, formErr)
}

func (s connectionPages) addConnection(w http.ResponseWriter, r *http.Request, caller app.Caller) error {
	form, edit, err := parseConnectionForm(r)
	if err == nil {
		_, err = s.connections.Add(r.Context(), caller, form.Name, form.BaseURL, edit)
	}
	if err != nil {
		return s.renderConnections(w, r, form, err)
	}
	return web.RedirectWithNotice(w, r, "/admin/connections", "added")
}

func (s connectionPages) showConnection(w http.ResponseWriter, r *http.Request, _ app.Caller) error {
	c, err := s.connections.Get(r.Context(), r.PathValue("name"))
	if err != nil {
		return err
	}
	return notices.Render(w, r, connectionPage, c.Name, connectionForm{Listing: c.ToListing()}, nil)
}

func (s connectionPages) updateConnection(w http.ResponseWriter, r *http.Request, caller app.Caller) error {
	c, err := s.connections.Get(r.Context(), r.PathValue("name"))
	if err != nil {
		return err
	}
	form, edit, err := parseConnectionForm(r)
	if err == nil {
		_, err = s.connections.Update(r.Context(), caller, c.Name, edit)
	}
	if err != nil {
		form.Name, form.BaseURL, form.Secrets = c.Name, c.BaseURL, c.SecretNames
		return notices.Render(w, r, connectionPage, c.Name, form, err)
	}
	return web.RedirectWithNotice(w, r, "/admin/connections/"+c.Name, "saved")
}

func (s connectionPages) removeConnection(w http.ResponseWriter, r *http.Request, caller app.Caller) error {
	err := s.connections.Remove(r.Context(), caller, r.PathValue("name"))
	if err != nil {
		return err
	}
	return web.RedirectWithNotice(w, r, "/admin/connections", "removed")
}
