package app

import (
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/usererr"
)

// An Error is a failure that the caller may read. Any other error is logged, and the caller gets a reference.
type Error = usererr.Error

// Errorf returns an [Error]. Name the cause and, where there is one, the solution.
func Errorf(format string, args ...any) error { return usererr.Errorf(format, args...) }

// NotFound returns the error for an id that does not exist or that belongs to another user.
func NotFound(kind, id string) error { return usererr.NotFound(kind, id) }

// OrNotFound returns [NotFound] if err is [pgx.ErrNoRows], and otherwise err.
// With the owner in the query's WHERE clause, another user's row is not found either.
func OrNotFound(err error, kind, id string) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return NotFound(kind, id)
	}
	return err
}
