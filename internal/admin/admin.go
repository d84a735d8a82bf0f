// Package admin serves the account page, and the admin pages for people and the audit log.
package admin

import (
	"embed"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/web"
)

//go:embed *.html
var templates embed.FS

type pages struct {
	*app.Runtime
	auth      *auth.Store
	passwords bool // false if sign-in uses an OpenID provider
}

// Mount adds the pages to runtime.Mux, and returns their links for the top
// bar. Local mode has only the audit log.
func Mount(runtime *app.Runtime, store *auth.Store, passwords bool) []web.MenuItem {
	s := pages{Runtime: runtime, auth: store, passwords: passwords}
	handle := func(pattern string, role identity.Role, handler web.PageHandler) {
		s.Mux.Handle(pattern, web.RequireRole(s.Log, role, handler))
	}
	handle("GET /admin/audit", identity.Admin, s.showAudit)
	handle("GET /admin/audit.csv", identity.Admin, s.exportAudit)
	auditLink := web.MenuItem{Title: "Audit log", Href: "/admin/audit", Role: identity.Admin}
	if !s.Team {
		return []web.MenuItem{auditLink}
	}

	handle("GET /account", identity.Member, s.showAccount)
	handle("POST /account/tokens", identity.Member, s.createToken)
	handle("POST /account/grants/{grant}/revoke", identity.Member, s.revokeOwnGrant)

	handle("GET /admin/people", identity.Admin, s.showPeople)
	handle("POST /admin/people", identity.Admin, s.invitePerson)
	handle("GET /admin/people/{person}", identity.Admin, s.withPerson(s.showPerson))
	handle("POST /admin/people/{person}/role", identity.Admin, s.withPerson(s.setRole))
	handle("POST /admin/people/{person}/link", identity.Admin, s.withPerson(s.createResetLink))
	handle("GET /admin/people/{person}/remove", identity.Admin, s.withPerson(s.confirmRemoval))
	handle("POST /admin/people/{person}/remove", identity.Admin, s.withPerson(s.removePerson))
	handle("POST /admin/people/{person}/grants/{grant}/revoke", identity.Admin, s.withPerson(s.revokePersonGrant))
	return []web.MenuItem{
		{Title: "People", Href: "/admin/people", Role: identity.Admin},
		auditLink,
		{Title: "Account", Href: "/account", Role: identity.Member},
	}
}

var notices = web.Notices{
	"revoked":  "Revoked. It no longer works.",
	"password": "Your password is changed.",
	"role":     "The role is changed.",
	"removed":  "The person is removed.",
}
