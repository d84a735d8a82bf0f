// Package usererr has the errors that a caller may read.
package usererr

import (
	"errors"
	"fmt"
)

// An Error is a failure that the caller may read. Any other error that a
// handler returns is logged, and the caller gets only a reference to the log.
type Error struct {
	Message string
	Code    string // identifies the failure for a view; usually empty
}

// CodeNotFound is the [Error.Code] of [NotFound].
const CodeNotFound = "not_found"

func (e *Error) Error() string { return e.Message }

// Errorf returns an [Error]. Name the cause and, where there is one, the solution.
func Errorf(format string, args ...any) error {
	return &Error{Message: fmt.Sprintf(format, args...)}
}

// NotFound returns the error for an id that does not exist or that belongs to another user.
func NotFound(kind, id string) error {
	return &Error{Message: fmt.Sprintf("There is no %s with the id %.100q.", kind, id), Code: CodeNotFound}
}

// IsNotFound reports whether err is from [NotFound].
func IsNotFound(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Code == CodeNotFound
}
