package signin

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/secret"
)

const (
	recheckInterval      = time.Hour
	recheckRetryInterval = 5 * time.Minute // after a check without a definite answer
	recheckTimeout       = 5 * time.Second
	recheckLease         = recheckTimeout + 2*time.Second
	leasePollInterval    = 100 * time.Millisecond
)

// An accountChecker confirms that people's accounts at the provider are still
// enabled, by redeeming the refresh token of their latest sign-in.
type accountChecker struct {
	store    store
	provider *provider
	key      secret.Key
	log      *slog.Logger
}

// encryptionPurpose binds a stored token to its person, issuer and client, so
// that it is never sent to a provider that did not issue it.
func (c *accountChecker) encryptionPurpose(personID int64) string {
	return fmt.Sprintf("OpenID refresh token %d %s %s", personID, c.provider.Issuer, c.provider.ClientID)
}

// saveRefreshToken records a sign-in, which ends any suspension. If account has no
// refresh token, an earlier one of the same subject stays in use.
func (c *accountChecker) saveRefreshToken(ctx context.Context, personID int64, account providerAccount) error {
	if account.refreshToken == "" {
		return c.store.clearStaleRefreshToken(ctx, personID, account.subject)
	}
	encrypted := c.key.Seal(c.encryptionPurpose(personID), []byte(account.refreshToken))
	return c.store.upsertRefreshToken(ctx, personID, account.subject, encrypted)
}

// checkAccount returns [auth.ErrAccountSuspended] if the provider has rejected the
// person's refresh token. If a check is due, one caller on one replica asks the
// provider, and the others wait for its result without holding a connection.
func (c *accountChecker) checkAccount(ctx context.Context, personID int64) error {
	for {
		state, err := c.store.getRecheckState(ctx, personID)
		switch {
		case errors.Is(err, pgx.ErrNoRows):
			return nil
		case err != nil:
			return err
		case state.isSuspended:
			return auth.ErrAccountSuspended
		case state.isLeased:
			time.Sleep(leasePollInterval)
		case state.isDue:
			if err := c.recheckAccount(ctx, personID); err != nil {
				return err
			}
		default:
			return nil
		}
	}
}

// recheckAccount asks the provider and stores the result, unless another caller
// acquires the lease first. It stores nothing if a sign-in replaced the token meanwhile.
func (c *accountChecker) recheckAccount(ctx context.Context, personID int64) error {
	current, err := c.store.acquireRecheckLease(ctx, personID)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}

	interval := recheckInterval
	next, err := c.rotateToken(ctx, personID, current)
	if code := getErrorCode(err); slices.Contains(accountErrorCodes, code) {
		return c.store.suspendAccount(ctx, personID, current, c.provider.name()+" answered "+code)
	}
	if err != nil {
		c.log.Warn("cannot recheck an account at the OpenID provider", "person", personID, "error", err)
		next, interval = current, recheckRetryInterval
	}
	return c.store.releaseRecheckLease(ctx, personID, current, next, interval)
}

// rotateToken redeems an encrypted refresh token, and returns its encrypted successor.
func (c *accountChecker) rotateToken(ctx context.Context, personID int64, encrypted []byte) ([]byte, error) {
	purpose := c.encryptionPurpose(personID)
	current, err := c.key.Open(purpose, encrypted)
	if err != nil {
		return nil, fmt.Errorf("the refresh token was stored under another key, issuer or client id: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, recheckTimeout)
	defer cancel()
	next, err := c.provider.redeemRefreshToken(ctx, string(current))
	if err != nil {
		return nil, err
	}
	return c.key.Seal(purpose, []byte(next)), nil
}
