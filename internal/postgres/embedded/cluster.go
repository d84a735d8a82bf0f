// Package embedded runs a private Postgres that is shared by the processes on one data directory.
// The first process to attach starts it, and the last to detach stops it.
//
// The data directory holds:
//
//	postgres/data        the cluster and its socket; nothing here ever erases it
//	postgres/password    the superuser's password
//	postgres/server.log  the output of the latest run (and .old, of the one before)
//	postgres.gate        locked exclusively to attach or detach
//	postgres.users       locked shared by every process that uses the cluster
//	downloads            Postgres itself, where none is installed
package embedded

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/semaphore"
)

// MinVersion is the oldest major version of Postgres that Porthole runs on.
const MinVersion = 15

const (
	pollTimeout  = 2 * time.Minute // for a start, including crash recovery, or a stop
	pollInterval = 3 * time.Millisecond
)

// Options configures a cluster. Only Dir is required. Of processes that share
// a cluster, the one that starts it decides TCP and Settings.
type Options struct {
	Dir      string       // the data directory; created if missing
	Mirror   string       // base URL for downloading Postgres; empty for upstream
	TCP      bool         // listen on loopback even where a Unix socket would do
	Settings []string     // server settings, as name=value with no spaces or quotes
	Log      *slog.Logger // nil logs nothing
}

// A Cluster is a reference to a running Postgres, which keeps it from being stopped.
type Cluster struct {
	opts           Options
	home           *os.Root // Dir/postgres. As root we must not follow its owner's links out of it.
	account        account
	bin            installation        // found on first use
	transitionLock *flock.Flock        // exclusive while a process attaches, detaches or restarts the server
	usageLock      *flock.Flock        // shared by every attached process
	goroutineLock  *semaphore.Weighted // transitionLock excludes only other processes
	url            string
	port           string // where the server last listened, if on TCP
}

// Start attaches to the cluster in opts.Dir, which it creates or starts if necessary. The cluster
// outlives ctx; the caller must Close it.
func Start(ctx context.Context, opts Options) (*Cluster, error) {
	c, err := newCluster(opts)
	if err != nil {
		return nil, fmt.Errorf(
			"cannot use the data directory (%w): set PORTHOLE_DATA_DIR to a directory that this user can write to",
			err)
	}
	if _, err := c.transitionLock.TryLockContext(ctx, pollInterval); err != nil {
		_ = c.home.Close()
		return nil, fmt.Errorf(
			"cannot lock the data directory (%w): set PORTHOLE_DATA_DIR to a local directory that this user owns", err)
	}
	defer c.transitionLock.Close()

	err = c.usageLock.RLock()
	if err == nil {
		err = c.ensureRunning(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, c.detach())
	}
	return c, nil
}

func newCluster(opts Options) (*Cluster, error) {
	opts.Log = cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	dir, err := filepath.Abs(opts.Dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Join(dir, "postgres"), 0o700); err != nil {
		return nil, err
	}
	// Every process must compute the same socket path.
	opts.Dir, err = filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	home, err := os.OpenRoot(filepath.Join(opts.Dir, "postgres"))
	if err != nil {
		return nil, err
	}
	account, err := chooseAccount(home)
	if err != nil {
		return nil, errors.Join(err, home.Close())
	}
	return &Cluster{
		opts:           opts,
		home:           home,
		account:        account,
		transitionLock: flock.New(home.Name() + ".gate"),
		usageLock:      flock.New(home.Name() + ".users"),
		goroutineLock:  semaphore.NewWeighted(1),
	}, nil
}

// URL returns the superuser's URL, with its password, for the database "porthole".
func (c *Cluster) URL() string { return c.url }

// Restart returns once the server accepts connections, and first starts it if it has exited. Its
// URL stays the same.
func (c *Cluster) Restart(ctx context.Context) error {
	if err := c.goroutineLock.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.goroutineLock.Release(1)
	// This also fails after Close. An empty cluster must not replace one that was moved.
	if _, err := c.home.Stat("data"); err != nil {
		return err
	}
	if _, err := c.transitionLock.TryLockContext(ctx, pollInterval); err != nil {
		return err
	}
	defer c.transitionLock.Close()
	if !c.isRunning() {
		c.opts.Log.Warn("the embedded Postgres has stopped, and is being started again", "log", c.logPath()+".old")
	}
	return c.ensureRunning(ctx)
}

// Close detaches from the cluster, and stops it if no other process is attached. It is idempotent.
func (c *Cluster) Close() error {
	_ = c.goroutineLock.Acquire(context.Background(), 1) // only a context can fail it
	defer c.goroutineLock.Release(1)
	if !c.usageLock.RLocked() {
		return nil
	}
	if err := c.transitionLock.Lock(); err != nil {
		return err
	}
	defer c.transitionLock.Close()
	return c.detach()
}

// detach releases usageLock, and stops the server if no other process holds it. The caller must
// hold transitionLock, so that exactly one of two concurrent callers is the last.
func (c *Cluster) detach() error {
	defer c.home.Close()
	if err := c.usageLock.Unlock(); err != nil {
		return err
	}
	isLast, err := c.usageLock.TryLock()
	if !isLast {
		return err
	}
	defer c.usageLock.Close()
	return c.stop()
}

// waitUntil calls condition until it returns true or an error, for at most pollTimeout.
func waitUntil(ctx context.Context, condition func(context.Context) (bool, error)) error {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	for delay := pollInterval; ; delay += delay / 16 {
		ok, err := condition(ctx)
		if ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(delay):
		}
	}
}
