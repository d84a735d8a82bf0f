package admin

import (
	"net/http"
	"strconv"

	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/usererr"
	"github.com/porthole-mcp/porthole/internal/web"
)

// grantsByKind holds a person's grants for grants.html.
type grantsByKind struct{ Clients, Tokens, Browsers grantList }

type grantList struct {
	Grants  []auth.Grant
	Path    string // of the page that lists them
	Current int64  // the visitor's own session
}

func (s pages) listGrantsByKind(r *http.Request, person int64, path string) (grantsByKind, error) {
	grants, err := s.auth.ListGrants(r.Context(), person)
	if err != nil {
		return grantsByKind{}, err
	}
	current, err := s.auth.GetSessionGrantID(r)
	filterByKind := func(kind auth.Kind) grantList {
		list := grantList{Path: path, Current: current}
		for _, g := range grants {
			if g.Kind == kind {
				list.Grants = append(list.Grants, g)
			}
		}
		return list
	}
	return grantsByKind{filterByKind(auth.Connector), filterByKind(auth.Personal), filterByKind(auth.Browser)}, err
}

// revokeGrant revokes the grant in r's path, and redirects to path.
func (s pages) revokeGrant(
	w http.ResponseWriter, r *http.Request, c identity.Caller, person int64, path string,
) error {
	grant, err := strconv.ParseInt(r.PathValue("grant"), 10, 64)
	if err != nil {
		return usererr.NotFound("connection or token", r.PathValue("grant"))
	}
	if err := s.auth.Revoke(r.Context(), c, person, grant); err != nil {
		return err
	}
	return web.RedirectWithNotice(w, r, path, "revoked")
}
