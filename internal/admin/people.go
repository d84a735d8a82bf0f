package admin

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/usererr"
	"github.com/porthole-mcp/porthole/internal/web"
)

var (
	peoplePage = web.MustParse(templates, "people.html", "parts.html")
	personPage = web.MustParse(templates, "person.html", "parts.html", "grants.html")
)

// An invitation is a sign-in link and its recipient. It is shown once, since only its hash is
// stored.
type invitation struct {
	Email string
	Role  identity.Role
	Link  string
}

func (invitation) Days() float64 { return auth.LinkLifetime.Hours() / 24 }

func (s pages) showPeople(w http.ResponseWriter, r *http.Request, c identity.Caller) error {
	flash := s.consumeFlash(w, r, c)
	return s.renderPeople(w, r, invitation{Email: flash.Get("email"), Link: flash.Get("link")}, nil)
}

func (s pages) invitePerson(w http.ResponseWriter, r *http.Request, c identity.Caller) error {
	invite := invitation{Email: r.PostFormValue("email"), Role: identity.Role(r.PostFormValue("role"))}
	link, err := s.auth.Invite(r.Context(), c, invite.Email, invite.Role)
	if err != nil {
		return s.renderPeople(w, r, invite, err)
	}
	return s.redirectWithFlash(w, r, c, "/admin/people",
		url.Values{"email": {strings.TrimSpace(invite.Email)}, "link": {link}})
}

func (s pages) renderPeople(w http.ResponseWriter, r *http.Request, invite invitation, formErr error) error {
	team, err := s.auth.ListPeople(r.Context())
	if err != nil {
		return err
	}
	data := struct {
		People        []auth.Person
		Created, Form invitation
	}{People: team}
	if formErr == nil {
		data.Created = invite
	} else {
		data.Form = invite
	}
	return notices.Render(w, r, peoplePage, "People", data, formErr)
}

// withPerson adapts a handler that takes the person in the URL path. It returns a NotFound error
// unless that person is on the team.
func (s pages) withPerson(
	handler func(http.ResponseWriter, *http.Request, identity.Caller, auth.Person) error,
) web.PageHandler {
	return func(w http.ResponseWriter, r *http.Request, c identity.Caller) error {
		team, err := s.auth.ListPeople(r.Context())
		if err != nil {
			return err
		}
		for _, p := range team {
			if getPersonPath(p) == "/admin/people/"+r.PathValue("person") {
				return handler(w, r, c, p)
			}
		}
		return usererr.NotFound("person", r.PathValue("person"))
	}
}

func getPersonPath(p auth.Person) string { return "/admin/people/" + strconv.FormatInt(p.ID, 10) }

func (s pages) showPerson(w http.ResponseWriter, r *http.Request, c identity.Caller, p auth.Person) error {
	return s.renderPerson(w, r, p, s.consumeFlash(w, r, c).Get("link"), nil)
}

func (s pages) setRole(w http.ResponseWriter, r *http.Request, c identity.Caller, p auth.Person) error {
	role := identity.Role(r.PostFormValue("role"))
	if err := s.auth.SetRole(r.Context(), c, p, role); err != nil {
		return s.renderPerson(w, r, p, "", err)
	}
	s.settleMembershipChanges(r.Context())
	if p.ID == c.ID && role != identity.Admin { // the caller has lost access to this page
		return web.RedirectWithNotice(w, r, "/account", "role")
	}
	return web.RedirectWithNotice(w, r, getPersonPath(p), "role")
}

// settleMembershipChanges notifies the gate of a removal or a role change. That
// has already committed, so an error is logged and does not fail the request.
func (s pages) settleMembershipChanges(ctx context.Context) {
	if err := s.SettleMembershipChanges(ctx); err != nil {
		s.Log.Error("cannot settle pending actions after a membership change", "error", err)
	}
}

func (s pages) createResetLink(w http.ResponseWriter, r *http.Request, c identity.Caller, p auth.Person) error {
	link, err := s.auth.CreateResetLink(r.Context(), c, p)
	if err != nil {
		return s.renderPerson(w, r, p, "", err)
	}
	return s.redirectWithFlash(w, r, c, getPersonPath(p), url.Values{"link": {link}})
}

func (s pages) revokePersonGrant(w http.ResponseWriter, r *http.Request, c identity.Caller, p auth.Person) error {
	return s.revokeGrant(w, r, c, p.ID, getPersonPath(p))
}

func (s pages) renderPerson(w http.ResponseWriter, r *http.Request, p auth.Person, link string, formErr error) error {
	grants, err := s.listGrantsByKind(r, p.ID, getPersonPath(p))
	if err != nil {
		return err
	}
	return notices.Render(w, r, personPage, p.Email, struct {
		auth.Person
		Access  grantsByKind
		Created invitation
	}{p, grants, invitation{Email: p.Email, Link: link}}, formErr)
}
