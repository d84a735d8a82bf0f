package oauth

import (
	"cmp"
	"embed"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/usererr"
	"github.com/porthole-mcp/porthole/internal/web"
)

const codeLifetime = 5 * time.Minute

var (
	//go:embed consent.html
	files       embed.FS
	consentPage = web.MustParse(files, "consent.html")

	s256ChallengePattern = regexp.MustCompile(`^[A-Za-z0-9_-]{43}$`)
)

// An authorizationRequest has a verified client and redirect URI. It is the data of consent.html.
type authorizationRequest struct {
	Person        identity.Caller
	Client        client
	Publisher     string // the host of the client's document, if it has one
	RedirectURI   string
	Destination   string
	IsWebRedirect bool           // the redirect leads to a site, not to an app on the person's device
	Error         *protocolError // why the request cannot be granted
	URI           string         // of this request, to resume it after a sign-in

	params url.Values
}

// handleAuthorize is the authorization endpoint (RFC 6749, section 4.1.1). GET shows the consent
// page, which posts the decision to the same URL.
//
// Anyone can register any redirect URI, so it redirects only after a POST, even with an error
// (RFC 9700, section 4.11.2).
func (s *Server) handleAuthorize(w http.ResponseWriter, r *http.Request, person identity.Caller) error {
	// A POST too: the session may have ended while the page was open.
	if !person.Role.Includes(identity.Member) {
		http.Redirect(w, r, "/signin?next="+url.QueryEscape(r.URL.RequestURI()), http.StatusSeeOther)
		return nil
	}
	req, err := s.parseAuthorizationRequest(r, person)
	if e, ok := errors.AsType[*protocolError](err); ok {
		return usererr.Errorf("%s", e.Description)
	}
	if err != nil {
		return err
	}
	isDecision := r.Method == http.MethodPost
	switch {
	case req.Error != nil && isDecision:
		return s.redirectToClient(w, r, req)
	case req.Error != nil:
		return renderConsent(w, r, req, web.Page{Status: http.StatusBadRequest, Error: req.Error.Description})
	case isDecision && r.PostFormValue("decision") != "allow":
		req.Error = newProtocolError("access_denied", "The person did not allow the connection.")
		return s.redirectToClient(w, r, req)
	}

	isRecent, err := s.Auth.HasRecentSignIn(r)
	switch {
	case err != nil:
		return err
	case !isRecent:
		http.Redirect(w, r, auth.ReauthenticationURL(req.URI), http.StatusSeeOther)
		return nil
	case !isDecision:
		return renderConsent(w, r, req, web.Page{})
	case r.PostForm.Has("person") && r.PostForm.Get("person") != strconv.FormatInt(person.ID, 10):
		message := "This browser is now signed in as " + person.Email + ". Check the account, and answer again."
		return renderConsent(w, r, req, web.Page{Status: http.StatusConflict, Error: message})
	}
	return s.redirectToClient(w, r, req)
}

func renderConsent(w http.ResponseWriter, r *http.Request, req authorizationRequest, page web.Page) error {
	page.Title = "Connect " + req.Client.Name + "?"
	if req.Error != nil {
		page.Title = "Cannot connect " + req.Client.Name
	}
	page.Narrow = true
	page.AllowExternalRedirect = true
	page.Data = req
	return consentPage.Render(w, r, page)
}

// redirectToClient sends the authorization response: req.Error if set, or else a new code.
func (s *Server) redirectToClient(w http.ResponseWriter, r *http.Request, req authorizationRequest) error {
	response := url.Values{"iss": {s.Auth.URL}} // RFC 9207
	if req.params.Has("state") {
		response.Set("state", req.params.Get("state"))
	}
	if req.Error != nil {
		response.Set("error", req.Error.Code)
		response.Set("error_description", req.Error.Description)
	} else {
		code, err := s.store().createCode(r.Context(), req)
		if err != nil {
			return err
		}
		response.Set("code", code)
	}
	separator := "?"
	if strings.Contains(req.RedirectURI, "?") {
		separator = "&"
	}
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Location", req.RedirectURI+separator+response.Encode())
	w.WriteHeader(http.StatusSeeOther) // a 307 would post the form again, to the client
	return nil
}

// parseAuthorizationRequest returns an error if the client or redirect URI is invalid. Other
// problems, which may be sent to the redirect URI, are in the result's Error.
func (s *Server) parseAuthorizationRequest(r *http.Request, person identity.Caller) (authorizationRequest, error) {
	params := r.URL.Query()
	if len(params["client_id"]) > 1 || len(params["redirect_uri"]) > 1 {
		return authorizationRequest{}, checkNoDuplicates(params)
	}
	c, err := s.resolveClient(r.Context(), person, params.Get("client_id"))
	if err != nil {
		return authorizationRequest{}, err
	}
	uri := params.Get("redirect_uri")
	if uri == "" && len(c.RedirectURIs) == 1 {
		uri = c.RedirectURIs[0]
	}
	redirect, ok := c.matchRedirect(uri)
	if !ok {
		return authorizationRequest{}, usererr.Errorf(
			"The client has not registered the redirect_uri %.200q, so you were not sent there.", uri)
	}
	req := authorizationRequest{
		Person:        person,
		Client:        c,
		RedirectURI:   uri,
		Destination:   describeDestination(redirect),
		IsWebRedirect: isWebURL(redirect),
		Error:         s.checkParams(params),
		URI:           r.URL.RequestURI(),
		params:        params,
	}
	if document, ok := parseDocumentURL(c.ID); ok {
		req.Publisher = describeDestination(document)
	}
	return req, nil
}

// checkParams returns the first error in an authorization request's params, or nil. It ignores
// scope: a token has its person's permissions, and hosts request arbitrary scopes.
func (s *Server) checkParams(params url.Values) *protocolError {
	if e := checkNoDuplicates(params); e != nil {
		return e
	}
	if e := checkRequired(params, "response_type"); e != nil {
		return e
	}
	if params.Get("response_type") != "code" {
		return newProtocolError("unsupported_response_type", "The response_type must be code.")
	}
	if params.Get("code_challenge_method") != "S256" ||
		!s256ChallengePattern.MatchString(params.Get("code_challenge")) {
		return newProtocolError("invalid_request",
			"The client must use PKCE: code_challenge_method S256, and a code_challenge of 43 base64url characters.")
	}
	return s.checkResource(params)
}

// getGrantName returns "Name (host)". The client cannot choose the host freely, so a connector
// cannot impersonate the web page or a personal token in the audit log.
func (req authorizationRequest) getGrantName() string {
	return req.Client.Name + " (" + cmp.Or(req.Publisher, req.Destination) + ")"
}
