package app

import "github.com/porthole-mcp/porthole/internal/web"

// A PageHandler responds to a browser, usually with a [web.Template]. If it returns an error instead, the visitor
// gets an error page. As for a tool, only the message of an [Error] is shown.
type PageHandler = web.PageHandler

// HandlePage serves a page or a download at an http.ServeMux pattern, to users who have role.
func (h *Host) HandlePage(pattern string, role Role, handler PageHandler) {
	h.runtime.Mux.Handle(pattern, web.RequireRole(h.Log, role, handler))
}

// AddMenuItem adds a link to the top bar, for users who have role.
func (h *Host) AddMenuItem(title, href string, role Role) {
	h.runtime.menu = append(h.runtime.menu, web.MenuItem{Title: title, Href: href, Role: role})
}
