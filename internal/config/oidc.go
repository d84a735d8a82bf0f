package config

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/porthole-mcp/porthole/internal/outbound"
	"github.com/porthole-mcp/porthole/internal/settings"
)

// OIDC configures the OpenID provider. If Issuer is empty there is none, and users sign in with passwords.
type OIDC struct {
	Issuer       string `env:"PORTHOLE_OIDC_ISSUER"` // exactly as the provider writes it, with any trailing slash
	ClientID     string `env:"PORTHOLE_OIDC_CLIENT_ID"`
	ClientSecret string `env:"PORTHOLE_OIDC_CLIENT_SECRET"` // empty for a public client

	// Domains are in lower case. Their verified addresses need no invitation.
	Domains []string

	// TrustEmail counts every email claim as verified.
	TrustEmail bool `env:"PORTHOLE_OIDC_TRUST_EMAIL" expected:"true or false"`
}

var validDomain = regexp.MustCompile(`^[\pL\d-]+(\.[\pL\d-]+)+$`)

// parseOIDC returns the PORTHOLE_OIDC_ settings. If any is set, the issuer and the client id are required.
func parseOIDC(env map[string]string) (OIDC, error) {
	var o OIDC
	if err := settings.Parse(env, &o); err != nil {
		return o, err
	}
	o.Issuer = strings.TrimSuffix(o.Issuer, "/.well-known/openid-configuration")
	for _, item := range splitList(strings.ToLower(env["PORTHOLE_OIDC_DOMAINS"])) {
		domain := strings.TrimPrefix(item, "@")
		if !validDomain.MatchString(domain) {
			return o, fmt.Errorf("PORTHOLE_OIDC_DOMAINS has %.80q: "+
				"set it to whole domains such as example.com, separated by commas", item)
		}
		o.Domains = append(o.Domains, domain)
	}
	switch {
	case o.Issuer+o.ClientID+o.ClientSecret == "" && o.Domains == nil && !o.TrustEmail:
		return o, nil
	case !isValidIssuer(o.Issuer):
		return o, errors.New("PORTHOLE_OIDC_ISSUER is missing or not valid: set it to the provider's https issuer, " +
			"such as https://accounts.google.com, or unset every PORTHOLE_OIDC_ setting")
	case o.ClientID == "":
		return o, errors.New(
			"PORTHOLE_OIDC_ISSUER needs PORTHOLE_OIDC_CLIENT_ID: register Porthole with the provider to get one")
	}
	return o, nil
}

// isValidIssuer reports whether issuer is an https URL, or an http URL on loopback.
func isValidIssuer(issuer string) bool {
	u, err := url.Parse(issuer)
	return err == nil && u.Hostname() != "" && (u.Scheme == "https" || u.Scheme == "http" && outbound.IsLoopback(u))
}
