// Package postgres opens and migrates Porthole's database: the one that a URL
// names, or else an embedded one.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/porthole-mcp/porthole/internal/postgres/embedded"
)

const (
	defaultMaxConns = 16
	connectTimeout  = 5 * time.Second
)

// Options selects the database to open.
type Options struct {
	URL     string       // a Postgres to use; empty for the embedded one
	DataDir string       // where the embedded one lives; empty for DefaultDataDir
	Mirror  string       // where to download Postgres from if none is installed; empty for upstream
	Log     *slog.Logger // nil logs nothing
}

// DB is a connection pool, with a reference to the embedded cluster if it uses one.
type DB struct {
	*pgxpool.Pool
	cluster *embedded.Cluster
}

// Open connects to the database, and first starts the embedded one if opts.URL is empty. An error
// is a single line that names the solution and contains no password.
func Open(ctx context.Context, opts Options) (*DB, error) {
	opts.URL = strings.TrimSpace(opts.URL)
	if opts.URL != "" {
		pool, err := openPool(ctx, opts, nil)
		if err != nil {
			return nil, err
		}
		return &DB{Pool: pool}, nil
	}

	if opts.DataDir == "" {
		var err error
		opts.DataDir, err = DefaultDataDir()
		if err != nil {
			return nil, err
		}
	}
	cluster, err := embedded.Start(ctx, embedded.Options{Dir: opts.DataDir, Mirror: opts.Mirror, Log: opts.Log})
	if err != nil {
		return nil, singleLineError{err}
	}
	opts.URL = cluster.URL()
	pool, err := openPool(ctx, opts, cluster)
	if err != nil {
		return nil, singleLineError{errors.Join(err, cluster.Close())}
	}
	return &DB{Pool: pool, cluster: cluster}, nil
}

// Close waits for the connections in use, closes the pool and detaches from the embedded cluster,
// which stops unless another process is using it.
func (db *DB) Close() error {
	db.Pool.Close()
	if db.cluster == nil {
		return nil
	}
	return db.cluster.Close()
}

// DatabaseInfo is the result of [DB.Describe].
type DatabaseInfo struct {
	Name       string
	Version    string // of Postgres, such as "18.1"
	IsReadOnly bool
}

// Describe returns the database's name, server version and read-only state.
func (db *DB) Describe(ctx context.Context) (info DatabaseInfo, err error) {
	err = db.QueryRow(ctx, `
		SELECT current_database(), split_part(current_setting('server_version'), ' ', 1),
			current_setting('transaction_read_only')::boolean`).Scan(&info.Name, &info.Version, &info.IsReadOnly)
	return info, err
}

// restartOnDialError returns a DialFunc that, if dial fails, restarts cluster and dials again.
func restartOnDialError(cluster *embedded.Cluster, dial pgconn.DialFunc) pgconn.DialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err == nil {
			return conn, nil
		}
		if err := cluster.Restart(ctx); err != nil {
			return nil, err
		}
		return dial(ctx, network, address)
	}
}

// openPool opens a pool on opts.URL. cluster is nil unless that is the embedded cluster's URL.
func openPool(ctx context.Context, opts Options, cluster *embedded.Cluster) (*pgxpool.Pool, error) {
	config, err := ParseURL("DATABASE_URL", opts.URL)
	if err != nil {
		return nil, err
	}
	startupTimeout := cmp.Or(config.ConnConfig.ConnectTimeout, defaultStartupTimeout)
	config.MaxConns = cmp.Or(config.MaxConns, max(defaultMaxConns, config.MinConns))
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, connectTimeout)
	// A firewall may have dropped an idle connection.
	config.PingTimeout = cmp.Or(config.PingTimeout, config.ConnConfig.ConnectTimeout)
	if cluster == nil && !strings.Contains(opts.URL, "default_query_exec_mode") {
		// Named prepared statements do not survive PgBouncer's transaction
		// mode. Cached descriptions do, and also take one round trip.
		config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	if cluster != nil {
		config.ConnConfig.DialFunc = restartOnDialError(cluster, config.ConnConfig.DialFunc)
	}
	NewWatchdog(&config.ConnConfig.Config)
	config.AfterConnect = setDefaultIsolation
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return nil, newInvalidURLError("DATABASE_URL")
	}
	version, err := waitForServer(ctx, pool, startupTimeout, opts.Log)
	switch {
	case err != nil && ctx.Err() != nil:
		err = ctx.Err()
	case err != nil:
		err = explainConnectError(err, config.ConnConfig)
	case version < embedded.MinVersion:
		err = fmt.Errorf(
			"the server at %s is Postgres %d: upgrade it, or point DATABASE_URL at version %d or later",
			formatAddress(config.ConnConfig), version, embedded.MinVersion)
	default:
		return pool, nil
	}
	pool.Close()
	return nil, err
}
