package datasource

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/porthole-mcp/porthole/internal/limit"
	"github.com/porthole-mcp/porthole/internal/postgres"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

const (
	defaultMaxConns       = 12      // unless the URL sets pool_max_conns
	maxConnsPerUser       = 4       // and at most a third of the pool, rounded up
	maxRowBytes           = 8 << 20 // a longer row is rejected before it is read
	defaultConnectTimeout = 5 * time.Second
)

// A Source is the connection pool of one [Config]. It connects at its first use, and
// retries at each use after a failure.
type Source struct {
	config  Config
	options Options

	pool        *pgxpool.Pool      // nil if config.Err is set
	watchdog    *postgres.Watchdog // likewise
	connPermits limit.Semaphore    // one permit for each connection

	hasLogin      atomic.Bool // config.EnsureLogin has succeeded
	isUnreachable atomic.Bool
}

func newSource(config Config, options Options) *Source {
	s := &Source{config: config, options: options}
	maxConns := int32(defaultMaxConns)
	if config.Err == nil {
		maxConns = cmp.Or(config.Pool.MaxConns, maxConns)
		s.config.Err = s.createPool(maxConns)
	}
	if s.config.Err != nil {
		options.Log.Warn("a source is off", "source", config.Name, "error", s.config.Err)
	}
	s.connPermits = limit.Semaphore{
		Name:         "queries",
		PerUser:      int64(min(maxConnsPerUser, (maxConns+2)/3)),
		Global:       int64(maxConns),
		MaxQueued:    32,
		QueueTimeout: 20 * time.Second,
	}
	return s
}

// createPool sets s.pool and s.watchdog, without connecting.
func (s *Source) createPool(maxConns int32) (err error) {
	config := s.config.Pool.Copy()
	config.MaxConns = maxConns
	config.MinConns, config.MinIdleConns = 0, 0
	config.AfterConnect = s.checkReadOnlyRole
	config.ConnConfig.MaxProtocolMessageBodyLen = maxRowBytes
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeExec // leaves nothing prepared, for PgBouncer
	config.ConnConfig.ConnectTimeout = s.getConnectTimeout()
	config.PingTimeout = s.getConnectTimeout() // a firewall may have dropped an idle connection
	s.watchdog = postgres.NewWatchdog(&config.ConnConfig.Config)
	s.pool, err = pgxpool.NewWithConfig(context.Background(), config)
	return err
}

func (s *Source) getConnectTimeout() time.Duration {
	return cmp.Or(s.config.Pool.ConnConfig.ConnectTimeout, defaultConnectTimeout)
}

func (s *Source) close() {
	if s.pool != nil {
		s.pool.Close()
	}
}

// Name returns the name by which tools select s.
func (s *Source) Name() string { return s.config.Name }

// IsUnreachable reports whether the last attempt to acquire a connection failed.
func (s *Source) IsUnreachable() bool { return s.isUnreachable.Load() }

// acquireConn returns a connection whose login is read-only. Its error may contain an address or
// a login, so users receive it only through [Source.explainConnectionError].
func (s *Source) acquireConn(ctx context.Context) (*pgxpool.Conn, error) {
	if s.config.Err != nil {
		return nil, usererr.Errorf("The source %q is off, as %v", s.Name(), s.config.Err)
	}
	if s.config.EnsureLogin != nil && !s.hasLogin.Load() {
		err := s.config.EnsureLogin(ctx)
		if err != nil {
			return nil, err
		}
		s.hasLogin.Store(true)
	}
	conn, err := s.pool.Acquire(ctx)
	s.isUnreachable.Store(err != nil)
	// An outage does not invalidate the login, and EnsureLogin may wait for every running import.
	if err != nil && ctx.Err() == nil && !postgres.IsUnavailable(err) {
		s.hasLogin.Store(false)
	}
	return conn, err
}

// explainConnectionError logs err, and returns a [usererr.Error] with its category but no address or login.
func (s *Source) explainConnectionError(err error) error {
	if userErr, ok := errors.AsType[*usererr.Error](err); ok {
		return userErr
	}
	s.options.Log.Warn("cannot reach a source", "source", s.Name(), "error", err)
	reason := "does not answer"
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		if !postgres.IsUnavailable(pgErr) { // PgBouncer reports an unavailable server with a PgError too
			reason = "refused the connection"
		}
		reason = cmp.Or(reasonsBySQLState[pgErr.Code], reason)
	}
	return usererr.Errorf("The source %q %s. Porthole tries it again at each call; "+
		"`porthole doctor` and the server's log have the cause.", s.Name(), reason)
}

// https://www.postgresql.org/docs/current/errcodes-appendix.html
var reasonsBySQLState = map[string]string{
	"28P01": "refused the password",
	"3D000": "names a database that does not exist",
	"53300": "has no connection to spare",
	"57P01": "ended the connection",
	"57P03": "is starting or stopping",
}
