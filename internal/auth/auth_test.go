package auth_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/identity"
)

var noTools = apptest.App(func(*app.Host) {})

func ping(c *apptest.Client, headers ...string) apptest.Page {
	return c.Send(http.MethodPost, "/mcp", `{"jsonrpc":"2.0","id":1,"method":"ping"}`,
		append(headers, "Content-Type", "application/json", "Accept", "*/*")...)
}

func TestEveryPageRequiresSignIn(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, noTools)
	anonymous := s.AnonymousClient()
	for _, path := range []string{"/", "/card/any/thing", "/host.json"} {
		anonymous.Get(path).Is(http.StatusSeeOther, "/signin?next=")
		s.Get(path).Is(http.StatusSeeOther, "/signin?next=") // a bearer token opens no page
	}
	anonymous.Get("/healthz").Is(http.StatusOK)

	challenge := `Bearer resource_metadata="` + s.URL + `/.well-known/oauth-protected-resource/mcp"`
	got := ping(anonymous).Is(http.StatusUnauthorized).Header.Get("WWW-Authenticate")
	if !strings.HasPrefix(got, challenge) || strings.Contains(got, "error=") {
		t.Errorf("with no token: %s", got)
	}
	got = ping(anonymous, "Authorization", "Bearer guess").Is(http.StatusUnauthorized).Header.Get("WWW-Authenticate")
	if !strings.Contains(got, `error="invalid_token"`) {
		t.Errorf("with a wrong token: %s", got)
	}
}

func TestOtherSitesCannotUseTheSession(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, noTools)
	sam := s.Browser("sam@example.com", identity.Member)
	ping(sam, "Origin", s.URL, "Sec-Fetch-Site", "same-origin").Is(http.StatusOK)
	ping(sam, "Origin", "https://other.example").Is(http.StatusForbidden)
	ping(sam, "Origin", "null").Is(http.StatusForbidden)
	ping(sam, "Sec-Fetch-Site", "same-site").Is(http.StatusForbidden)
	ping(sam, "Host", "rebound.example").Is(http.StatusForbidden, "PORTHOLE_URL")
	policy := sam.Get("/").Is(http.StatusOK).Header.Get("Content-Security-Policy")
	if !strings.Contains(policy, "frame-ancestors 'none'") {
		t.Errorf("the host can be framed: %s", policy)
	}
}

func TestTokenWorksOnlyWhereAndWhileItShould(t *testing.T) {
	t.Parallel()
	s, ctx := apptest.StartTeam(t, noTools), t.Context()
	admin, _ := s.Auth.GetPerson(ctx, "Admin@example.com ")
	if admin.ID != identity.Operator.ID {
		t.Fatalf("the first admin is person %d, not the local person", admin.ID)
	}
	cookie, _ := s.Auth.StartSession(ctx, admin)
	personal, _ := s.Auth.CreatePersonalToken(ctx, identity.Operator, admin.ID, "cron", 0)
	expired, _ := s.Auth.CreatePersonalToken(ctx, identity.Operator, admin.ID, "", -time.Second)

	c, err := s.Auth.Authenticate(ctx, personal, auth.Bearer)
	if err != nil || c.Browser || !strings.Contains(c.Client, "cron") {
		t.Errorf("a personal token: %+v, %v", c, err)
	}
	if c, err := s.Auth.Authenticate(ctx, cookie.Value, auth.Cookie); err != nil || !c.Browser {
		t.Errorf("a session: %+v, %v", c, err)
	}
	for token, use := range map[string]auth.Use{
		personal: auth.Cookie, cookie.Value: auth.Bearer, expired: auth.Bearer,
	} {
		if _, err := s.Auth.Authenticate(ctx, token, use); !errors.Is(err, auth.ErrBadToken) {
			t.Errorf("as %s: got %v", use, err)
		}
	}
	if err := s.Auth.Prune(ctx); err != nil {
		t.Fatal(err)
	}
	if grants, _ := s.Auth.ListGrants(ctx, admin.ID); len(grants) != 3 { // with the test client's own
		t.Errorf("after pruning: %+v", grants)
	}
}

func TestRemovalReachesEveryReplica(t *testing.T) {
	t.Parallel()
	s, ctx := apptest.StartTeam(t, noTools), t.Context()
	here, there := s.Person("sam@example.com", identity.Member), s.Replica().Browser("sam@example.com",
		identity.Member)
	sam, _ := s.Auth.GetPerson(ctx, "sam@example.com")
	if err := s.Auth.RemovePerson(ctx, identity.Operator, sam); err != nil {
		t.Fatal(err)
	}
	ping(here).Is(http.StatusUnauthorized)
	apptest.WaitUntil(t, "the other replica refuses", func() bool {
		return ping(there).Status == http.StatusUnauthorized
	})

	s.Person("sam@example.com", identity.Approver)
	if back, _ := s.Auth.GetPerson(ctx, "sam@example.com"); back.ID != sam.ID || back.Role != identity.Approver {
		t.Errorf("added again as %+v", back)
	}
	ping(here).Is(http.StatusUnauthorized)
}

func TestTeamKeepsAnAdmin(t *testing.T) {
	t.Parallel()
	s, ctx := apptest.StartTeam(t, noTools), t.Context()
	admin, _ := s.Auth.GetPerson(ctx, "admin@example.com")
	for _, err := range []error{
		s.Auth.RemovePerson(ctx, identity.Operator, admin),
		s.Auth.SetRole(ctx, identity.Operator, admin, identity.Member),
	} {
		if err == nil || !strings.Contains(err.Error(), "only admin") {
			t.Errorf("got %v", err)
		}
	}
	s.Person("sam@example.com", identity.Admin)
	if err := s.Auth.RemovePerson(ctx, identity.Operator, admin); err != nil {
		t.Error(err)
	}
	if link, err := s.Auth.CreateSetupLink(ctx); link != "" || err != nil {
		t.Errorf("a team with an admin got the set-up link %q, %v", link, err)
	}
}

func TestAttemptsAreCountedAcrossReplicas(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, noTools)
	limit := auth.Limit{Name: "test", Count: 2, Period: time.Hour}
	for i, store := range []*auth.Store{s.Auth, s.Replica().Auth, s.Auth} {
		if wait, err := store.RecordAttempt(t.Context(), limit, "sam"); err != nil || (wait > 0) != (i == 2) {
			t.Errorf("attempt %d: wait %v, %v", i+1, wait, err)
		}
	}
}
