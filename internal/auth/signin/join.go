package signin

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/usererr"
	"github.com/porthole-mcp/porthole/internal/web"
)

// A link is an invitation, a reset if its person has Joined, or the setup link if it has no person.
type link struct {
	auth.Person
	token string
}

func (l link) isSetup() bool { return l.ID == 0 }

var errInvalidLink = usererr.Errorf("This link has been used, has expired or was replaced. Sign in, " +
	"or ask an admin for a new one.")

// A credential is a password hash or an OpenID subject. Exactly one field is set.
type credential struct{ passwordHash, subject string }

// showJoin does not redeem the link, since mail scanners and chat previews open links.
func (s *service) showJoin(w http.ResponseWriter, r *http.Request, _ identity.Caller) error {
	l, err := s.store.findLink(r.Context(), r.PathValue("token"))
	if err != nil {
		return s.renderJoinError(w, r, l, err)
	}
	return s.renderJoin(w, r, l, web.Page{})
}

func (s *service) joinWithPassword(w http.ResponseWriter, r *http.Request, _ identity.Caller) error {
	l, err := s.store.findLink(r.Context(), r.PathValue("token"))
	if err == nil {
		err = s.setPassword(w, r, l)
	}
	return s.renderJoinError(w, r, l, err)
}

func (s *service) setPassword(w http.ResponseWriter, r *http.Request, l link) error {
	email, err := auth.NormalizeEmail(cmp.Or(l.Email, r.PostFormValue("email")))
	if err != nil {
		return err
	}
	hash, err := hashNewPassword(r, email)
	if err != nil {
		return err
	}
	p, err := s.store.redeemLink(r.Context(), l, email, credential{passwordHash: hash})
	if err != nil {
		return err
	}
	s.setKnownBrowserCookie(w, hash)
	return s.startSession(w, r, p, "/")
}

// hashNewPassword validates the form field "password", and returns its hash.
func hashNewPassword(r *http.Request, email string) (string, error) {
	password := r.PostFormValue("password")
	if err := checkNewPassword(password, email); err != nil {
		return "", err
	}
	return hashPassword(r.Context(), password)
}

// renderJoinError renders a user error above the form, or as a 404 page for errInvalidLink. It
// returns any other err, including nil, unchanged.
func (s *service) renderJoinError(w http.ResponseWriter, r *http.Request, l link, err error) error {
	message, ok := getUserMessage(err)
	switch {
	case !ok:
		return err
	case errors.Is(err, errInvalidLink):
		web.Fail(w, r, http.StatusNotFound, message)
		return nil
	}
	return s.renderJoin(w, r, l, web.Page{Status: http.StatusBadRequest, Error: message})
}

func (s *service) renderJoin(w http.ResponseWriter, r *http.Request, l link, page web.Page) error {
	switch {
	case l.isSetup():
		page.Title = "Create the first admin"
	case l.Joined:
		page.Title = "Reset your sign-in"
	default:
		page.Title = "Join your team"
	}
	page.Narrow = true
	page.AllowExternalRedirect = s.provider != nil
	page.Data = struct {
		Token, Email, Provider string
		Setup, Reset           bool
		MinPasswordLength      int
	}{l.token, cmp.Or(l.Email, r.PostFormValue("email")), s.provider.name(), l.isSetup(), l.Joined, minPasswordLength}
	return joinPage.Render(w, r, page)
}
