package app

import (
	"context"
	"log/slog"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/porthole-mcp/porthole/internal/audit"
	"github.com/porthole-mcp/porthole/internal/diagnostic"
	"github.com/porthole-mcp/porthole/internal/web"
)

// A Runtime is the server's side of the contract. It collects what the apps register through their [Host], in
// mount order, and runs it. Create one with [NewRuntime].
type Runtime struct {
	Services

	MCP   *mcp.Server    // receives the tools and views
	Mux   *http.ServeMux // receives the pages
	Reads *audit.Buffer  // receives the entries of [Host.AuditRead]; the server sets and flushes it

	readView ViewReader
	hosts    map[string]*Host

	tools      []Signature
	menu       []web.MenuItem
	startHooks []func(context.Context) error
	stopHooks  []func()
	jobs       []func(context.Context) // each returns when its context ends
	checks     []func(context.Context) diagnostic.Finding

	gate      Gate // nil if no app implements it
	gatedApps map[string]Gated
}

// A ViewReader returns the HTML document of the compiled view views/dist/<name>.html.
type ViewReader func(name string) (html string, err error)

// ReadPlaceholderView is a [ViewReader] for a [Runtime] that serves no views.
func ReadPlaceholderView(string) (string, error) { return "<!doctype html>", nil }

// NewRuntime returns a Runtime with no apps.
func NewRuntime(services Services, mcpServer *mcp.Server, readView ViewReader) *Runtime {
	return &Runtime{
		Services:  services,
		MCP:       mcpServer,
		Mux:       http.NewServeMux(),
		readView:  readView,
		hosts:     map[string]*Host{},
		gatedApps: map[string]Gated{},
	}
}

// ListTools returns the tools of a with default settings. It needs no database or compiled view.
func ListTools(a App) ([]Signature, error) {
	runtime := NewRuntime(Services{Log: slog.Default()}, mcp.NewServer(&mcp.Implementation{}, nil), ReadPlaceholderView)
	err := runtime.Mount(a)
	return runtime.Tools(), err
}

// Mount adds a's view and calls a.Mount. It returns that function's error, or one for a missing or invalid view.
func (r *Runtime) Mount(a App) error {
	if err := validateCSP(a); err != nil {
		return err
	}
	h := &Host{Services: r.Services, app: a, runtime: r}
	h.Log = r.Log.With("app", a.Name)
	h.view = h.addView(a.Name, a.Name, a.Title)
	r.hosts[a.Name] = h
	if err := a.Mount(h); err != nil {
		return err
	}
	return h.mountErr
}

// Host returns the Host of the mounted app with that name, or nil.
func (r *Runtime) Host(appName string) *Host { return r.hosts[appName] }

// Tools returns the tools of all mounted apps.
func (r *Runtime) Tools() []Signature { return r.tools }

// Menu returns the items of [Host.AddMenuItem].
func (r *Runtime) Menu() []web.MenuItem { return r.menu }

// Start runs the [Host.OnStart] functions, and stops at the first error.
func (r *Runtime) Start(ctx context.Context) error {
	for _, start := range r.startHooks {
		if err := start(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Stop runs the [Host.OnStop] functions.
func (r *Runtime) Stop() {
	for _, stop := range r.stopHooks {
		stop()
	}
}

// RunJobs runs the workers and periodic jobs. It returns after ctx has ended and all of them have returned.
func (r *Runtime) RunJobs(ctx context.Context) {
	var running sync.WaitGroup
	for _, job := range r.jobs {
		running.Go(func() { job(ctx) })
	}
	running.Wait()
}

// RunChecks returns the findings of the [Host.OnCheck] functions.
func (r *Runtime) RunChecks(ctx context.Context) []diagnostic.Finding {
	var findings []diagnostic.Finding
	for _, check := range r.checks {
		findings = append(findings, check(ctx))
	}
	return findings
}

// SignCardToken returns the card token that the named app's app-only tools would return to c for card.
func (r *Runtime) SignCardToken(appName string, c Caller, card Card) string {
	return r.hosts[appName].issueCardToken(c, card)
}

// PreviewRemoval calls [Gate.PreviewRemoval], if there is a gate.
func (r *Runtime) PreviewRemoval(ctx context.Context, userID int64) ([]string, error) {
	if r.gate == nil {
		return nil, nil
	}
	return r.gate.PreviewRemoval(ctx, userID)
}

// SettleMembershipChanges calls [Gate.SettleMembershipChanges], if there is a gate.
func (r *Runtime) SettleMembershipChanges(ctx context.Context) error {
	if r.gate == nil {
		return nil
	}
	return r.gate.SettleMembershipChanges(ctx)
}
