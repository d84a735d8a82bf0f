package signin

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/porthole-mcp/porthole/internal/config"
)

// A provider is the company's OpenID provider.
type provider struct {
	config.OIDC
	callback   string
	discovered atomic.Pointer[oidc.Provider]
}

// providerClient has no address guard: the operator chose the issuer, which may be on a private
// network.
var providerClient = &http.Client{Timeout: 10 * time.Second}

// name returns the issuer's host name, or "" if p is nil.
func (p *provider) name() string {
	if p == nil {
		return ""
	}
	u, _ := url.Parse(p.Issuer)
	return u.Hostname()
}

// discover returns the provider's metadata and the client configuration. It fetches on first use,
// so that the server starts, and serves existing sessions, while the provider is down.
func (p *provider) discover(ctx context.Context) (*oidc.Provider, *oauth2.Config, error) {
	discovered := p.discovered.Load()
	if discovered == nil {
		var err error
		discovered, err = oidc.NewProvider(oidc.ClientContext(ctx, providerClient), p.Issuer)
		if err != nil {
			return nil, nil, err
		}
		p.discovered.Store(discovered)
	}
	return discovered, &oauth2.Config{
		ClientID:     p.ClientID,
		ClientSecret: p.ClientSecret,
		Endpoint:     discovered.Endpoint(),
		RedirectURL:  p.callback,
		Scopes:       []string{oidc.ScopeOpenID, "email"},
	}, nil
}

func (p *provider) isGoogle() bool { return p.name() == "accounts.google.com" }
func (p *provider) isEntra() bool  { return strings.HasPrefix(p.name(), "login.microsoftonline.") }

// buildAuthURL returns the authorization request for login. It asks for a refresh
// token if the provider offers one. With switchAccount, the provider must not
// silently reuse its own session.
func (p *provider) buildAuthURL(ctx context.Context, login loginState, switchAccount bool) (string, error) {
	discovered, client, err := p.discover(ctx)
	if err != nil {
		return "", err
	}
	var metadata struct {
		Scopes []string `json:"scopes_supported"`
	}
	if err := discovered.Claims(&metadata); err != nil {
		return "", err
	}
	options := []oauth2.AuthCodeOption{oidc.Nonce(login.nonce()), oauth2.S256ChallengeOption(login.verifier)}
	var prompts []string
	switch {
	case p.isGoogle(): // it has no offline_access scope
		options = append(options, oauth2.AccessTypeOffline)
		prompts = append(prompts, "consent")
	case slices.Contains(metadata.Scopes, oidc.ScopeOfflineAccess) && !login.omitOfflineAccess:
		client.Scopes = append(client.Scopes, oidc.ScopeOfflineAccess)
		// OpenID Connect Core, section 11, requires this prompt. Entra does not, and
		// with it blocks users whose tenant lets only admins consent.
		if !p.isEntra() {
			prompts = append(prompts, "consent")
		}
	}
	switch {
	case switchAccount && (p.isGoogle() || p.isEntra()):
		prompts = append(prompts, "select_account")
	case switchAccount: // many providers reject select_account
		prompts = append(prompts, "login")
	}
	if len(prompts) > 0 {
		options = append(options, oauth2.SetAuthURLParam("prompt", strings.Join(prompts, " ")))
	}
	return client.AuthCodeURL(login.state(), options...), nil
}

// A providerAccount is an identity that the provider has authenticated.
type providerAccount struct {
	subject      string // prefixed with the issuer
	refreshToken string // empty if the provider issued none for offline use
	claims
}

// claims are the ID token's claims. The booleans are of type any, since some providers send
// strings.
type claims struct {
	Email           string `json:"email"`
	EmailVerified   any    `json:"email_verified"`
	OwnerVerified   any    `json:"xms_edov"` // Microsoft Entra's equivalent of email_verified
	Workspace       string `json:"hd"`       // the Google organisation that manages the account
	AuthorizedParty string `json:"azp"`      // the client that the token was issued to
}

func (c claims) isEmailVerified() bool {
	claim := c.EmailVerified
	if claim == nil {
		claim = c.OwnerVerified
	}
	return claim == true || claim == "true" || claim == "1"
}

// subjectPrefix begins every subject of this provider. A subject means nothing
// without its issuer (OpenID Connect Core, section 5.7).
func (p *provider) subjectPrefix() string { return p.Issuer + " " }

// exchangeCode redeems the authorization code of login, and verifies the ID token.
func (p *provider) exchangeCode(
	ctx context.Context, login loginState, code string,
) (account providerAccount, err error) {
	discovered, _, err := p.discover(ctx)
	if err != nil {
		return account, err
	}
	ctx = oidc.ClientContext(ctx, providerClient)
	tokens, err := p.requestToken(ctx, func(ctx context.Context, client *oauth2.Config) (*oauth2.Token, error) {
		return client.Exchange(ctx, code, oauth2.VerifierOption(login.verifier))
	})
	if err != nil {
		return account, fmt.Errorf("exchanging the code: %w", err)
	}
	raw, _ := tokens.Extra("id_token").(string)
	token, err := discovered.Verifier(&oidc.Config{ClientID: p.ClientID}).Verify(ctx, raw)
	if err != nil {
		return account, err
	}
	if token.Nonce != login.nonce() || token.Subject == "" {
		return account, errors.New("the ID token has the wrong nonce, or no subject")
	}
	account.subject = p.subjectPrefix() + token.Subject
	account.refreshToken = getOfflineRefreshToken(tokens)
	if err := token.Claims(&account.claims); err != nil {
		return account, err
	}
	// The verifier asks only that this client is among the audiences (OpenID
	// Connect Core, section 3.1.3.7).
	if account.AuthorizedParty != p.ClientID && (account.AuthorizedParty != "" || len(token.Audience) > 1) {
		return account, errors.New("the ID token was issued to another client")
	}
	complete := account.Email != "" && (account.EmailVerified != nil || account.OwnerVerified != nil)
	if complete || discovered.UserInfoEndpoint() == "" {
		return account, nil
	}

	info, err := discovered.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err != nil {
		return account, fmt.Errorf("reading userinfo: %w", err)
	}
	if info.Subject != token.Subject {
		return account, errors.New("userinfo is about another subject")
	}
	// The address and its verification claim must come from the same response.
	account.claims = claims{Email: info.Email, EmailVerified: info.EmailVerified, Workspace: account.Workspace}
	return account, nil
}
