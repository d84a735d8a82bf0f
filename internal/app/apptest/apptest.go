// Package apptest runs apps in tests, with the real server on loopback, a Postgres database per test, and go-sdk's
// client.
package apptest

import (
	"context"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/porthole-mcp/porthole"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/config"
	"github.com/porthole-mcp/porthole/internal/diagnostic"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/postgres"
	"github.com/porthole-mcp/porthole/internal/postgres/pgtest"
	"github.com/porthole-mcp/porthole/internal/server"
)

// A Server is a running Porthole. Its embedded Client calls as the local user or, in team mode, as the first admin,
// admin@example.com.
type Server struct {
	*Client
	URL  string
	DB   *postgres.DB
	Auth *auth.Store

	server *server.Server
	apps   []app.App
	env    map[string]string
}

// Start serves apps until the test ends.
func Start(t testing.TB, apps ...app.App) *Server {
	t.Helper()
	return StartWith(t, nil, apps...)
}

// OwnURL is a value of PORTHOLE_URL that enables team mode at the test server's own address.
const OwnURL = "own"

// StartTeam is [Start] in team mode.
func StartTeam(t testing.TB, apps ...app.App) *Server {
	t.Helper()
	return StartWith(t, map[string]string{"PORTHOLE_URL": OwnURL}, apps...)
}

// Replica starts a second server with the same settings and database. Its URL field is its own, but in team mode the
// links that it returns have the first server's URL.
func (s *Server) Replica() *Server {
	s.t.Helper()
	return StartWith(s.t, s.env, s.apps...)
}

// StartWith is [Start] with settings.
func StartWith(t testing.TB, settings map[string]string, apps ...app.App) *Server {
	t.Helper()
	env := map[string]string{"PORTHOLE_SECRET_KEY": strings.Repeat("5a", 32)}
	maps.Copy(env, settings)
	if env["DATABASE_URL"] == "" {
		env["DATABASE_URL"] = pgtest.URL(t)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	requireNoError(t, err)
	env["PORT"] = strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	url := "http://localhost:" + env["PORT"]
	if env["PORTHOLE_URL"] == OwnURL {
		env["PORTHOLE_URL"] = url
	}
	cfg, err := config.Parse(env)
	requireNoError(t, err)

	log := slog.New(slog.NewTextHandler(t.Output(), nil))
	s, err := server.Open(t.Context(), server.Options{Config: cfg, Log: log, Files: porthole.Files, Apps: apps})
	requireNoError(t, err)
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- s.Serve(ctx, listener) }()
	t.Cleanup(func() {
		stop()
		requireNoError(t, <-served)
		requireNoError(t, s.Close())
	})
	running := &Server{Client: &Client{t: t}, URL: url, DB: s.Auth.DB, Auth: s.Auth, server: s, apps: apps, env: env}
	if cfg.Team() {
		running.Client = running.Person("admin@example.com", app.Admin)
	} else {
		running.Client = connectHTTP(t, url, nil)
	}
	return running
}

// Person adds a user, unless the email exists, and returns a client that calls as that user. In team mode it has a
// personal token.
func (s *Server) Person(email string, role app.Role) *Client {
	s.t.Helper()
	if s.env["PORTHOLE_URL"] == "" {
		p := s.ensurePerson(email, app.Member) // the first admin would replace the local user
		s.issueToken(p)                        // so that core.active_people includes p
		caller := app.Caller{ID: p.ID, Email: p.Email, Role: role, Client: "test"}
		return connectAs(s.t, s.Runtime().MCP, caller)
	}
	token := s.issueToken(s.ensurePerson(email, role))
	return connectHTTP(s.t, s.URL, http.Header{"Authorization": {"Bearer " + token}})
}

func (s *Server) issueToken(p auth.Person) string {
	s.t.Helper()
	token, err := s.Auth.CreatePersonalToken(s.t.Context(), identity.Operator, p.ID, "", 0)
	requireNoError(s.t, err)
	return token
}

// Browser is [Server.Person] with a session cookie instead of a token. It requires team mode.
func (s *Server) Browser(email string, role app.Role) *Client {
	s.t.Helper()
	cookie, err := s.Auth.StartSession(s.t.Context(), s.ensurePerson(email, role))
	requireNoError(s.t, err)
	return connectHTTP(s.t, s.URL, http.Header{"Cookie": {cookie.Name + "=" + cookie.Value}})
}

// AnonymousClient returns a client that has not signed in. It can only fetch pages.
func (s *Server) AnonymousClient() *Client { return newClient(s.t, s.URL, nil) }

func (s *Server) ensurePerson(email string, role app.Role) auth.Person {
	s.t.Helper()
	_, inviteErr := s.Auth.Invite(s.t.Context(), identity.Operator, email, role)
	p, err := s.Auth.GetPerson(s.t.Context(), email)
	if err != nil {
		s.t.Fatal(inviteErr, err)
	}
	return p
}

// Check returns the apps' findings for `porthole doctor`.
func (s *Server) Check() []diagnostic.Finding { return s.server.Check(s.t.Context()) }

// Host returns the Host of the named app.
func (s *Server) Host(name string) *app.Host { return s.Runtime().Host(name) }

// Runtime returns the server's side of the app contract.
func (s *Server) Runtime() *app.Runtime { return s.server.Runtime }

// NewDetachedHost returns a Host with that app name and the server's services, in a runtime of its own.
// The server does not see what is registered on it.
func (s *Server) NewDetachedHost(name string) *app.Host {
	s.t.Helper()
	runtime := app.NewRuntime(s.Runtime().Services, mcp.NewServer(&mcp.Implementation{}, nil), app.ReadPlaceholderView)
	runtime.Reads = s.Runtime().Reads
	requireNoError(s.t, runtime.Mount(app.App{Name: name, Mount: func(*app.Host) error { return nil }}))
	return runtime.Host(name)
}

// ExhaustHeavy acquires the default user's permit of [app.Services.Heavy] and disables its queue, so that heavy calls
// are rejected immediately. No call may be in flight.
func (s *Server) ExhaustHeavy() (release func()) {
	heavy := s.Host(s.apps[0].Name).Heavy
	heavy.MaxQueued = 0
	release, err := heavy.Acquire(s.t.Context(), identity.Operator.ID)
	requireNoError(s.t, err)
	return release
}

// Run runs one of the apps' subcommands, and returns its standard output.
func (s *Server) Run(stdin string, args ...string) (string, error) {
	root := &cobra.Command{SilenceErrors: true, SilenceUsage: true}
	for _, a := range s.apps {
		if a.Commands == nil {
			continue
		}
		root.AddCommand(a.Commands(func(command app.Command) func(*cobra.Command, []string) error {
			return func(cmd *cobra.Command, args []string) error {
				return command(cmd, s.Host(a.Name), identity.Operator, args)
			}
		})...)
	}
	var stdout strings.Builder
	root.SetArgs(args)
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&stdout)
	root.SetErr(s.t.Output())
	err := root.ExecuteContext(s.t.Context())
	return stdout.String(), err
}

// AppName is the name of what [App] returns.
const AppName = "host"

// App returns an app for one test. Its view is the built-in host's page, and it has no migrations.
func App(mount func(*app.Host)) app.App {
	return app.App{Name: AppName, Mount: func(h *app.Host) error {
		mount(h)
		return nil
	}}
}

// WaitUntil polls until isDone returns true, and fails the test after 30 seconds.
func WaitUntil(t testing.TB, description string, isDone func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !isDone(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting until %s", description)
		}
	}
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
