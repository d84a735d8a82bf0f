package config

import (
	"strings"
	"testing"
)

func TestInvalidTrustEmailIsRejected(t *testing.T) {
	for value, expected := range map[string]string{"okta": "true or false", "true": "PORTHOLE_OIDC_ISSUER is missing"} {
		_, err := parseOIDC(map[string]string{"PORTHOLE_OIDC_TRUST_EMAIL": value})
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v, expected %q", value, err, expected)
		}
	}
}

func TestIncompleteOIDCSettingsAreRejected(t *testing.T) {
	for _, c := range []struct{ issuer, client, domains, expected string }{
		{"", "", "example.com", "PORTHOLE_OIDC_ISSUER is missing"},
		{"http://id.example.com", "porthole", "", "https issuer"},
		{"https://id.example.com", "", "", "PORTHOLE_OIDC_CLIENT_ID"},
		{"https://id.example.com", "porthole", "*.example.com", "whole domains"},
	} {
		_, err := parseOIDC(map[string]string{
			"PORTHOLE_OIDC_ISSUER": c.issuer, "PORTHOLE_OIDC_CLIENT_ID": c.client, "PORTHOLE_OIDC_DOMAINS": c.domains,
		})
		if err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
