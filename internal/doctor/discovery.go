package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/porthole-mcp/porthole/internal/config"
	"github.com/porthole-mcp/porthole/internal/diagnostic"
)

const resourceMetadataPath = "/.well-known/oauth-protected-resource/mcp"

// fetchJSON decodes the body of a GET of url into target. Any status but 200 is an error.
func fetchJSON(ctx context.Context, url string, target any) error {
	resp, body, err := fetch(ctx, http.MethodGet, url)
	switch {
	case err != nil:
		return err
	case resp.StatusCode != http.StatusOK:
		return fmt.Errorf("%s answers %s", url, resp.Status)
	case json.Unmarshal(body, target) != nil:
		return fmt.Errorf("%s is not a metadata document", url)
	}
	return nil
}

// checkDiscovery checks that both OAuth metadata documents name publicURL.
func checkDiscovery(ctx context.Context, publicURL string) diagnostic.Finding {
	const subject = "discovery"
	var resource oauthex.ProtectedResourceMetadata
	var issuer oauthex.AuthServerMeta
	err := fetchJSON(ctx, publicURL+resourceMetadataPath, &resource)
	if err == nil {
		err = fetchJSON(ctx, publicURL+"/.well-known/oauth-authorization-server", &issuer)
	}
	switch {
	case err != nil:
		return diagnostic.Fail.NewFinding(subject,
			"%v: have the proxy pass on /.well-known/ and the Host header, and run the server with this PORTHOLE_URL",
			err)
	case resource.Resource != publicURL+"/mcp" || !slices.Contains(resource.AuthorizationServers, publicURL) ||
		issuer.Issuer != publicURL:
		return diagnostic.Fail.NewFinding(subject,
			"the server calls itself %q, not %s/mcp: restart it with this PORTHOLE_URL", resource.Resource, publicURL)
	}
	return diagnostic.Pass.NewFinding(subject, "both OAuth documents name %s", publicURL)
}

// checkChallenge checks the 401 response that starts a host's sign-in.
func checkChallenge(ctx context.Context, publicURL string) diagnostic.Finding {
	const subject = "401 challenge"
	resp, _, err := fetch(ctx, http.MethodPost, publicURL+"/mcp")
	switch {
	case err != nil:
		return diagnostic.Fail.NewFinding(subject, "%v: have the proxy pass on POST /mcp", err)
	case resp.StatusCode != http.StatusUnauthorized:
		return diagnostic.Fail.NewFinding(subject,
			"a call without a token got %s, not 401: run the server with this PORTHOLE_URL, "+
				"and have the proxy pass on POST /mcp unchanged", resp.Status)
	case !strings.Contains(resp.Header.Get("WWW-Authenticate"), publicURL+resourceMetadataPath):
		return diagnostic.Fail.NewFinding(subject,
			"the 401 does not point at %s: have the proxy pass on WWW-Authenticate, "+
				"and run the server with this PORTHOLE_URL", publicURL+resourceMetadataPath)
	}
	return diagnostic.Pass.NewFinding(subject, "a call without a token is sent to sign in")
}

// checkProvider checks the OpenID provider's metadata and the client credentials.
func checkProvider(ctx context.Context, cfg config.Config) diagnostic.Finding {
	const subject = "OpenID provider"
	oidc := cfg.OIDC
	if oidc.Issuer == "" {
		return diagnostic.Pass.NewFinding(subject, "none, so people sign in with a password")
	}
	var metadata oauthex.AuthServerMeta
	metadataURL := strings.TrimSuffix(oidc.Issuer, "/") + "/.well-known/openid-configuration"
	if err := fetchJSON(ctx, metadataURL, &metadata); err != nil {
		return diagnostic.Fail.NewFinding(subject, "%v: correct PORTHOLE_OIDC_ISSUER", err)
	}
	if metadata.Issuer != oidc.Issuer {
		return diagnostic.Fail.NewFinding(subject,
			"it calls itself %q: set PORTHOLE_OIDC_ISSUER to exactly that", metadata.Issuer)
	}
	client := oauth2.Config{
		ClientID:     oidc.ClientID,
		ClientSecret: oidc.ClientSecret,
		RedirectURL:  cfg.URL + "/signin/callback",
		Endpoint:     oauth2.Endpoint{TokenURL: metadata.TokenEndpoint},
	}
	if isClientRejected(ctx, client) {
		return diagnostic.Fail.NewFinding(subject,
			"it refuses the client %q: correct PORTHOLE_OIDC_CLIENT_ID and PORTHOLE_OIDC_CLIENT_SECRET",
			client.ClientID)
	}
	return diagnostic.Pass.NewFinding(subject,
		"%s answers. It must list the redirect URI %s", oidc.Issuer, client.RedirectURL)
}

// isClientRejected reports whether the provider answers invalid_client to an exchange of a
// nonexistent code. It answers invalid_grant to a client that it knows (RFC 6749, section 5.2).
func isClientRejected(ctx context.Context, client oauth2.Config) bool {
	for _, style := range []oauth2.AuthStyle{oauth2.AuthStyleInHeader, oauth2.AuthStyleInParams} {
		client.Endpoint.AuthStyle = style
		_, err := client.Exchange(context.WithValue(ctx, oauth2.HTTPClient, httpClient), "porthole-doctor")
		response, ok := errors.AsType[*oauth2.RetrieveError](err)
		if !ok || response.ErrorCode != "invalid_client" {
			return false
		}
	}
	return true
}
