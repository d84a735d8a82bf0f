package embedded

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	superuser    = "postgres"
	database     = "porthole"
	passwordFile = "password"
	pidFile      = "data/postmaster.pid"

	// Lines of the pid file, from Postgres's pidfile.h.
	portLine, addressLine, statusLine = 3, 5, 7

	maxSocketPath = 103 // on macOS; Linux allows 107
)

func (c *Cluster) socketDir() string { return filepath.Join(c.home.Name(), "data") }

// canUseSocket reports whether clients can address a Unix socket in the data directory. They parse
// a comma as a separator of hosts.
func (c *Cluster) canUseSocket() bool {
	path := filepath.Join(c.socketDir(), ".s.PGSQL.5432")
	return runtime.GOOS != "windows" && len(path) <= maxSocketPath && !strings.Contains(path, ",")
}

// connect reports whether the server accepts connections. If so, it has set c.url and created the
// database if it was missing. It returns an error only if retrying cannot succeed.
func (c *Cluster) connect(ctx context.Context) (bool, error) {
	pid, _ := c.home.ReadFile(pidFile)
	lines := strings.Split(string(pid), "\n")
	if len(lines) <= statusLine || strings.TrimSpace(lines[statusLine]) != "ready" {
		return false, nil
	}
	host, port := strings.TrimSpace(lines[addressLine]), strings.TrimSpace(lines[portLine])
	if host != "" && !c.isRunning() {
		return false, nil // another process may have the port by now
	}
	password, err := c.home.ReadFile(passwordFile)
	if err != nil {
		return false, c.newPasswordError(err)
	}

	u := url.URL{
		Scheme:   "postgres",
		User:     url.UserPassword(superuser, strings.TrimSpace(string(password))),
		Path:     "/" + database,
		RawQuery: "sslmode=disable",
	}
	if host != "" {
		u.Host = net.JoinHostPort(host, port)
		c.port = port
	} else {
		u.RawQuery += "&port=" + port + "&host=" + strings.ReplaceAll(url.QueryEscape(c.socketDir()), "+", "%20")
	}
	c.url = u.String()
	config, err := pgconn.ParseConfig(c.url)
	if err != nil {
		return false, errors.New("a PG* environment variable, such as PGSERVICE, is not valid: unset it")
	}

	err = ensureDatabase(ctx, config)
	pgErr, isServerError := errors.AsType[*pgconn.PgError](err)
	switch {
	case !isServerError || strings.HasPrefix(pgErr.Code, "57P"): // ready, or else gone, starting or stopping
		return err == nil, nil
	case pgErr.Code == "28P01":
		return false, c.newPasswordError(pgErr)
	default:
		return false, fmt.Errorf("the embedded Postgres refused the connection (%w): see %s", pgErr, c.logPath())
	}
}

func ensureDatabase(ctx context.Context, config *pgconn.Config) error {
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err == nil {
		return conn.Close(ctx)
	}
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); !ok || pgErr.Code != "3D000" { // no such database
		return err
	}
	config.Database = "postgres"
	conn, err = pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return conn.Exec(ctx, "CREATE DATABASE "+database).Close()
}

func (c *Cluster) newPasswordError(err error) error {
	return fmt.Errorf(
		"cannot sign in to the embedded Postgres (%w): restore its password to %s",
		err, filepath.Join(c.home.Name(), passwordFile))
}
