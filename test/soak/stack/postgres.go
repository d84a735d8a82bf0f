//go:build unix

package stack

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/porthole-mcp/porthole/internal/postgres/embedded"
)

// The signals for Postgres's shutdown modes.
const (
	Fast      = syscall.SIGINT  // it ends every session, and writes a checkpoint
	Immediate = syscall.SIGQUIT // it just exits, and recovers from its log as after a crash
)

// Postgres is the stack's cluster. It has the default settings, and so fsync.
type Postgres struct {
	Admin    *pgxpool.Pool // the superuser's, not through PgBouncer
	Port     int
	Password string // of the superuser and of Porthole's login

	cluster *embedded.Cluster
	pidFile string
}

// startPostgres gives Porthole a login like a managed Postgres's.
func startPostgres(ctx context.Context, dir string, port int) (*Postgres, error) {
	cluster, err := embedded.Start(ctx,
		embedded.Options{Dir: dir, Settings: []string{"listen_addresses=127.0.0.1", fmt.Sprint("port=", port)}})
	if err != nil {
		return nil, err
	}
	p := &Postgres{cluster: cluster, pidFile: filepath.Join(dir, "postgres", "data", "postmaster.pid")}
	p.Admin, err = pgxpool.New(ctx, cluster.URL())
	if err != nil {
		return p, err
	}
	config := p.Admin.Config().ConnConfig
	p.Port, p.Password = int(config.Port), config.Password
	_, err = p.Admin.Exec(ctx, "CREATE ROLE porthole LOGIN CREATEROLE PASSWORD '"+p.Password+
		"'; ALTER DATABASE porthole OWNER TO porthole")
	return p, err
}

// Stop sends signal, and returns once Postgres has shut down.
func (p *Postgres) Stop(ctx context.Context, signal syscall.Signal) error {
	text, err := os.ReadFile(p.pidFile)
	if err != nil {
		return err
	}
	var pid int
	if _, err := fmt.Sscan(string(text), &pid); err != nil {
		return err
	}
	if err := syscall.Kill(pid, signal); err != nil {
		return err
	}
	defer p.Admin.Reset()
	return WaitUntil(ctx, "Postgres has stopped", func() bool {
		_, err := os.Stat(p.pidFile)
		return err != nil
	})
}

// Start returns as soon as Postgres accepts connections again.
func (p *Postgres) Start(ctx context.Context) error { return p.cluster.Restart(ctx) }

func (p *Postgres) close() error {
	if p.Admin != nil {
		p.Admin.Close()
	}
	return p.cluster.Close()
}

// Connections counts what the replicas hold of the database.
type Connections struct {
	Bouncer  int // PgBouncer's clients
	Postgres int // sessions
	Stuck    int // sessions that have been in one transaction for longer than [IdleTimeout]
}

// Connections returns the counts that PgBouncer and Postgres report.
func (s *Stack) Connections(ctx context.Context) (c Connections, err error) {
	console, err := pgx.Connect(ctx, s.bouncerURL("pgbouncer"))
	if err != nil {
		return c, err
	}
	defer console.Close(ctx)
	clients, err := console.PgConn().Exec(ctx, "SHOW CLIENTS").ReadAll()
	if err != nil {
		return c, err
	}
	c.Bouncer = len(clients[0].Rows) - 1 // the console is one
	err = s.Postgres.Admin.QueryRow(ctx, `
		SELECT count(*), count(*) FILTER (WHERE xact_start < now() - $1::interval)
		FROM pg_stat_activity WHERE usename LIKE 'porthole%'`, IdleTimeout).Scan(&c.Postgres, &c.Stuck)
	return c, err
}
