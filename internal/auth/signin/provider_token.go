package signin

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

var (
	// accountErrorCodes mean that the account, not the client or the provider, is
	// why a token request failed. Microsoft Entra's policies answer with the last.
	accountErrorCodes = []string{"invalid_grant", "access_denied", "interaction_required"}

	// scopeErrorCodes mean that the client may not request a scope. The second is Keycloak's.
	scopeErrorCodes = []string{"invalid_scope", "not_allowed"}
)

// minRefreshTokenLifetime excludes refresh tokens that expire with the
// provider's browser session, whose rejection says nothing about the account.
const minRefreshTokenLifetime = 24 * time.Hour

// getErrorCode returns the OAuth error code of a token response (RFC 6749,
// section 5.2), or "" if err is anything else, such as an outage.
func getErrorCode(err error) string {
	response, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok || response.Response.StatusCode >= http.StatusInternalServerError {
		return ""
	}
	return response.ErrorCode
}

// requestToken calls send with each client authentication style, until the
// provider accepts the client. [oauth2.AuthStyleAutoDetect] retries after any
// error and returns the second, which would hide an invalid_grant.
func (p *provider) requestToken(
	ctx context.Context, send func(context.Context, *oauth2.Config) (*oauth2.Token, error),
) (token *oauth2.Token, err error) {
	_, client, err := p.discover(ctx)
	if err != nil {
		return nil, err
	}
	for _, style := range []oauth2.AuthStyle{oauth2.AuthStyleInHeader, oauth2.AuthStyleInParams} {
		client.Endpoint.AuthStyle = style
		token, err = send(oidc.ClientContext(ctx, providerClient), client)
		code := getErrorCode(err)
		if err == nil || slices.Contains(accountErrorCodes, code) || slices.Contains(scopeErrorCodes, code) {
			break
		}
	}
	return token, err
}

// redeemRefreshToken returns the refresh token to use next, which is the same
// one unless the provider rotates them.
func (p *provider) redeemRefreshToken(ctx context.Context, refreshToken string) (string, error) {
	token, err := p.requestToken(ctx, func(ctx context.Context, client *oauth2.Config) (*oauth2.Token, error) {
		return client.TokenSource(ctx, &oauth2.Token{RefreshToken: refreshToken}).Token()
	})
	if err != nil {
		return "", err
	}
	return token.RefreshToken, nil
}

// getOfflineRefreshToken returns token's refresh token, or "" if there is none or
// Keycloak's refresh_expires_in is under [minRefreshTokenLifetime].
func getOfflineRefreshToken(token *oauth2.Token) string {
	seconds, _ := token.Extra("refresh_expires_in").(float64)
	if seconds > 0 && seconds < minRefreshTokenLifetime.Seconds() {
		return ""
	}
	return token.RefreshToken
}
