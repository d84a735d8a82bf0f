package doctor_test

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/config"
	"github.com/porthole-mcp/porthole/internal/diagnostic"
	"github.com/porthole-mcp/porthole/internal/doctor"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/postgres/pgtest"
)

type env = map[string]string

// newEnv returns settings with a new database, and a port on which nothing listens.
func newEnv(t *testing.T) env {
	return env{"DATABASE_URL": pgtest.URL(t), "PORTHOLE_SECRET_KEY": strings.Repeat("5a", 32), "PORT": "0"}
}

func mergeEnv(base, changes env) env {
	e := maps.Clone(base)
	maps.Copy(e, changes)
	return e
}

// assertReport runs d, and asserts that a line starts with each of expected and no other check
// fails.
func assertReport(t *testing.T, d doctor.Doctor, e env, expected ...string) {
	t.Helper()
	report := "\n"
	d.Files = porthole.Files
	d.EnvExample = porthole.EnvExample
	d.Settings = func() (config.Config, error) { return config.Parse(e) }
	d.Log = slog.New(slog.DiscardHandler)
	d.Report = func(f diagnostic.Finding) { report += fmt.Sprintf("%s %s: %s\n", f.Status, f.Subject, f.Text) }
	if err := d.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	for _, line := range expected {
		if !strings.Contains(report, "\n"+line) {
			t.Errorf("no line starts with %q:%s", line, report)
		}
	}
	if strings.Count(report, "\nFAIL") != strings.Count(strings.Join(expected, ""), "FAIL") {
		t.Errorf("other checks failed than expected:%s", report)
	}
}

func startServer(t *testing.T, handler http.HandlerFunc) string {
	s := httptest.NewServer(handler)
	t.Cleanup(s.Close)
	return s.URL
}

func TestWithNoServerRunning(t *testing.T) {
	t.Parallel()
	var d doctor.Doctor
	e := newEnv(t)
	assertReport(t, d, e, "ok settings: local mode", "ok database", "ok key", "ok server: not running")
	assertReport(t, d, mergeEnv(e, env{"PORTHOLE_RATELIMIT": "60", "PORTHOLE_LOG_LEVEL": "warn"}),
		"ok settings", "warn settings: Porthole ignores PORTHOLE_RATELIMIT: "+
			"check", "ok database", "ok key", "ok server")
	assertReport(t, d, mergeEnv(e, env{"PORTHOLE_RATE_LIMIT": "lots"}), "FAIL settings: PORTHOLE_RATE_LIMIT")
	assertReport(t, d, mergeEnv(e,
		env{"DATABASE_URL": strings.Replace(e["DATABASE_URL"], "/test_", "/missing_", 1)}), "FAIL start-up")
	idle := startServer(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	assertReport(t, d, mergeEnv(e, env{"PORTHOLE_URL": idle}), "warn admin", "warn public URL", "warn Claude")

	d.Apps = []app.App{apptest.App(func(h *app.Host) {
		h.OnCheck(func(context.Context) diagnostic.Finding {
			return diagnostic.Fail.NewFinding("widget", "restart it")
		})
	})}
	assertReport(t, d, e, "FAIL widget: restart it")
}

func TestKey(t *testing.T) {
	t.Parallel()
	e := newEnv(t)
	apptest.StartWith(t, e)
	other := mergeEnv(e, env{"PORTHOLE_SECRET_KEY": strings.Repeat("6b", 32)})
	assertReport(t, doctor.Doctor{}, e, "ok key")
	assertReport(t, doctor.Doctor{}, other, "FAIL key: this database was used with another key")
	assertReport(t, doctor.Doctor{AcceptKey: true}, other, "ok key")
	assertReport(t, doctor.Doctor{}, e, "FAIL key")
}

func TestPublicURL(t *testing.T) {
	t.Parallel()
	var d doctor.Doctor
	e := mergeEnv(newEnv(t), env{"PORTHOLE_URL": apptest.OwnURL})
	s := apptest.StartWith(t, e)
	own, _ := url.Parse(s.URL)
	e["PORTHOLE_URL"], e["PORT"] = s.URL, own.Port()
	assertReport(t, d, e, "ok admin", "ok public URL", "ok discovery", "ok 401 challenge", "ok OpenID provider: none")

	for public, expected := range map[string]string{
		apptest.StartTeam(t).URL:      "reaches a Porthole with another database",
		startServer(t, http.NotFound): "is answered by something other",
		startServer(t, http.RedirectHandler("/login",
			http.StatusFound).ServeHTTP): "redirects to /login",
		startServer(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusBadGateway)
		}): "does not answer",
	} {
		assertReport(t, d, mergeEnv(e, env{"PORTHOLE_URL": public}), "FAIL public URL: "+public+" "+expected)
	}

	// The server still runs with its old PORTHOLE_URL.
	moved := startServer(t, httputil.NewSingleHostReverseProxy(own).ServeHTTP)
	assertReport(t, d, mergeEnv(e, env{"PORTHOLE_URL": moved}), "ok public URL",
		"FAIL discovery: the server calls itself", "FAIL 401 challenge")
}

func TestInvitedAdminDoesNotCount(t *testing.T) {
	t.Parallel()
	e := newEnv(t)
	s := apptest.StartWith(t, e)
	link, err := s.Auth.Invite(t.Context(), identity.Operator, "ada@example.com", identity.Admin)
	if err != nil {
		t.Fatal(err)
	}
	e["PORTHOLE_URL"] = "http://127.0.0.1:0"
	assertReport(t, doctor.Doctor{}, e, "warn admin: no admin can sign in")

	team := apptest.StartWith(t, mergeEnv(e, env{"PORTHOLE_URL": apptest.OwnURL}))
	team.AnonymousClient().Post(strings.TrimPrefix(link, s.URL), url.Values{"password": {"a few unrelated words"}}).
		Is(303)
	assertReport(t, doctor.Doctor{}, e, "ok admin: 2 admins") // with the test server's own
}

func TestProvider(t *testing.T) {
	t.Parallel()
	issuer := startServer(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch _, secret, _ := r.BasicAuth(); {
		case r.URL.Path == "/.well-known/openid-configuration":
			fmt.Fprintf(w, `{"issuer": "http://%s", "token_endpoint": "http://%[1]s/token"}`, r.Host)
		case secret == "right":
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprint(w, `{"error": "invalid_grant"}`)
		default:
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprint(w, `{"error": "invalid_client"}`)
		}
	})
	var d doctor.Doctor
	e := mergeEnv(newEnv(t), env{"PORTHOLE_URL": "http://127.0.0.1:0",
		"PORTHOLE_OIDC_ISSUER": issuer, "PORTHOLE_OIDC_CLIENT_ID": "porthole", "PORTHOLE_OIDC_CLIENT_SECRET": "right"})
	assertReport(t, d, e, "ok OpenID provider: "+issuer)
	assertReport(t, d, mergeEnv(e, env{"PORTHOLE_OIDC_CLIENT_SECRET": "wrong"}),
		"FAIL OpenID provider: it refuses the client")
	assertReport(t, d, mergeEnv(e, env{"PORTHOLE_OIDC_ISSUER": issuer + "/tenant"}),
		"FAIL OpenID provider: "+issuer+"/tenant/.well-known")
	assertReport(t, d, mergeEnv(e, env{"PORTHOLE_OIDC_ISSUER": strings.Replace(issuer, "127.0.0.1", "localhost",
		1) + "/"}), "FAIL OpenID provider: it calls itself")
}
