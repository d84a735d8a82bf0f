package postgres

import (
	"context"
	"errors"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	// stallTimeout is how long a read or write may block before the server is probed.
	stallTimeout = 3 * time.Second
	// failFastPeriod is how long dials fail after a failed probe, so that queued
	// and retried calls do not each wait for the connect timeout.
	failFastPeriod = time.Second
)

// errUnresponsive is the error of I/O that a [Watchdog] aborted.
var errUnresponsive = errors.New("the database does not answer")

// IsUnresponsive reports whether err means that the server neither answered nor refused a connection.
func IsUnresponsive(err error) bool {
	_, isConnectError := errors.AsType[*pgconn.ConnectError](err)
	isTimeout := errors.Is(err, context.DeadlineExceeded) || errors.Is(err, os.ErrDeadlineExceeded)
	return isConnectError && isTimeout || errors.Is(err, errUnresponsive)
}

// A Watchdog aborts the connections to a server that has stopped answering, as
// when it is frozen or the network drops its packets. On one connection that
// looks like a slow query. So when none has received data for stallTimeout, the
// watchdog opens a new one, and aborts them all if that times out too.
type Watchdog struct {
	config *pgconn.Config // with the unwatched DialFunc
	conns  sync.Map       // the open connections, as *watchedConn keys

	isProbing     atomic.Bool
	lastReceived  atomic.Int64 // from getUptime
	failFastUntil atomic.Int64 // from getUptime
}

var processStart = time.Now()

// getUptime returns a monotonic time in nanoseconds.
func getUptime() int64 { return int64(time.Since(processStart)) }

// NewWatchdog watches every connection made with config, whose DialFunc it
// replaces. config.ConnectTimeout must be set, as it bounds the probe.
func NewWatchdog(config *pgconn.Config) *Watchdog {
	w := &Watchdog{config: config.Copy()}
	config.DialFunc = w.dial
	return w
}

// IsResponsive reports whether the server answers a ping on a new connection
// within timeout. A refusal, such as "too many connections", is an answer.
func (w *Watchdog) IsResponsive(ctx context.Context, timeout time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	conn, err := pgconn.ConnectConfig(ctx, w.config)
	if err != nil {
		return !IsUnresponsive(err)
	}
	defer conn.Close(ctx)
	// PgBouncer accepts a login even while the server behind it is frozen.
	return conn.Ping(ctx) == nil || ctx.Err() == nil
}

func (w *Watchdog) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if getUptime() < w.failFastUntil.Load() {
		return nil, errUnresponsive
	}
	inner, err := w.config.DialFunc(ctx, network, address)
	if err != nil {
		return nil, err
	}
	conn := &watchedConn{Conn: inner, watchdog: w}
	conn.stallTimer = time.AfterFunc(stallTimeout, conn.checkStall)
	w.conns.Store(conn, nil)
	return conn, nil
}

// probeServer aborts every connection if the server is unresponsive. It sends no
// ping, which would also time out behind a PgBouncer whose pool is merely busy.
func (w *Watchdog) probeServer() {
	lastReceived := w.lastReceived.Load()
	if getUptime()-lastReceived < int64(stallTimeout/2) || !w.isProbing.CompareAndSwap(false, true) {
		return
	}
	defer w.isProbing.Store(false)
	probe, err := pgconn.ConnectConfig(context.Background(), w.config)
	if err == nil {
		_ = probe.Close(context.Background())
	}
	if !IsUnresponsive(err) || w.lastReceived.Load() != lastReceived {
		w.lastReceived.Store(getUptime())
		return
	}
	w.failFastUntil.Store(getUptime() + int64(failFastPeriod))
	for key := range w.conns.Range {
		conn := key.(*watchedConn)
		conn.isAborted.Store(true)
		_ = conn.Close()
	}
}

// A watchedConn has its watchdog probe the server while a read or write is blocked.
type watchedConn struct {
	net.Conn
	watchdog     *Watchdog
	stallTimer   *time.Timer
	pendingCount atomic.Int32 // reads and writes in progress
	isAborted    atomic.Bool
}

func (c *watchedConn) Read(buffer []byte) (int, error) {
	c.beginIO()
	n, err := c.Conn.Read(buffer)
	if n > 0 {
		c.watchdog.lastReceived.Store(getUptime())
	}
	return n, c.endIO(err)
}

func (c *watchedConn) Write(buffer []byte) (int, error) {
	c.beginIO()
	n, err := c.Conn.Write(buffer)
	return n, c.endIO(err)
}

func (c *watchedConn) Close() error {
	c.watchdog.conns.Delete(c)
	return c.Conn.Close()
}

func (c *watchedConn) beginIO() {
	c.pendingCount.Add(1)
	c.stallTimer.Reset(stallTimeout)
}

// endIO returns err, or errUnresponsive if the watchdog caused it.
func (c *watchedConn) endIO(err error) error {
	c.pendingCount.Add(-1)
	if err != nil && c.isAborted.Load() {
		return errUnresponsive
	}
	return err
}

func (c *watchedConn) checkStall() {
	if c.pendingCount.Load() > 0 {
		c.watchdog.probeServer()
		c.stallTimer.Reset(stallTimeout)
	}
}
