package app

import (
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/web"
)

// A Caller is the signed-in user who makes a call.
type Caller = identity.Caller

// A Role is a user's level of access.
type Role = identity.Role

// The roles. Each includes the ones before it.
const (
	Anyone   = web.Anyone // only for [Host.HandlePage]: needs no sign-in
	Member   = identity.Member
	Approver = identity.Approver
	Admin    = identity.Admin
)
