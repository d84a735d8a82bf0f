package signin

import (
	"net/http"

	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/web"
)

const wrongCurrentPasswordMessage = "That is not your present password."

func (s *service) showChangePassword(w http.ResponseWriter, r *http.Request, c identity.Caller) error {
	return renderChangePassword(w, r, c, web.Page{})
}

// changePassword verifies c's current password, stores the new one and revokes c's other access.
func (s *service) changePassword(w http.ResponseWriter, r *http.Request, c identity.Caller) error {
	p, oldHash, err := s.store.getPasswordHash(r.Context(), c.Email)
	if err != nil {
		return err
	}
	errorPage, err := s.verifyPassword(w, r, c.Email, oldHash, r.PostFormValue("present"), wrongCurrentPasswordMessage)
	if err != nil {
		return err
	}
	if errorPage != nil {
		return renderChangePassword(w, r, c, *errorPage)
	}
	hash, err := hashNewPassword(r, c.Email)
	if err == nil {
		err = s.store.replacePassword(r.Context(), p, oldHash, hash)
	}
	if message, ok := getUserMessage(err); ok {
		return renderChangePassword(w, r, c, web.Page{Status: http.StatusBadRequest, Error: message})
	}
	if err != nil {
		return err
	}
	s.setKnownBrowserCookie(w, hash)
	return s.startSession(w, r, p, "/account?done=password")
}

func renderChangePassword(w http.ResponseWriter, r *http.Request, c identity.Caller, page web.Page) error {
	page.Title = "Change your password"
	page.Narrow = true
	page.Data = struct {
		Email             string
		MinPasswordLength int
	}{c.Email, minPasswordLength}
	return changePasswordPage.Render(w, r, page)
}
