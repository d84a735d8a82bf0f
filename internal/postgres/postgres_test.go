package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/porthole-mcp/porthole/internal/postgres/pgtest"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openDB(t *testing.T, opts Options) *DB {
	t.Helper()
	db, err := Open(t.Context(), opts)
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, db.Close()) })
	return db
}

func assertErrorLine(t *testing.T, err error, expected string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), expected) || strings.Contains(err.Error(), "\n") {
		t.Fatalf("got %v, expected one line with %q", err, expected)
	}
	t.Log(err)
}

// listen serves each connection to the address that it returns.
func listen(t *testing.T, serve func(net.Conn)) string {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	requireNoError(t, err)
	t.Cleanup(func() { _ = l.Close() })
	go func() {
		for {
			conn, err := l.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				serve(conn)
			}()
		}
	}()
	return l.Addr().String()
}

func servePostgres14(conn net.Conn) {
	backend := pgproto3.NewBackend(conn, conn)
	_, err := backend.ReceiveStartupMessage()
	backend.Send(&pgproto3.AuthenticationOk{})
	backend.Send(&pgproto3.ParameterStatus{Name: "server_version", Value: "14.9 (Debian)"})
	for ; err == nil; _, err = backend.Receive() {
		backend.Send(&pgproto3.ReadyForQuery{TxStatus: 'I'})
		_ = backend.Flush()
		backend.Send(&pgproto3.CommandComplete{CommandTag: []byte("SELECT 0")}) // the result of the next query
	}
}

func TestOpenErrors(t *testing.T) {
	t.Parallel()
	const secret = "31337"
	server, err := url.Parse(pgtest.URL(t))
	requireNoError(t, err)
	at := func(address string) Options {
		return Options{URL: "postgres://me:" + secret + "@" + address + "/db?sslmode=disable&connect_timeout=1"}
	}
	withDataVersion := func(version string) Options {
		dir := t.TempDir()
		requireNoError(t, os.MkdirAll(filepath.Join(dir, "postgres", "data"), 0o700))
		requireNoError(t, os.WriteFile(filepath.Join(dir, "postgres", "data", "PG_VERSION"), []byte(version), 0o600))
		return Options{DataDir: dir}
	}
	closed, err := net.Listen("tcp", "127.0.0.1:0")
	requireNoError(t, err)
	requireNoError(t, closed.Close())

	for name, test := range map[string]struct {
		opts     Options
		expected string
	}{
		"not a URL":       {Options{URL: secret}, "write it as postgres://"},
		"bad escape":      {Options{URL: "postgres://me:" + secret + "%zz@" + server.Host}, "percent-encode"},
		"@ in password":   {Options{URL: "postgres://me:a@" + secret + "@" + server.Host}, "percent-encode"},
		"/ in password":   {Options{URL: "postgres://me:" + secret + "/a@" + server.Host}, "percent-encode"},
		"nothing listens": {at(closed.Addr().String()), "refused): start it"},
		"silent":          {at(listen(t, func(c net.Conn) { _, _ = io.Copy(io.Discard, c) })), "no answer in time"},
		"wrong password":  {at(server.Host), `refused the password of "me"`},
		"missing database": {Options{URL: "postgres://" + server.User.String() + "@" + server.Host + "/absent"},
			`CREATE DATABASE "absent"`},
		"too old":      {at(listen(t, servePostgres14)), "is Postgres 14: upgrade"},
		"data too old": {withDataVersion("13\n"), "pg_upgrade"},
		"data too new": {withDataVersion("99\n"), "needs Postgres 99"},
		"data damaged": {withDataVersion(""), "no readable PG_VERSION"},
		"directory is file": {Options{DataDir: filepath.Join(withDataVersion("").DataDir, "postgres", "data",
			"PG_VERSION")},
			"set PORTHOLE_DATA_DIR"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := Open(t.Context(), test.opts)
			assertErrorLine(t, err, test.expected)
			if test.opts.URL != "" && strings.Contains(err.Error(), secret) {
				t.Errorf("the password is in %v", err)
			}
		})
	}
}

func TestURLOverridesPoolDefaults(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	config := openDB(t, Options{URL: url}).Config()
	if config.MaxConns != 16 || config.ConnConfig.DefaultQueryExecMode != pgx.QueryExecModeCacheDescribe {
		t.Errorf("by default: %d, %v", config.MaxConns, config.ConnConfig.DefaultQueryExecMode)
	}
	config = openDB(t, Options{URL: url + "&pool_max_conns=3&default_query_exec_mode=exec"}).Config()
	if config.MaxConns != 3 || config.ConnConfig.DefaultQueryExecMode != pgx.QueryExecModeExec {
		t.Errorf("as set: %d, %v", config.MaxConns, config.ConnConfig.DefaultQueryExecMode)
	}
}

func TestEmbeddedAcceptsSecondLogin(t *testing.T) {
	t.Parallel()
	db := openDB(t, Options{DataDir: t.TempDir()})
	_, err := db.Exec(t.Context(), "CREATE ROLE reader LOGIN PASSWORD 'right'")
	requireNoError(t, err)
	config := db.Config().ConnConfig
	config.User = "reader"
	if _, err := pgx.ConnectConfig(t.Context(), config); SQLState(err) != invalidPassword || IsUnavailable(err) {
		t.Errorf("with a wrong password: %v", err)
	}
	config.Password = "right"
	conn, err := pgx.ConnectConfig(t.Context(), config)
	requireNoError(t, err)

	requireNoError(t, db.Close())
	if err := conn.Ping(t.Context()); !IsUnavailable(err) {
		t.Errorf("on a connection to a stopped server: %v", err)
	}
	if _, err := pgx.ConnectConfig(t.Context(), config); !IsUnavailable(err) {
		t.Errorf("connecting to a stopped server: %v", err)
	}
}

func TestUnavailable(t *testing.T) {
	for err, expected := range map[error]bool{
		nil:                      false,
		errors.New("other"):      false,
		pgx.ErrNoRows:            false,
		context.Canceled:         false,
		context.DeadlineExceeded: false,
		&url.Error{Err: &net.OpError{Err: io.EOF}}:                             false,
		&pgconn.PgError{Code: "57014"}:                                         false,
		&pgconn.PgError{Code: "08P01", Routine: "exec_bind_message"}:           false,
		&pgconn.PgError{Code: "08P01", Message: "SASL authentication failed"}:  false,
		&pgconn.PgError{Code: "08P01", Message: "no such user"}:                false,
		&pgconn.PgError{Code: "08P01", Message: "no more connections allowed"}: true,
		&pgconn.PgError{Code: "57P03"}:                                         true,
		fmt.Errorf("wrapped: %w", &pgconn.PgError{Code: "53300"}):              true,
		fmt.Errorf("failed to receive message: %w", io.ErrUnexpectedEOF):       true,
	} {
		if IsUnavailable(err) != expected {
			t.Errorf("Unavailable(%v) is not %v", err, expected)
		}
	}
}

func TestDefaultDataDir(t *testing.T) {
	home, customDir := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	defaultSubdir := map[string]string{"linux": ".local/share", "darwin": "Library/Application Support",
		"windows": "AppData/Local"}[runtime.GOOS]
	for value, expected := range map[string]string{
		customDir: customDir, "relative": filepath.Join(home, defaultSubdir),
	} {
		t.Setenv("XDG_DATA_HOME", value)
		t.Setenv("LOCALAPPDATA", value)
		if got, err := DefaultDataDir(); err != nil || got != filepath.Join(expected, "porthole") {
			t.Errorf("with %q: %s, %v", value, got, err)
		}
	}
}
