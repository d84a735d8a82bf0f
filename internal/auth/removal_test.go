package auth_test

import (
	"errors"
	"testing"
	"time"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/identity"
)

func TestGrantCreatedDuringRemovalIsRevoked(t *testing.T) {
	t.Parallel()
	s, ctx := apptest.StartTeam(t, apptest.App(func(*app.Host) {})), t.Context()
	store := auth.NewStore(s.DB, s.URL)
	s.Browser("sam@example.com", identity.Member)
	sam, err := store.GetPerson(ctx, "sam@example.com")
	requireNoError(t, err)

	tx, err := s.DB.Begin(ctx)
	requireNoError(t, err)
	defer func() { _ = tx.Rollback(ctx) }()
	grant, err := auth.CreateGrant(ctx, tx, sam.AsBrowserCaller(), sam.ID, auth.Grant{Kind: auth.Personal})
	requireNoError(t, err)
	token, err := auth.IssueToken(ctx, tx, grant, auth.Bearer, 0)
	requireNoError(t, err)
	removed := make(chan error, 1)
	go func() { removed <- store.RemovePerson(ctx, identity.Operator, sam) }()
	const isBlockingSQL = `
		SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid)))`
	for waiting := false; !waiting && len(removed) == 0; time.Sleep(5 * time.Millisecond) {
		requireNoError(t, tx.QueryRow(ctx, isBlockingSQL).Scan(&waiting))
	}
	requireNoError(t, tx.Commit(ctx))
	requireNoError(t, <-removed)

	_, err = store.Invite(ctx, identity.Operator, sam.Email, identity.Member)
	requireNoError(t, err)
	if _, err := store.Authenticate(ctx, token, auth.Bearer); !errors.Is(err, auth.ErrBadToken) {
		t.Errorf("the token from before the removal: got %v, expected it refused", err)
	}
}
