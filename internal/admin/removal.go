package admin

import (
	"context"
	"net/http"

	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/textutil"
	"github.com/porthole-mcp/porthole/internal/web"
)

var removePage = web.MustParse(templates, "remove.html")

func (s pages) confirmRemoval(w http.ResponseWriter, r *http.Request, _ identity.Caller, p auth.Person) error {
	withdrawals, err := s.listWithdrawals(r.Context(), p.ID)
	if err != nil {
		return err
	}
	data := struct {
		auth.Person
		Withdrawals []string
	}{p, withdrawals}
	return removePage.Render(w, r, web.Page{Title: "Remove " + p.Email + "?", Narrow: true, Data: data})
}

// listWithdrawals returns one phrase for each kind of item that removing the person would withdraw.
func (s pages) listWithdrawals(ctx context.Context, person int64) ([]string, error) {
	grants, err := s.auth.ListGrants(ctx, person)
	if err != nil {
		return nil, err
	}
	linkCount, err := s.auth.CountLinks(ctx, person)
	if err != nil {
		return nil, err
	}
	gateWithdrawals, err := s.PreviewRemoval(ctx, person)
	if err != nil {
		return nil, err
	}

	grantCounts := map[auth.Kind]int{}
	for _, grant := range grants {
		grantCounts[grant.Kind]++
	}
	var withdrawals []string
	appendCount := func(count int, noun string) {
		if count > 0 {
			withdrawals = append(withdrawals, textutil.Pluralize(count, noun))
		}
	}
	appendCount(grantCounts[auth.Connector], "connected client")
	appendCount(grantCounts[auth.Personal], "personal token")
	appendCount(grantCounts[auth.Browser], "browser session")
	appendCount(linkCount, "unused invitation or reset link")
	return append(withdrawals, gateWithdrawals...), nil
}

func (s pages) removePerson(w http.ResponseWriter, r *http.Request, c identity.Caller, p auth.Person) error {
	if err := s.auth.RemovePerson(r.Context(), c, p); err != nil {
		return s.renderPerson(w, r, p, "", err)
	}
	s.settleMembershipChanges(r.Context())
	return web.RedirectWithNotice(w, r, "/admin/people", "removed")
}
