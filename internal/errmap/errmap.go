// Package errmap converts any error to one that a caller may read. Tools and pages share it.
package errmap

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/porthole-mcp/porthole/internal/postgres"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// Values of [usererr.Error.Code].
const (
	CodeUnavailable = "unavailable" // Porthole's own database cannot be reached
	CodeInternal    = "internal"    // the cause is only in the log
)

// ToUserError returns the [usererr.Error] in err's chain, or one for a timeout, a cancellation or an unavailable
// database. Any other error is logged, and the result gives only a reference to that log entry.
// operation is the subject of the message, such as a tool's name.
func ToUserError(ctx context.Context, log *slog.Logger, operation string, err error) *usererr.Error {
	if userErr, ok := errors.AsType[*usererr.Error](err); ok {
		return userErr
	}
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return &usererr.Error{Message: operation + " ran past its time limit and was stopped."}
	case ctx.Err() != nil:
		return &usererr.Error{Message: operation + " was cancelled."}
	case postgres.IsUnavailable(err):
		log.Warn("database unavailable", "operation", operation, "error", err)
		return NewUnavailableError(err)
	}
	reference := strings.ToLower(rand.Text()[:16])
	log.Error("call failed", "operation", operation, "reference", reference, "error", err)
	const format = "%s failed inside Porthole. The server's log has the cause, under the reference %s."
	return &usererr.Error{Message: fmt.Sprintf(format, operation, reference), Code: CodeInternal}
}

// NewUnavailableError returns the caller's error for cause, a failure to reach Porthole's own database.
func NewUnavailableError(cause error) *usererr.Error {
	problem := "Porthole cannot reach its database."
	if postgres.IsUnresponsive(cause) {
		problem = "Porthole's database does not answer."
	}
	return &usererr.Error{Message: problem + " Try again in a few seconds.", Code: CodeUnavailable}
}
