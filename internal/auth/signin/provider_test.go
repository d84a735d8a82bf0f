package signin_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/identity"
)

type claims = map[string]any

func newVerifiedClaims(subject, email string) claims {
	return claims{"sub": subject, "email": email, "email_verified": true}
}

// An oidcTeam is a team that signs in through a mockProvider.
type oidcTeam struct {
	team
	*mockProvider
}

func startOIDCTeam(t *testing.T, down bool) oidcTeam {
	t.Parallel()
	provider := startMockProvider(t)
	provider.down.Store(down)
	return startOIDCTeamWith(t, provider, nil)
}

func startOIDCTeamWith(t *testing.T, provider *mockProvider, overrides map[string]string) oidcTeam {
	settings := map[string]string{
		"PORTHOLE_URL":            apptest.OwnURL,
		"PORTHOLE_OIDC_ISSUER":    provider.issuer,
		"PORTHOLE_OIDC_CLIENT_ID": "porthole",
		"PORTHOLE_OIDC_DOMAINS":   "@Example.com, example.net",
	}
	maps.Copy(settings, overrides)
	return oidcTeam{team{apptest.StartWith(t, settings, apptest.App(func(*app.Host) {})), t}, provider}
}

// beginLogin submits the sign-in form of page, and returns the path of the provider's callback.
func (c oidcTeam) beginLogin(browser *apptest.Client, page string, idClaims claims) string {
	c.t.Helper()
	return c.authorize(browser.Post(page, nil), idClaims)
}

// authorize answers a redirect to the provider as who, and returns the callback's path.
func (c oidcTeam) authorize(redirect apptest.Page, idClaims claims) string {
	c.t.Helper()
	to, err := url.Parse(redirect.Is(http.StatusSeeOther, c.issuer,
		"code_challenge_method=S256").Header.Get("Location"))
	c.requireNoError(err)
	all := claims{
		"iss": c.issuer, "aud": "porthole", "exp": time.Now().Add(time.Hour).Unix(), "nonce": to.Query().Get("nonce"),
	}
	all["scope"] = to.Query().Get("scope")
	maps.Copy(all, idClaims)
	code, err := json.Marshal(all)
	c.requireNoError(err)
	return "/signin/callback?" + url.Values{"state": {to.Query().Get("state")}, "code": {string(code)}}.Encode()
}

func (c oidcTeam) assertSignsIn(page string, idClaims claims, as string) *apptest.Client {
	c.t.Helper()
	browser := c.AnonymousClient()
	browser.Get(c.beginLogin(browser, page, idClaims)).Is(http.StatusSeeOther)
	browser.Get("/host.json").Is(http.StatusOK, as)
	return browser
}

func (c oidcTeam) assertRejected(page string, idClaims claims, message string) {
	c.t.Helper()
	browser := c.AnonymousClient()
	browser.Get(c.beginLogin(browser, page, idClaims)).Is(http.StatusForbidden, message)
	browser.Get("/host.json").Is(http.StatusSeeOther)
}

func TestProviderAdmissionRules(t *testing.T) {
	c := startOIDCTeam(t, false)
	c.assertSignsIn("/signin", newVerifiedClaims("1", "Ada@example.com"), ada)
	if role := c.getPerson(ada).Role; role != identity.Member {
		t.Errorf("a domain made an %s", role)
	}
	c.assertSignsIn("/signin", claims{"sub": "2", "email": "entra@example.net", "xms_edov": true}, "entra@example.net")
	for _, email := range []string{
		"a@example.org", "a@sub.example.com", "a@notexample.com", "example.com@example.org",
	} {
		c.assertRejected("/signin", newVerifiedClaims("3", email), "not on this team")
	}
	c.assertRejected("/signin", claims{"sub": "3"}, "no email address")

	const kate = "kate@example.org"
	link := c.invite(kate)
	c.assertRejected("/signin", claims{"sub": "3", "email": kate}, "is verified")
	c.assertRejected("/signin", claims{"sub": "3", "email": kate, "email_verified": "false", "xms_edov": true},
		"is verified")
	for _, page := range []string{"/signin", link} {
		c.assertRejected(page, newVerifiedClaims("3", "\u212Aate@example.org"), "pass for another")
	}
	c.assertRejected(link, newVerifiedClaims("3", "other@example.com"), "This link is for "+kate)
	c.assertRejected(link, newVerifiedClaims("1", kate), "already on the team, as "+ada)
	c.assertSignsIn("/signin", newVerifiedClaims("3", kate), kate)
	c.AnonymousClient().Get(link).Is(http.StatusNotFound)
}

func newUnverifiedClaims(subject, email string) claims {
	return claims{"sub": subject, "email": email, "email_verified": false}
}

func TestLinkSubstitutesForEmailVerified(t *testing.T) {
	c := startOIDCTeam(t, false)
	c.assertSignsIn(c.createSetupLink(), newUnverifiedClaims("0", "admin@example.com"), "admin@example.com")
	link := c.invite(ada)
	c.assertRejected("/signin", newUnverifiedClaims("1", ada), "invitation link")
	c.assertRejected(link, newUnverifiedClaims("1", "other@example.com"), "This link is for "+ada)
	c.assertSignsIn(link, newUnverifiedClaims("1", ada), ada)
	c.assertSignsIn("/signin", newUnverifiedClaims("1", ada), ada)
}

func TestTrustEmailSetting(t *testing.T) {
	t.Parallel()
	c := startOIDCTeamWith(t, startMockProvider(t), map[string]string{"PORTHOLE_OIDC_TRUST_EMAIL": "true"})
	c.assertSignsIn("/signin", newUnverifiedClaims("1", ada), ada)
	c.assertRejected("/signin", newUnverifiedClaims("2", ada), "another account")
	c.assertRejected("/signin", newUnverifiedClaims("2", "a@example.org"), "not on this team")
}

func TestSwitchingAccountsPromptsAtTheProvider(t *testing.T) {
	c := startOIDCTeam(t, false)
	browser := c.assertSignsIn("/signin", newVerifiedClaims("1", ada), ada)
	form := url.Values{"next": {"/account"}, "switch_account": {"true"}}
	location := browser.Post("/signout", form).Is(http.StatusSeeOther).Header.Get("Location")
	browser.Get(location).Is(http.StatusOK, `name="switch_account"`, `value="/account"`)
	browser.Post("/signin", form).Is(http.StatusSeeOther, "prompt=consent+login")
}

func TestReauthenticationReplacesTheSession(t *testing.T) {
	c := startOIDCTeam(t, false)
	browser := c.assertSignsIn("/signin", newVerifiedClaims("1", ada), ada)
	page := auth.ReauthenticationURL("/account")
	browser.Get(page).Is(http.StatusOK, "Sign in again")
	browser.Get(c.beginLogin(browser, page, newVerifiedClaims("1", ada))).Is(http.StatusSeeOther, "/account")
	grants, err := c.Auth.ListGrants(t.Context(), c.getPerson(ada).ID)
	if err != nil || len(grants) != 1 {
		t.Errorf("got grants %v, %v, expected one session", grants, err)
	}
}

func TestPersonIsBoundToTheSubject(t *testing.T) {
	c := startOIDCTeam(t, false)
	c.assertSignsIn("/signin", newVerifiedClaims("1", ada), ada)
	old := c.assertSignsIn("/signin", newVerifiedClaims("1", "renamed@example.com"), ada)
	c.assertRejected("/signin", newVerifiedClaims("2", ada), "another account")

	c.assertSignsIn(c.createResetLink(ada), newVerifiedClaims("2", ada), ada)
	old.Get("/host.json").Is(http.StatusSeeOther)
	c.assertRejected("/signin", newVerifiedClaims("1", ada), "another account")

	c.exec(`UPDATE core.people SET oidc_subject = 'https://former.example 2' WHERE oidc_subject IS NOT NULL`)
	c.assertRejected("/signin", newVerifiedClaims("2", "a@example.org"), "not on this team")
	c.assertSignsIn("/signin", newVerifiedClaims("3", ada), ada)
}

func TestRemovedPersonNeedsAnInvitation(t *testing.T) {
	c := startOIDCTeam(t, false)
	c.assertSignsIn("/signin", newVerifiedClaims("1", ada), ada)
	c.remove(ada)
	for _, idClaims := range []claims{
		newVerifiedClaims("1", ada), newVerifiedClaims("2", ada), newVerifiedClaims("1", "alias@example.com"),
	} {
		c.assertRejected("/signin", idClaims, "not on this team")
	}
	c.assertSignsIn(c.invite("alias@example.com"), newVerifiedClaims("1", "alias@example.com"), "alias@example.com")
	c.assertSignsIn(c.invite(ada), newVerifiedClaims("2", ada), ada)
}

func TestFirstAdminThroughTheProvider(t *testing.T) {
	c := startOIDCTeam(t, false)
	link := c.createSetupLink()
	c.assertRejected("/signin", newVerifiedClaims("1", ada), "before the first admin")
	c.assertSignsIn(link, newVerifiedClaims("1", ada), ada)
	if p := c.getPerson(ada); p.ID != identity.Operator.ID || p.Role != identity.Admin {
		t.Errorf("got %+v", p)
	}
}

func TestLoginBelongsToOneBrowserAndAnyReplica(t *testing.T) {
	c := startOIDCTeam(t, false)
	browser := c.AnonymousClient()
	callbackPath := c.beginLogin(browser, "/signin?next=/card/a/b", newVerifiedClaims("1", ada))
	secondTab := c.beginLogin(browser, "/signin?next=/"+strings.Repeat("a", 2799), newVerifiedClaims("1", ada))
	c.AnonymousClient().Get(callbackPath).Is(http.StatusBadRequest, "another browser")
	browser.Get(c.Replica().URL+callbackPath).Is(http.StatusSeeOther, "/card/a/b")
	browser.Get(callbackPath).Is(http.StatusBadRequest)
	browser.Get(secondTab).Is(http.StatusSeeOther, "/aaa")
	browser.Get(c.beginLogin(browser, "/signin", nil)+"&error=access_denied").Is(http.StatusForbidden, "access_denied")

	for name, value := range (claims{"nonce": "other", "aud": "other", "azp": "other",
		"iss": "https://other.example", "exp": 1, "sub": ""}) {
		idClaims := newVerifiedClaims("1", ada)
		idClaims[name] = value
		browser.Get(c.beginLogin(browser, "/signin", idClaims)).Is(http.StatusServiceUnavailable, "failed")
	}
}

func TestSharedAudienceNeedsThisClientAsParty(t *testing.T) {
	c := startOIDCTeam(t, false)
	browser, idClaims := c.AnonymousClient(), newVerifiedClaims("1", ada)
	idClaims["aud"] = []string{"porthole", "other"}
	browser.Get(c.beginLogin(browser, "/signin", idClaims)).Is(http.StatusServiceUnavailable, "failed")
	idClaims["azp"] = "porthole"
	c.assertSignsIn("/signin", idClaims, ada)
}

func TestFailedReturnsAreLimited(t *testing.T) {
	c := startOIDCTeam(t, false)
	c.assertSignsIn("/signin", newVerifiedClaims("1", ada), ada) // which does not count
	browser := c.AnonymousClient()
	for range 60 {
		browser.Get(c.beginLogin(browser, "/signin", nil) + "&error=access_denied").Is(http.StatusForbidden)
	}
	browser.Get(c.beginLogin(browser, "/signin", nil)).Is(http.StatusTooManyRequests, "in a minute")
}

func TestProviderDownAtStartLeavesPasswordsOff(t *testing.T) {
	c := startOIDCTeam(t, true)
	c.AnonymousClient().Get("/signin").Is(http.StatusOK, "Continue with")
	c.AnonymousClient().Post("/signin", nil).Is(http.StatusServiceUnavailable, "Try again")
	c.down.Store(false)
	c.AnonymousClient().Post(c.invite(ada), url.Values{"password": {password}}).Is(http.StatusSeeOther, c.issuer)
	if c.getPerson(ada).Joined {
		t.Error("a password was set")
	}
	c.assertSignsIn("/signin", newVerifiedClaims("1", ada), ada)
}
