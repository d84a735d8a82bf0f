package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	// defaultStartupTimeout is how long [Open] waits for a server, which a managed service may first have to resume.
	defaultStartupTimeout = 30 * time.Second
	startupRetryInterval  = 500 * time.Millisecond
)

// waitForServer returns the server's major version. It retries for up to timeout while the server may be starting,
// and then returns the last attempt's error.
func waitForServer(ctx context.Context, pool *pgxpool.Pool, timeout time.Duration, log *slog.Logger) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	version, err := getServerVersion(ctx, pool)
	if mayBeStarting(err) && log != nil {
		log.Info("waiting for Postgres", "address", formatAddress(pool.Config().ConnConfig), "timeout", timeout)
	}
	for mayBeStarting(err) {
		select {
		case <-ctx.Done():
			return 0, err
		case <-time.After(startupRetryInterval):
		}
		previousErr := err
		version, err = getServerVersion(ctx, pool)
		if err != nil && ctx.Err() != nil {
			return 0, previousErr // err only says that timeout interrupted this attempt
		}
	}
	return version, err
}

// mayBeStarting reports whether err comes from a server, or a proxy for one, that is not ready yet.
// A closed port, an unknown host and a rejected login are configuration errors, which are reported at once.
func mayBeStarting(err error) bool {
	if SQLState(err) != "" {
		return IsUnavailable(err)
	}
	isTimeout := IsUnresponsive(err) || errors.Is(err, context.DeadlineExceeded)
	isDropped := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET)
	return isTimeout || isDropped
}

// getServerVersion returns the major version of a server that answers a ping.
func getServerVersion(ctx context.Context, pool *pgxpool.Pool) (major int, err error) {
	conn, err := pool.Acquire(ctx)
	if err != nil {
		return 0, err
	}
	defer conn.Release()

	// PgBouncer accepts a login even while the server behind it is down.
	ctx, cancel := context.WithTimeout(ctx, pool.Config().ConnConfig.ConnectTimeout)
	defer cancel()
	err = conn.Ping(ctx)
	if err != nil {
		return 0, err
	}
	_, err = fmt.Sscanf(conn.Conn().PgConn().ParameterStatus("server_version"), "%d", &major)
	return major, err
}
