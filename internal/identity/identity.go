// Package identity defines the caller of a request and the roles.
package identity

import (
	"context"
	"slices"
)

// A Role is a user's level of access. Each role includes the ones before it.
type Role string

// The roles.
const (
	Member   Role = "member"
	Approver Role = "approver"
	Admin    Role = "admin"
)

// Values returns the roles in ascending order.
func (Role) Values() []string { return []string{string(Member), string(Approver), string(Admin)} }

// Includes reports whether r has all the permissions of other.
func (r Role) Includes(other Role) bool {
	return slices.Index(r.Values(), string(r)) >= slices.Index(r.Values(), string(other))
}

// A Caller is the user who makes a call. It comes from authentication, never from the call's arguments.
type Caller struct {
	ID     int64 // in core.people
	Email  string
	Role   Role
	Client string // the name of the MCP client, such as "Claude"

	// Browser is true for a call with a session cookie of Porthole's own pages. Unlike a token, a model cannot use
	// that.
	Browser bool

	operator bool
}

// Operator is the caller of a subcommand. Its objects belong to the local user, who in team mode is the first admin,
// but the audit log does not attribute its actions to that user.
var Operator = Caller{ID: 1, Email: "local", Role: Admin, Client: "command line", operator: true}

// IsOperator reports whether c is [Operator].
func (c Caller) IsOperator() bool { return c.operator }

// NewLocalCaller returns the only user of local mode, calling through client.
func NewLocalCaller(client string) Caller {
	return Caller{ID: 1, Email: "local", Role: Admin, Client: client}
}

type callerKey struct{}

// WithCaller returns a context whose tool calls run as c. A call without a caller is rejected.
func WithCaller(ctx context.Context, c Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, c)
}

// CallerFrom returns the caller that [WithCaller] put in ctx.
func CallerFrom(ctx context.Context) (Caller, bool) {
	c, ok := ctx.Value(callerKey{}).(Caller)
	return c, ok
}
