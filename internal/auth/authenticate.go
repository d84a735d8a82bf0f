package auth

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/singleflight"

	"github.com/porthole-mcp/porthole/internal/identity"
)

// ErrBadToken means that a token is unknown, expired, revoked, or meant for
// another use or server. Any other error says nothing about the token, and must
// not send a client to sign in again.
var ErrBadToken = errors.New("the token is not valid")

// ErrAccountSuspended is the [ErrBadToken] of a person whose account the OpenID
// provider no longer confirms. Their next sign-in ends the suspension.
var ErrAccountSuspended = fmt.Errorf("%w: the OpenID provider no longer confirms the account", ErrBadToken)

// cacheTTL limits how long a replica accepts a revoked token.
const cacheTTL = 2 * time.Second

const lookupTimeout = 10 * time.Second

// A callerCache maps tokens to callers. It is replaced as a whole, so that a lookup in flight
// during a change cannot reinsert a stale entry.
type callerCache struct {
	createdAt time.Time
	callers   sync.Map // from cacheKey to identity.Caller
	lookups   singleflight.Group
}

type cacheKey struct {
	token string
	use   Use
}

// Authenticate returns the caller that token identifies, or [ErrBadToken] unless it is valid for
// use.
func (s *Store) Authenticate(ctx context.Context, token string, use Use) (identity.Caller, error) {
	cache := s.cache.Load()
	if cache == nil || time.Since(cache.createdAt) > cacheTTL {
		cache = &callerCache{createdAt: time.Now()}
		s.cache.Store(cache)
	}
	if c, ok := cache.callers.Load(cacheKey{token, use}); ok {
		return c.(identity.Caller), nil
	}

	// Concurrent calls with one token share a lookup, which none of them may cancel. They would
	// otherwise fill the pool's queue each time the cache is replaced.
	c, err, _ := cache.lookups.Do(string(use)+" "+token, func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lookupTimeout)
		defer cancel()
		c, err := s.queryCaller(ctx, token, use)
		if err == nil {
			cache.callers.Store(cacheKey{token, use}, c)
		}
		return c, err
	})
	return c.(identity.Caller), err
}

func (s *Store) queryCaller(ctx context.Context, token string, use Use) (identity.Caller, error) {
	c := identity.Caller{Browser: use == Cookie}
	err := s.DB.QueryRow(ctx, `
		WITH found AS (
			SELECT p.id, p.email, p.role, g.name, g.id AS grant_id
			FROM core.tokens t JOIN core.grants g ON g.id = t.grant_id JOIN core.people p ON p.id = g.person
			WHERE t.hash = $1 AND t.use = $2 AND coalesce(t.expires_at > now(), true)
				AND (g.kind <> 'connector' OR g.resource = $3) AND p.removed_at IS NULL
		), touched AS (
			UPDATE core.grants SET last_used_at = now()
			WHERE id = (SELECT grant_id FROM found) AND coalesce(last_used_at < now() - interval '1 minute', true)
		)
		SELECT id, email, role, name FROM found`,
		Hash(token), string(use), s.Resource()).Scan(&c.ID, &c.Email, &c.Role, &c.Client)
	if errors.Is(err, pgx.ErrNoRows) {
		return identity.Caller{}, ErrBadToken
	}
	if err != nil {
		return identity.Caller{}, err
	}
	if s.CheckAccount != nil {
		if err := s.CheckAccount(ctx, c.ID); err != nil {
			return identity.Caller{}, err
		}
	}
	return c, nil
}
