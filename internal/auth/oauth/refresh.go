package oauth

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/auth"
)

const (
	// refreshGracePeriod is how long a refresh token stays valid after rotation. Hosts refresh in
	// parallel with one token, in bursts of over a minute.
	refreshGracePeriod = 2 * time.Minute

	// maxTokens is how many older tokens of each use a grant keeps.
	maxTokens = 100
)

// redeemRefreshToken rotates a refresh token (RFC 6749, section 6; RFC 9700, section 4.14.2). It
// returns a replayError if the token was rotated before the grace period.
//
// A redeemRefreshToken token is "secret.family". All of a grant's share the family, so the reuse of an old
// token is detected after its row is deleted.
func (s *Server) redeemRefreshToken(ctx context.Context, tx pgx.Tx, c client, form url.Values) (tokenResponse, error) {
	if e := checkRequired(form, "refresh_token"); e != nil {
		return tokenResponse{}, e
	}
	secret, family, _ := strings.Cut(form.Get("refresh_token"), ".")
	hash := auth.Hash(secret)
	g, err := lockGrantByFamily(ctx, tx, auth.Hash(family), c.ID, s.Auth.Resource())
	if errors.Is(err, pgx.ErrNoRows) {
		return tokenResponse{}, newInvalidGrantError("The refresh token is unknown, revoked or another client's.")
	}
	if err != nil {
		return tokenResponse{}, err
	}

	state, err := getRefreshTokenState(ctx, tx, g.ID, hash)
	switch {
	case errors.Is(err, pgx.ErrNoRows), state.isRotated && !state.isInGracePeriod:
		return tokenResponse{}, &replayError{g, "a replaced refresh token"}
	case err != nil:
		return tokenResponse{}, err
	case state.isExpired:
		return tokenResponse{}, newInvalidGrantError("The refresh token has expired.")
	case !state.isRotated:
		// Parallel refreshes leave several successors. Using one rotates them all; otherwise a
		// stolen token that was refreshed within the grace period would start its own chain.
		if err := markRefreshTokensRotated(ctx, tx, g.ID); err != nil {
			return tokenResponse{}, err
		}
	}
	if err := deleteOldTokens(ctx, tx, g.ID, hash); err != nil {
		return tokenResponse{}, err
	}
	return issueTokens(ctx, tx, g.ID, family)
}
