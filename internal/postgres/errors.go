package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/porthole-mcp/porthole/internal/textutil"
)

// https://www.postgresql.org/docs/current/errcodes-appendix.html
const (
	classConnection    = "08"
	protocolViolation  = "08P01"
	uniqueViolation    = "23505"
	invalidPassword    = "28P01"
	undefinedDatabase  = "3D000"
	undefinedTable     = "42P01"
	duplicateSchema    = "42P06"
	tooManyConnections = "53300"
	lockNotAvailable   = "55P03"
	adminShutdown      = "57P01"
	crashShutdown      = "57P02"
	cannotConnectNow   = "57P03"
)

// The codes that other packages compare with [SQLState].
const (
	InsufficientPrivilege = "42501"
	InternalError         = "XX000"
)

// IsUnavailable reports whether err, from a database call, means that the
// database is down, unresponsive, restarting or out of connections, so that the
// same call may work later. A query's own deadline or cancellation does not count.
func IsUnavailable(err error) bool {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch pgErr.Code {
		case tooManyConnections, adminShutdown, crashShutdown, cannotConnectNow:
			return true
		case protocolViolation:
			// PgBouncer gives this code to all of its own errors. From Postgres, which names the
			// failed routine, it means a malformed message.
			return pgErr.Routine == "" && !isAuthFailure(pgErr) && !isMissingDatabase(pgErr)
		}
		return strings.HasPrefix(pgErr.Code, classConnection)
	}
	if errors.Is(err, context.Canceled) {
		return false
	}
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return true
	}
	if errors.Is(err, pgconn.ErrConnClosed) || errors.Is(err, errUnresponsive) {
		return true
	}
	// An HTTP client fails with the same network errors, inside a url.Error.
	if _, ok := errors.AsType[*url.Error](err); ok {
		return false
	}
	opErr, ok := errors.AsType[*net.OpError](err)
	return ok && !opErr.Timeout() || errors.Is(err, io.ErrUnexpectedEOF)
}

func isAuthFailure(e *pgconn.PgError) bool {
	return e.Code == invalidPassword || strings.Contains(e.Message, "authentication failed") ||
		strings.HasPrefix(e.Message, "no such user")
}

func isMissingDatabase(e *pgconn.PgError) bool {
	return e.Code == undefinedDatabase || strings.HasPrefix(e.Message, "no such database")
}

// explainConnectError returns a single-line error that names the cause of err and its solution.
func explainConnectError(err error, config *pgx.ConnConfig) error {
	at := formatAddress(config)
	pgErr, isServerError := errors.AsType[*pgconn.PgError](err)
	switch {
	case !isServerError:
		err = fmt.Errorf(
			"cannot reach Postgres at %s (%w): start it, correct the host, port and sslmode in DATABASE_URL, "+
				"or unset that to use the embedded one", at, rootCauseError{err})
	case isAuthFailure(pgErr):
		err = fmt.Errorf(
			"the Postgres at %s refused the password of %q: correct the user and password in DATABASE_URL",
			at, config.User)
	case isMissingDatabase(pgErr):
		name := cmp.Or(config.Database, config.User)
		err = fmt.Errorf(
			"the Postgres at %s has no database %q: run CREATE DATABASE %s there, or correct DATABASE_URL",
			at, name, pgx.Identifier{name}.Sanitize())
	case IsUnavailable(pgErr):
		err = fmt.Errorf("the Postgres at %s is not taking connections (%w): try again when it is", at, pgErr)
	default:
		err = fmt.Errorf(
			"the Postgres at %s refused the connection (%w): correct DATABASE_URL, or let this login in", at, pgErr)
	}
	return singleLineError{err}
}

func formatAddress(config *pgx.ConnConfig) string {
	_, address := pgconn.NetworkAddress(config.Host, config.Port)
	return address
}

// SQLState returns the code of the Postgres error in err's chain, or "" if there is none.
func SQLState(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return ""
}

// A rootCauseError prints only the last message in a chain of errors, such as "connection refused".
type rootCauseError struct{ error }

func (c rootCauseError) Unwrap() error { return c.error }

func (c rootCauseError) Error() string {
	if errors.Is(c.error, context.DeadlineExceeded) {
		return "no answer in time"
	}
	text := c.error.Error()
	return strings.TrimSpace(text[strings.LastIndex(text, ": ")+1:])
}

// A singleLineError prints its error without line breaks.
type singleLineError struct{ error }

func (e singleLineError) Unwrap() error { return e.error }
func (e singleLineError) Error() string { return textutil.ToSafeLine(e.error.Error()) }
