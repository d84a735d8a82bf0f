package oauth

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/porthole-mcp/porthole/internal/outbound"
)

var (
	grantTypes = []string{"authorization_code", "refresh_token"}

	// Claude uses its metadata document only if "none" is here, and may switch
	// to a confidential one if "private_key_jwt" is.
	authMethods = []string{"none", "client_secret_basic", "client_secret_post"}
)

// getResourceMetadata returns the protected resource metadata of /mcp (RFC 9728, section 3).
func (s *Server) getResourceMetadata(*http.Request) (any, error) {
	return oauthex.ProtectedResourceMetadata{
		Resource:               s.Auth.Resource(),
		ResourceName:           "Porthole",
		AuthorizationServers:   []string{s.Auth.URL},
		BearerMethodsSupported: []string{"header"},
	}, nil
}

// serverMetadata omits jwks_uri, which the SDK's type would encode as "", an invalid URL.
type serverMetadata struct {
	oauthex.AuthServerMeta
	JWKSURI string `json:"jwks_uri,omitempty"`
}

// getServerMetadata returns the authorization server metadata (RFC 8414, section 3).
func (s *Server) getServerMetadata(*http.Request) (any, error) {
	return serverMetadata{
		Issuer:                s.Auth.URL,
		AuthorizationEndpoint: s.Auth.URL + authorizePath,
		TokenEndpoint:         s.Auth.URL + tokenPath,
		RegistrationEndpoint:  s.Auth.URL + registerPath,
		RevocationEndpoint:    s.Auth.URL + revokePath,

		ScopesSupported:               []string{"offline_access"},
		ResponseTypesSupported:        []string{"code"},
		ResponseModesSupported:        []string{"query"},
		GrantTypesSupported:           grantTypes,
		CodeChallengeMethodsSupported: []string{"S256"},

		TokenEndpointAuthMethodsSupported:          authMethods,
		RevocationEndpointAuthMethodsSupported:     authMethods,
		ClientIDMetadataDocumentSupported:          true,
		AuthorizationResponseIssParameterSupported: true,
	}, nil
}

// checkResource returns an error if params request a token for another server (RFC 8707, section
// 2). Without a resource, the token is for this server.
func (s *Server) checkResource(params url.Values) *protocolError {
	for _, resource := range params["resource"] {
		if resource != "" && normalizeURL(resource) != normalizeURL(s.Auth.Resource()) {
			return newProtocolError("invalid_target", "This server issues tokens only for "+s.Auth.Resource()+".")
		}
	}
	return nil
}

// normalizeURL normalizes a URL's case, default port and trailing slash. It returns "" if resource
// does not parse.
func normalizeURL(resource string) string {
	u, err := url.Parse(resource)
	if err != nil {
		return ""
	}
	host, port := outbound.HostPort(u)
	u.Host = host + ":" + port
	u.Path = strings.TrimSuffix(u.Path, "/")
	return u.String()
}
