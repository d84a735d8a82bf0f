package app

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/porthole-mcp/porthole/internal/audit"
	"github.com/porthole-mcp/porthole/internal/diagnostic"
	"github.com/porthole-mcp/porthole/internal/limit"
	"github.com/porthole-mcp/porthole/internal/postgres"
	"github.com/porthole-mcp/porthole/internal/secret"
	"github.com/porthole-mcp/porthole/internal/settings"
)

// Services are the resources and settings that all apps share.
type Services struct {
	DB   *postgres.DB
	Log  *slog.Logger
	Key  secret.Key
	URL  string            // the public base URL, without a trailing slash
	Port int               // the listening port, which behind a proxy differs from URL's
	Env  map[string]string // the environment and .env; see [Host.ReadSettings]

	Team bool // false in local mode, which has one user

	// Closing is closed when shutdown begins. Shutdown waits for calls, so a long poll should return then.
	Closing <-chan struct{}

	Retention time.Duration // see [Host.Prune]; 0 keeps everything

	// Heavy limits work that saturates a core or allocates tens of megabytes, to one task per user across all apps.
	Heavy *limit.Semaphore
}

// A Host is one app's handle on the server.
type Host struct {
	Services

	app      App
	runtime  *Runtime
	view     *View // the app's default view
	mountErr error // from adding views; [Runtime.Mount] returns it
}

// ReadSettings fills the struct that target points to from the environment and .env. [settings.Parse] lists its
// tags. The error names the invalid setting and its valid form: return it from Mount.
func (h *Host) ReadSettings(target any) error { return settings.Parse(h.Env, target) }

// OnStart registers f to run after the migrations and before the first call.
// An error stops the server, so it should say how to fix the problem.
func (h *Host) OnStart(f func(context.Context) error) {
	h.runtime.startHooks = append(h.runtime.startHooks, func(ctx context.Context) error {
		if err := f(ctx); err != nil {
			return fmt.Errorf("%s: %w", h.app.Name, err)
		}
		return nil
	})
}

// OnStop registers f to run after the last call has finished.
func (h *Host) OnStop(f func()) { h.runtime.stopHooks = append(h.runtime.stopHooks, f) }

// OnCheck registers f as a check of `porthole doctor`, which runs it after the app has started.
// Only the operator reads the finding.
func (h *Host) OnCheck(f func(context.Context) diagnostic.Finding) {
	h.runtime.checks = append(h.runtime.checks, f)
}

// Audit records a write or a decision in tx, so that both commit atomically.
// action is a verb, which the log prefixes with the app's name.
func (h *Host) Audit(ctx context.Context, tx postgres.Querier, c Caller, action, object, detail string) error {
	return audit.Write(ctx, tx, audit.NewEntry(c, h.app.Name+"."+action, object, detail))
}

// AuditRead records a read that is about to happen. The entry is buffered, and stored within about a second.
func (h *Host) AuditRead(ctx context.Context, c Caller, action, object, detail string) error {
	return h.runtime.Reads.Add(ctx, audit.NewEntry(c, h.app.Name+"."+action, object, detail))
}
