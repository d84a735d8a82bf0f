//go:build unix

package main

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/postgres"
)

// The first users review in browser sessions, the next use a connector, and the rest have personal tokens.
const (
	userCount      = 200
	reviewerCount  = 20
	connectorCount = 120
)

const (
	formContentType = "application/x-www-form-urlencoded"
	redirectURI     = "http://127.0.0.1/callback" // never visited: the code is read from the redirect
)

type user struct {
	*simulation
	number      int
	credential  atomic.Pointer[http.Header]
	markerCount atomic.Int64

	clientID, refreshToken string // a connector's
}

func (u *user) isReviewer() bool { return u.number < reviewerCount }

// signIn creates the users. Sessions and personal tokens come directly from the store, as 200 password hashes would
// take longer than the short run. Connectors use OAuth, through the proxy.
func (s *simulation) signIn(ctx context.Context) error {
	var client struct {
		ID string `json:"client_id"`
	}
	body, err := sendPost(ctx, s.url+"/oauth/register", nil, "application/json",
		[]byte(`{"client_name":"Soak","token_endpoint_auth_method":"none","redirect_uris":["`+redirectURI+`"]}`))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(body, &client); err != nil {
		return err
	}
	store := auth.NewStore(&postgres.DB{Pool: s.stack.Postgres.Admin}, s.url)
	var all errgroup.Group
	all.SetLimit(4)
	for n := range userCount {
		u := &user{simulation: s, number: n, clientID: client.ID}
		s.users = append(s.users, u)
		all.Go(func() error { return u.createAccount(ctx, store) })
	}
	return all.Wait()
}

func (u *user) createAccount(ctx context.Context, store *auth.Store) error {
	email, role := fmt.Sprintf("person%d@example.com", u.number), app.Member
	if u.isReviewer() {
		role = app.Approver
	}
	if _, err := store.Invite(ctx, identity.Operator, email, role); err != nil {
		return err
	}
	account, err := store.GetPerson(ctx, email)
	if err != nil {
		return err
	}
	if u.number >= reviewerCount+connectorCount {
		token, err := store.CreatePersonalToken(ctx, identity.Operator, account.ID, "soak", 0)
		u.setBearerToken(token)
		return err
	}
	cookie, err := store.StartSession(ctx, account)
	u.credential.Store(&http.Header{"Cookie": {cookie.Name + "=" + cookie.Value}})
	if err != nil || u.isReviewer() {
		return err
	}
	return u.authorizeConnector(ctx)
}

func (u *user) setBearerToken(token string) {
	u.credential.Store(&http.Header{"Authorization": {"Bearer " + token}})
}

// authorizeConnector completes the OAuth flow in u's session, and switches u to the connector's tokens.
func (u *user) authorizeConnector(ctx context.Context) error {
	verifier := rand.Text() + rand.Text()
	challenge := sha256.Sum256([]byte(verifier))
	query := url.Values{
		"response_type": {"code"}, "client_id": {u.clientID}, "redirect_uri": {redirectURI},
		"code_challenge": {base64.RawURLEncoding.EncodeToString(challenge[:])}, "code_challenge_method": {"S256"},
	}
	location, err := sendPost(ctx, u.url+"/oauth/authorize?"+query.Encode(), *u.credential.Load(), formContentType,
		[]byte("decision=allow"))
	if err != nil {
		return err
	}
	back, err := url.Parse(string(location))
	if err != nil {
		return err
	}
	return u.getTokens(ctx, url.Values{"grant_type": {"authorization_code"}, "code": {back.Query().Get("code")},
		"code_verifier": {verifier}})
}

func (u *user) getTokens(ctx context.Context, grant url.Values) error {
	grant.Set("client_id", u.clientID)
	body, err := sendPost(ctx, u.url+"/oauth/token", nil, formContentType, []byte(grant.Encode()))
	if err != nil {
		return err
	}
	var tokens struct {
		Access  string `json:"access_token"`
		Refresh string `json:"refresh_token"`
	}
	if err := json.Unmarshal(body, &tokens); err != nil {
		return err
	}
	u.setBearerToken(tokens.Access)
	u.refreshToken = tokens.Refresh
	return nil
}

// refreshSession refreshes a connector's tokens, and checks that u is still signed in.
func (u *user) refreshSession(ctx context.Context) error {
	if u.refreshToken != "" {
		err := u.retryCall(ctx, "refresh", func(ctx context.Context) error {
			// Cancelling could lose the new token, and the old one expires in two minutes.
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
			defer cancel()
			return u.getTokens(ctx, url.Values{"grant_type": {"refresh_token"}, "refresh_token": {u.refreshToken}})
		})
		if err != nil {
			return err
		}
		u.recorder.incrementCount(refreshes)
	}
	_, err := u.call(ctx, "get_chart", args{})
	return err
}
