// Package server connects the apps to the database and the transports.
package server

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/audit"
	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/config"
	"github.com/porthole-mcp/porthole/internal/diagnostic"
	"github.com/porthole-mcp/porthole/internal/jobs"
	"github.com/porthole-mcp/porthole/internal/postgres"
	"github.com/porthole-mcp/porthole/internal/web"
)

const (
	auditFlushInterval = time.Second
	auditFlushTimeout  = 10 * time.Second
)

// Options are the inputs of [Open] and [RunStdio].
type Options struct {
	Config config.Config
	Log    *slog.Logger
	Files  fs.FS     // contains views/dist and migrations
	Apps   []app.App // Config.Apps selects among these
}

// A Server is a set of started apps on an open database.
type Server struct {
	Auth    *auth.Store
	Runtime *app.Runtime

	config         config.Config
	log            *slog.Logger
	files          fs.FS
	db             *postgres.DB
	apps           []app.App
	menu           []web.MenuItem // the apps' items, then the server's
	admission      *admission
	handler        http.Handler
	metricsHandler http.Handler
	signalClosing  func() // closes [app.Services.Closing]
}

// Open connects to Postgres, migrates it, and starts the selected apps. The caller must Close the server.
func Open(ctx context.Context, opts Options) (*Server, error) {
	return openWithMCP(ctx, opts, newMCPServer(opts.Log))
}

// openWithMCP is [Open] for an mcpServer that may already be serving.
func openWithMCP(ctx context.Context, opts Options, mcpServer *mcp.Server) (*Server, error) {
	cfg := opts.Config
	apps, err := selectApps(opts.Apps, cfg.Apps)
	if err != nil {
		return nil, err
	}
	db, err := postgres.Open(ctx, postgres.Options{
		URL: cfg.DatabaseURL, DataDir: cfg.DataDir, Mirror: cfg.Mirror, Log: opts.Log,
	})
	if err != nil {
		return nil, err
	}
	closing := make(chan struct{})
	s := &Server{
		Auth:          auth.NewStore(db, cfg.BaseURL()),
		config:        cfg,
		log:           opts.Log,
		files:         opts.Files,
		db:            db,
		apps:          apps,
		admission:     newAdmission(),
		signalClosing: sync.OnceFunc(func() { close(closing) }),
	}
	s.Runtime = app.NewRuntime(app.Services{
		DB:        db,
		Log:       opts.Log,
		Key:       cfg.Key,
		URL:       cfg.BaseURL(),
		Port:      cfg.Port,
		Env:       cfg.Env,
		Team:      cfg.Team(),
		Closing:   closing,
		Retention: cfg.Retention,
		Heavy:     newHeavySemaphore(),
	}, mcpServer, s.readView)
	s.Runtime.Reads = &audit.Buffer{DB: db.Pool}
	if err := s.startApps(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// startApps migrates the database, mounts and starts the apps, and builds the HTTP handler.
func (s *Server) startApps(ctx context.Context) error {
	if err := s.migrateDatabase(ctx); err != nil {
		return err
	}
	for _, a := range s.apps {
		if err := s.Runtime.Mount(a); err != nil {
			return err
		}
	}
	if err := s.Runtime.Start(ctx); err != nil {
		return err
	}
	s.addCallMiddleware()
	var err error
	s.handler, err = s.newRouter()
	return err
}

func (s *Server) migrateDatabase(ctx context.Context) error {
	migrations, err := fs.Sub(s.files, "migrations")
	if err != nil {
		return err
	}
	schemas := []string{"core"}
	for _, a := range s.apps {
		if _, err := fs.Stat(migrations, a.Name); err == nil { // an app need not have tables
			schemas = append(schemas, a.Name)
		}
	}
	return postgres.Migrate(ctx, s.db.Pool, migrations, schemas...)
}

// addCallMiddleware adds, from the inside out, the limit on view reads, the rate limit and the metrics.
// The last two are added only if they are enabled.
func (s *Server) addCallMiddleware() {
	s.Runtime.MCP.AddReceivingMiddleware(s.admission.limitViewReads)
	tools := map[string]app.Tool{}
	for _, signature := range s.Runtime.Tools() {
		tools[signature.Name] = signature.Tool
	}
	if s.config.RateLimit > 0 {
		s.Runtime.MCP.AddReceivingMiddleware(limitCalls(s.config.RateLimit, tools))
	}
	if s.config.MetricsAddr != "" {
		s.addMetrics(tools)
	}
}

// Check returns the findings of every app's checks, for `porthole doctor`.
func (s *Server) Check(ctx context.Context) []diagnostic.Finding { return s.Runtime.RunChecks(ctx) }

// startJobs starts the server's and the apps' background jobs. stop cancels them and waits for them to return.
func (s *Server) startJobs() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	// A flush ignores ctx: if it were cancelled after its commit, its entries would be stored twice.
	flushAudit := func(context.Context) error { return s.flushAudit() }
	pruneTokens := func(ctx context.Context) (time.Duration, error) {
		err := s.Auth.Prune(ctx)
		return jobs.GetIdleDelay(), err
	}
	var running sync.WaitGroup
	running.Go(func() { jobs.RunPeriodically(ctx, s.log, auditFlushInterval, "audit", flushAudit) })
	running.Go(func() { jobs.RunWorker(ctx, s.log, "expired tokens", nil, pruneTokens) })
	running.Go(func() { s.Runtime.RunJobs(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}

func (s *Server) flushAudit() error {
	ctx, cancel := context.WithTimeout(context.Background(), auditFlushTimeout)
	defer cancel()
	return s.Runtime.Reads.Flush(ctx)
}

// Close stops the apps, flushes the audit log and closes the database.
func (s *Server) Close() error {
	s.Runtime.Stop()
	return errors.Join(s.flushAudit(), s.db.Close())
}

// selectApps returns the apps that selected names, or all of them if it is empty. An unknown name is an error.
func selectApps(apps []app.App, selected []string) ([]app.App, error) {
	var available []string
	for _, a := range apps {
		available = append(available, a.Name)
	}
	for _, name := range selected {
		if !slices.Contains(available, name) {
			return nil, fmt.Errorf("PORTHOLE_APPS names %q, which is not an app: choose from %s",
				name, strings.Join(available, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(apps), func(a app.App) bool {
		return len(selected) > 0 && !slices.Contains(selected, a.Name)
	}), nil
}

// readView is the server's [app.ViewReader].
func (s *Server) readView(name string) (string, error) {
	html, err := fs.ReadFile(s.files, "views/dist/"+name+".html")
	if err != nil {
		return "", fmt.Errorf("the view %q is not in this binary: run `make views` and build again", name)
	}
	return string(html), nil
}
