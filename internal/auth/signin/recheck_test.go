package signin_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/identity"
)

// createToken returns a new bearer token of ada's, which no replica has cached.
func (c oidcTeam) createToken(kind auth.Kind) (token string) {
	c.t.Helper()
	ctx, grant := c.t.Context(), auth.Grant{Kind: kind, Resource: c.Auth.Resource()}
	personID := c.getPerson(ada).ID
	c.requireNoError(pgx.BeginFunc(ctx, c.DB, func(tx pgx.Tx) error {
		id, err := auth.CreateGrant(ctx, tx, identity.Operator, personID, grant)
		if err == nil {
			token, err = auth.IssueToken(ctx, tx, id, auth.Bearer, 0)
		}
		return err
	}))
	return token
}

func pingServer(server *apptest.Server, token string) apptest.Page {
	return server.AnonymousClient().Send(http.MethodPost, "/mcp", `{"jsonrpc":"2.0","id":1,"method":"ping"}`,
		"Authorization", "Bearer "+token, "Content-Type", "application/json", "Accept", "*/*")
}

func (c oidcTeam) pingWithNewToken() apptest.Page {
	return pingServer(c.Server, c.createToken(auth.Personal))
}

func (c oidcTeam) advanceClock(interval string) {
	c.exec(`UPDATE core.oidc_refresh_tokens SET next_check_at = next_check_at - interval '` + interval + `'`)
}

func (c oidcTeam) assertRefreshCount(expected int32) {
	c.t.Helper()
	if got := c.refreshCount.Load(); got != expected {
		c.t.Errorf("the provider got %d refresh requests, expected %d", got, expected)
	}
}

// pingConcurrently sends 8 requests to 2 replicas, and expects status for each.
func (c oidcTeam) pingConcurrently(replica *apptest.Server, status int) {
	servers := []*apptest.Server{c.Server, replica}
	tokens := make([]string, 8)
	for i := range tokens {
		tokens[i] = c.createToken(auth.Personal)
	}
	var requests sync.WaitGroup
	for i, token := range tokens {
		requests.Go(func() {
			if got := pingServer(servers[i%2], token).Status; got != status {
				c.t.Errorf("request %d got status %d, expected %d", i, got, status)
			}
		})
	}
	requests.Wait()
}

func TestAccountIsRecheckedHourlyOnceAcrossReplicas(t *testing.T) {
	c := startOIDCTeam(t, false)
	c.assertSignsIn("/signin", newVerifiedClaims("1", ada), ada)
	replica := c.Replica()
	for hour := range int32(2) {
		c.advanceClock("55 minutes")
		c.pingWithNewToken().Is(http.StatusOK)
		c.assertRefreshCount(hour)
		c.advanceClock("5 minutes")
		c.pingConcurrently(replica, http.StatusOK)
		c.assertRefreshCount(hour + 1)
	}
	var stored []byte
	c.requireNoError(c.DB.QueryRow(t.Context(), `SELECT encrypted_token FROM core.oidc_refresh_tokens`).Scan(&stored))
	if strings.Contains(string(stored), "refresh-") {
		t.Error("the refresh token is stored in plain text")
	}

	c.refreshError.Store("invalid_grant")
	c.advanceClock("1 hour")
	c.pingConcurrently(replica, http.StatusUnauthorized)
	c.assertRefreshCount(3)
}

func TestDisabledAccountLosesAccess(t *testing.T) {
	c := startOIDCTeam(t, false)
	browser := c.assertSignsIn("/signin", newVerifiedClaims("1", ada), ada)
	personal, connector := c.createToken(auth.Personal), c.createToken(auth.Connector)
	c.refreshError.Store("invalid_grant")
	c.advanceClock("1 hour")
	pingServer(c.Server, personal).Is(http.StatusUnauthorized, "no longer confirms")
	pingServer(c.Server, connector).Is(http.StatusUnauthorized)
	browser.Get("/host.json").Is(http.StatusSeeOther, "/signin")

	c.assertSignsIn("/signin", newVerifiedClaims("1", ada), ada)
	pingServer(c.Server, personal).Is(http.StatusOK)
	pingServer(c.Server, connector).Is(http.StatusUnauthorized)
	browser.Get("/host.json").Is(http.StatusSeeOther, "/signin")
}

func TestProviderFailureKeepsAccess(t *testing.T) {
	for name, setFailing := range map[string]func(oidcTeam, bool){
		"status 502": func(c oidcTeam, isFailing bool) { c.down.Store(isFailing) },
		"timeout":    func(c oidcTeam, isFailing bool) { c.hangs.Store(isFailing) },
		"expired client secret": func(c oidcTeam, isFailing bool) {
			c.refreshError.Store(map[bool]string{true: "invalid_client"}[isFailing])
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := startOIDCTeam(t, false)
			c.assertSignsIn("/signin", newVerifiedClaims("1", ada), ada)
			setFailing(c, true)
			c.advanceClock("1 hour")
			c.pingWithNewToken().Is(http.StatusOK)

			setFailing(c, false)
			c.refreshCount.Store(0)
			c.pingWithNewToken().Is(http.StatusOK)
			c.assertRefreshCount(0)
			c.advanceClock("5 minutes")
			c.pingWithNewToken().Is(http.StatusOK)
			c.assertRefreshCount(1)
		})
	}
}

func TestSignInSucceedsWhenOfflineAccessIsDenied(t *testing.T) {
	c := startOIDCTeam(t, false)
	c.deniesOffline.Store(true)
	for _, callbackSuffix := range []string{"", "&error=invalid_scope"} {
		browser := c.AnonymousClient()
		retry := browser.Get(c.beginLogin(browser, "/signin?next=/account",
			newVerifiedClaims("1", ada)) + callbackSuffix)
		browser.Get(c.authorize(retry, newVerifiedClaims("1", ada))).Is(http.StatusSeeOther, "/account")
	}
	c.advanceClock("1 hour")
	c.pingWithNewToken().Is(http.StatusOK)
	c.assertRefreshCount(0)

	browser := c.AnonymousClient()
	retry := browser.Get(c.beginLogin(browser, "/signin", nil) + "&error=invalid_scope")
	browser.Get(c.authorize(retry, nil)+"&error=invalid_scope").Is(http.StatusForbidden, "invalid_scope")
}
