package web

import "github.com/porthole-mcp/porthole/internal/identity"

// A MenuItem is a link in the top bar, shown to users who have Role.
type MenuItem struct {
	Link
	Role identity.Role
}
