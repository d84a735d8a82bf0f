package embedded

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"runtime"
	"slices"
)

// configText is appended to a new cluster's postgresql.conf. Failed statements are not logged,
// since they may contain passwords and user data.
const configText = `
listen_addresses = ''
port = 5432
unix_socket_directories = '.'
timezone = 'UTC'
log_timezone = 'UTC'
log_checkpoints = off
log_min_error_statement = panic
`

// ensureRunning returns once the server accepts connections. It handles no server, a running one,
// and what a killed process left: a partly started or stopped server, an initdb, or their files.
func (c *Cluster) ensureRunning(ctx context.Context) error {
	for launched := false; ; launched = true {
		var ready bool
		err := waitUntil(ctx, func(ctx context.Context) (_ bool, err error) {
			ready, err = c.connect(ctx)
			return ready || !c.isRunning(), err
		})
		switch {
		case errors.Is(err, context.DeadlineExceeded):
			return fmt.Errorf(
				"the embedded Postgres does not answer (%w): see %s, end its processes and start again",
				err, c.logPath())
		case err != nil || ready:
			return err
		case launched:
			return c.newStartError("postgres", errors.New("it exited"))
		}
		if err := c.launch(ctx); err != nil {
			return err
		}
	}
}

// launch starts the server. No process of the cluster may be running.
func (c *Cluster) launch(ctx context.Context) error {
	if err := c.findBinaries(ctx); err != nil {
		return err
	}
	_ = c.home.Rename(logFile, logFile+".old") // there is none at first
	if _, err := c.home.Stat("data"); errors.Is(err, fs.ErrNotExist) {
		if err := c.initCluster(); err != nil {
			return err
		}
	}

	// Postgres considers these files valid if any process has the pid in them.
	locks, _ := fs.Glob(c.home.FS(), "data/.s.PGSQL.*.lock")
	for _, stale := range append(locks, pidFile) {
		if err := c.home.RemoveAll(stale); err != nil {
			return err
		}
	}

	settings := slices.Clone(c.opts.Settings)
	if c.opts.TCP || !c.canUseSocket() {
		port, err := findFreePort()
		if err != nil {
			return err
		}
		settings = append(settings, "listen_addresses=127.0.0.1", "port="+cmp.Or(c.port, port),
			"unix_socket_directories=")
	}
	args := []string{"start", "--silent", startWaitFlag}
	for _, setting := range settings {
		args = append(args, "-o", "-c "+setting)
	}
	return c.runProgram("data", "pg_ctl", args...)
}

// initCluster runs initdb in a temporary directory, so that "data" is either complete or absent.
func (c *Cluster) initCluster() error {
	const tempDir = "initdb.tmp"
	c.opts.Log.Info("creating the database", "dir", c.opts.Dir, "postgres", c.bin.major)
	if err := c.home.RemoveAll(tempDir); err != nil {
		return err
	}
	if err := c.writeFile(passwordFile, os.O_TRUNC, rand.Text()); err != nil {
		return err
	}
	args := append(getLocaleFlags(c.bin.major), "--encoding=UTF8", "--auth=scram-sha-256", "--no-instructions",
		"--username="+superuser, "--pwfile="+c.getServerPath(passwordFile))
	if slices.Contains(c.opts.Settings, "fsync=off") {
		args = append(args, "--no-sync")
	}
	err := c.runProgram(tempDir, "initdb", args...)
	if err != nil && !isPortablePath(toPortablePath(c.opts.Dir)) {
		return fmt.Errorf(
			"initdb does not support the characters in the path %q: set PORTHOLE_DATA_DIR to an ASCII path (%w)",
			c.opts.Dir, err)
	}
	if err != nil {
		return err
	}
	if err := c.writeFile(tempDir+"/postgresql.conf", os.O_APPEND, configText); err != nil {
		return err
	}
	return c.home.Rename(tempDir, "data")
}

// getLocaleFlags returns the initdb flags for Unicode case mapping and code point order, with which
// a system upgrade cannot invalidate an index.
func getLocaleFlags(major int) []string {
	switch {
	case major >= 17:
		return []string{"--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"}
	case runtime.GOOS == "linux":
		return []string{"--locale=C", "--lc-ctype=C.UTF-8"}
	case runtime.GOOS == "windows":
		return []string{"--locale=C", "--lc-ctype=en-US"}
	default:
		return []string{"--locale=C", "--lc-ctype=en_US.UTF-8"}
	}
}

func (c *Cluster) writeFile(name string, flag int, text string) error {
	f, err := c.openFile(name, flag)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	return errors.Join(err, f.Sync(), f.Close())
}

func (c *Cluster) stop() error {
	// A stale pid file may name an unrelated process, which must not be signalled.
	signalled := false
	err := waitUntil(context.Background(), func(ctx context.Context) (bool, error) {
		if !c.isRunning() {
			return true, nil
		}
		if _, err := c.home.Stat(pidFile); err != nil || signalled {
			return false, nil //nolint:nilerr // a server that has only just started has yet to write it
		}
		if err := c.findBinaries(ctx); err != nil {
			return false, err
		}
		signalled = true
		// This fails if the server was killed and its children are still exiting, which is
		// equivalent to a stop.
		_ = c.runProgram("data", "pg_ctl", "stop", "--silent", "--no-wait", "--mode=fast")
		return false, nil
	})
	if err != nil {
		return fmt.Errorf("the embedded Postgres did not stop (%w): see %s", err, c.logPath())
	}
	return nil
}

func findFreePort() (string, error) {
	l, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return "", err
	}
	defer l.Close()
	_, port, err := net.SplitHostPort(l.Addr().String())
	return port, err
}
