package oauth

import (
	"cmp"
	"crypto/subtle"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/porthole-mcp/porthole/internal/auth"
)

const (
	maxRedirects = 20

	// unusedClientLifetime is how long a client is kept if nobody consents to it.
	unusedClientLifetime = 7 * 24 * time.Hour

	// maxUnusedClients limits the rows that anonymous registrations can create. The oldest are
	// evicted.
	maxUnusedClients = 10_000
)

// A client is a registered OAuth client, or the stored copy of a client's metadata document.
type client struct {
	ID           string
	Name         string
	RedirectURIs []string
	SecretHash   []byte // nil for a public client
	IsStale      bool   // its metadata document is due to be fetched again
}

// clientMetadata is the body of a registration or a metadata document (RFC 7591, section 2).
type clientMetadata struct {
	ID            string   `json:"client_id"`
	Name          string   `json:"client_name"`
	RedirectURIs  []string `json:"redirect_uris"`
	GrantTypes    []string `json:"grant_types"`
	ResponseTypes []string `json:"response_types"`
	AuthMethod    string   `json:"token_endpoint_auth_method"`
}

// toClient returns the stored fields of m, or a protocolError if m is invalid.
func (m clientMetadata) toClient() (client, error) {
	if len(m.RedirectURIs) == 0 || len(m.RedirectURIs) > maxRedirects {
		return client{}, newProtocolError("invalid_redirect_uri",
			fmt.Sprintf("redirect_uris must list 1 to %d addresses.", maxRedirects))
	}
	for i, uri := range m.RedirectURIs {
		if _, ok := parseRedirect(uri); !ok {
			return client{}, newProtocolError("invalid_redirect_uri", fmt.Sprintf(
				"redirect_uris[%d] must be https, http on loopback or an app's own scheme, "+
					"in at most %d ASCII characters, with no fragment or user name.", i, maxURLLength))
		}
	}
	if len(m.GrantTypes) > 0 && !slices.Contains(m.GrantTypes, "authorization_code") ||
		len(m.ResponseTypes) > 0 && !slices.Contains(m.ResponseTypes, "code") {
		return client{}, newProtocolError("invalid_client_metadata",
			"This server offers only the authorization code flow.")
	}
	name := cmp.Or(auth.SanitizeName(m.Name), "Unnamed client")
	return client{ID: m.ID, Name: name, RedirectURIs: m.RedirectURIs}, nil
}

var errUnknownClient = newInvalidClientError("The client_id is missing or not registered here. " +
	"Remove the connector and add it again.")

func newInvalidClientError(description string) *protocolError {
	return &protocolError{Code: "invalid_client", Description: description, status: http.StatusUnauthorized}
}

// authenticateClient parses r's form, and returns the client that posted it (RFC 6749, section
// 2.3.1), or a protocolError.
func (s *Server) authenticateClient(r *http.Request) (client, error) {
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if mediaType != "application/x-www-form-urlencoded" || r.ParseForm() != nil {
		return client{}, newProtocolError("invalid_request",
			"The body must be application/x-www-form-urlencoded, and at most 64 KiB.")
	}
	if e := checkNoDuplicates(r.PostForm); e != nil {
		return client{}, e
	}
	id, secret := r.PostForm.Get("client_id"), r.PostForm.Get("client_secret")
	if user, password, ok := r.BasicAuth(); ok {
		user, _ = url.QueryUnescape(user)
		if secret != "" || id != "" && id != user {
			return client{}, newProtocolError("invalid_request",
				"Send the client's credentials in the header or in the body, not in both.")
		}
		id = user
		secret, _ = url.QueryUnescape(password)
	}
	c, err := s.store().getClient(r.Context(), id)
	if err != nil {
		return client{}, err
	}
	usesSecret := c.SecretHash != nil || secret != ""
	if usesSecret && subtle.ConstantTimeCompare(c.SecretHash, auth.Hash(secret)) != 1 {
		return client{}, newInvalidClientError("The client's secret is missing or wrong.")
	}
	return c, nil
}
