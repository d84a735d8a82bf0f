// Package doctor checks a deployment, from its settings to its public URL, and reports a solution
// for each problem.
package doctor

import (
	"context"
	"io/fs"
	"log/slog"
	"strings"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/config"
	"github.com/porthole-mcp/porthole/internal/diagnostic"
	"github.com/porthole-mcp/porthole/internal/server"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

// A Doctor runs the checks.
type Doctor struct {
	Settings   func() (config.Config, error)
	Files      fs.FS  // see [server.Options.Files]
	EnvExample string // the text of .env.example
	Apps       []app.App
	AcceptKey  bool // see [server.Server.AcceptKey]
	Log        *slog.Logger
	Report     func(diagnostic.Finding)
}

// Run reports each check as it completes, and skips those that depend on a failed one. It returns
// only the error of closing the database.
func (d Doctor) Run(ctx context.Context) error {
	cfg, err := d.Settings()
	if err != nil {
		d.Report(diagnostic.Fail.NewFinding("settings", "%v", err))
		return nil
	}
	if cfg.Team() {
		d.Report(diagnostic.Pass.NewFinding("settings", "team mode, at %s", cfg.URL))
	} else {
		d.Report(diagnostic.Pass.NewFinding("settings",
			"local mode: one person and no sign-in. PORTHOLE_URL turns team mode on"))
	}
	if names := findUnknownSettings(cfg.Env, d.EnvExample); len(names) > 0 {
		d.Report(diagnostic.Warn.NewFinding("settings",
			"Porthole ignores %s: check the spelling against .env.example", strings.Join(names, ", ")))
	}

	s, err := server.Open(ctx, server.Options{Config: cfg, Log: d.Log, Files: d.Files, Apps: d.Apps})
	if err != nil {
		d.Report(diagnostic.Fail.NewFinding("start-up", "%v", err))
		return nil
	}
	d.Report(checkDatabase(ctx, cfg, s))
	deployment, key := d.checkKey(ctx, s)
	d.Report(key)
	// An app's check may write values that are derived from the key, such as a password.
	if key.Status == diagnostic.Pass {
		for _, f := range s.Check(ctx) {
			d.Report(f)
		}
	}

	if !cfg.Team() {
		d.Report(checkLocalServer(ctx, cfg, deployment.Mark))
		return s.Close()
	}
	d.Report(checkAdmins(ctx, s))
	reachability := checkPublicURL(ctx, cfg, deployment.Mark)
	d.Report(reachability)
	if reachability.Status == diagnostic.Pass {
		d.Report(checkDiscovery(ctx, cfg.URL))
		d.Report(checkChallenge(ctx, cfg.URL))
	}
	d.Report(checkHostedClients(ctx, cfg.URL))
	d.Report(checkProvider(ctx, cfg))
	return s.Close()
}

func checkDatabase(ctx context.Context, cfg config.Config, s *server.Server) diagnostic.Finding {
	const subject = "database"
	info, err := s.Auth.DB.Describe(ctx)
	switch {
	case err != nil:
		return diagnostic.Fail.NewFinding(subject, "%v: check that Postgres is up", err)
	case info.IsReadOnly:
		return diagnostic.Fail.NewFinding(subject,
			"%s is read-only: point DATABASE_URL at the primary, and check that its disk is not full", info.Name)
	case cfg.DatabaseURL == "":
		return diagnostic.Pass.NewFinding(subject,
			"the embedded Postgres %s, in %s, is migrated", info.Version, cfg.DataDir)
	}
	return diagnostic.Pass.NewFinding(subject, "%s, on Postgres %s, is migrated", info.Name, info.Version)
}

// checkKey checks that the database was first used with the configured key. With d.AcceptKey, it
// first records that key.
func (d Doctor) checkKey(ctx context.Context, s *server.Server) (server.Deployment, diagnostic.Finding) {
	const subject = "key"
	if d.AcceptKey {
		if err := s.AcceptKey(ctx); err != nil {
			return server.Deployment{}, diagnostic.Fail.NewFinding(subject, "cannot record it: %v", err)
		}
	}
	deployment, err := s.Deployment(ctx)
	switch {
	case err != nil:
		return deployment, diagnostic.Fail.NewFinding(subject,
			"cannot read which key the database was used with: %v", err)
	case deployment.OtherKey:
		return deployment, diagnostic.Fail.NewFinding(subject,
			"this database was used with another key: set PORTHOLE_SECRET_KEY to that one, "+
				"which may be in secret.key in the old data directory. If it is gone, "+
				"run `porthole doctor --accept-key` and enter each stored secret again")
	}
	return deployment, diagnostic.Pass.NewFinding(subject, "this database has been served with no other")
}

func checkAdmins(ctx context.Context, s *server.Server) diagnostic.Finding {
	const subject = "admin"
	admins, err := auth.CountAdmins(ctx, s.Auth.DB)
	switch {
	case err != nil:
		return diagnostic.Fail.NewFinding(subject, "cannot read the people: %v", err)
	case admins.Total == 0:
		return diagnostic.Warn.NewFinding(subject,
			"there is none yet: open the link that the server prints at its start, "+
				"or run `porthole user add EMAIL --role admin`")
	case admins.Active == 0:
		return diagnostic.Warn.NewFinding(subject,
			"no admin can sign in: one must open their invitation. `porthole user list` names them, "+
				"and `porthole user link EMAIL` prints a new link")
	}
	return diagnostic.Pass.NewFinding(subject,
		"%s can sign in or use a token", textutil.Pluralize(admins.Active, "admin"))
}
