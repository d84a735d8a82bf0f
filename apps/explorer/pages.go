package explorer

import (
	"embed"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/limit"
	"github.com/porthole-mcp/porthole/internal/web"
)

//go:embed pages/*.html
var templates embed.FS

var (
	connectionsPage = web.MustParse(templates, "pages/connections.html", "pages/fields.html")
	connectionPage  = web.MustParse(templates, "pages/connection.html", "pages/fields.html")
	sitesPage       = web.MustParse(templates, "pages/sites.html")
	credentialsPage = web.MustParse(templates, "pages/credentials.html")
)

var notices = web.Notices{
	"added":     "The connection is added.",
	"saved":     "Saved. It applies from the next request.",
	"removed":   "The connection and its secrets are removed.",
	"withdrawn": "Withdrawn. The model's reads of that site wait for your Send again.",
	"forgotten": "Forgotten. Your history keeps only the placeholders.",
}

func addPages(s services) {
	downloadPermits := &limit.Semaphore{Name: "downloads", PerUser: 2, Global: 4, MaxQueued: 10,
		QueueTimeout: queueTimeout}
	user := userPages{s, downloadPermits}
	s.HandlePage("GET /explorer/{id}/body", app.Member, user.downloadBody)
	s.HandlePage("GET /sites", app.Member, user.showSites)
	s.HandlePage("POST /sites/withdraw", app.Member, user.withdrawSite)
	s.HandlePage("GET /credentials", app.Member, user.showCredentials)
	s.HandlePage("POST /credentials/forget", app.Member, user.forgetCredentials)
	s.AddMenuItem("Allowed sites", "/sites", app.Member)
	s.AddMenuItem("Credentials", "/credentials", app.Member)

	admin := connectionPages{s}
	s.HandlePage("GET /admin/connections", app.Admin, admin.showConnections)
	s.HandlePage("POST /admin/connections", app.Admin, admin.addConnection)
	s.HandlePage("GET /admin/connections/{name}", app.Admin, admin.showConnection)
	s.HandlePage("POST /admin/connections/{name}", app.Admin, admin.updateConnection)
	s.HandlePage("POST /admin/connections/{name}/remove", app.Admin, admin.removeConnection)
	s.AddMenuItem("Connections", "/admin/connections", app.Admin)
}
