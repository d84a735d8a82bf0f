package oauth

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

const (
	accessTokenLifetime  = time.Hour
	refreshTokenLifetime = 90 * 24 * time.Hour // from the last refresh
)

var codeVerifierPattern = regexp.MustCompile(`^[A-Za-z0-9._~-]{43,128}$`) // RFC 7636, section 4.1

// tokenResponse is a successful response of the token endpoint (RFC 6749, section 5.1).
type tokenResponse struct {
	Access    string `json:"access_token"`
	Type      string `json:"token_type"`
	ExpiresIn int    `json:"expires_in"`
	Refresh   string `json:"refresh_token"`
}

// handleToken is the token endpoint (RFC 6749, section 3.2). It has no rate limit by address: a
// host's users share one, and no credential here can be guessed.
func (s *Server) handleToken(r *http.Request) (any, error) {
	c, err := s.authenticateClient(r)
	if err != nil {
		return nil, err
	}
	ctx, form := r.Context(), r.PostForm
	if e := s.checkResource(form); e != nil {
		return nil, e
	}
	var exchange func(context.Context, pgx.Tx, client, url.Values) (tokenResponse, error)
	switch form.Get("grant_type") {
	case "authorization_code":
		exchange = s.redeemCode
	case "refresh_token":
		exchange = s.redeemRefreshToken
	case "":
		return nil, checkRequired(form, "grant_type")
	default:
		return nil, newProtocolError("unsupported_grant_type",
			"The grant_type must be authorization_code or refresh_token.")
	}

	var issued tokenResponse
	err = pgx.BeginFunc(ctx, s.Auth.DB, func(tx pgx.Tx) (err error) {
		issued, err = exchange(ctx, tx, c, form)
		return err
	})
	if e, ok := errors.AsType[*replayError](err); ok {
		if err := s.store().revokeGrant(ctx, e.grant, e.Error()); err != nil {
			return nil, err
		}
		return nil, newInvalidGrantError("The connection is revoked, as " + e.Error() + ". Connect again.")
	}
	return issued, err
}

func newInvalidGrantError(description string) *protocolError {
	return newProtocolError("invalid_grant", description)
}

// A replayError reports the reuse of a single-use credential. Either use may be an attacker's, so
// the grant must be revoked.
type replayError struct {
	grant      grant
	credential string
}

func (e *replayError) Error() string { return e.credential + " was used again" }

// redeemCode exchanges an authorization code (RFC 6749, section 4.1.3; RFC 7636, section 4.6). It
// returns a replayError if the code was already redeemed.
func (s *Server) redeemCode(ctx context.Context, tx pgx.Tx, c client, form url.Values) (tokenResponse, error) {
	if e := checkRequired(form, "code", "code_verifier"); e != nil {
		return tokenResponse{}, e
	}
	codeHash := auth.Hash(form.Get("code"))
	verifier := form.Get("code_verifier")
	stored, err := lockConsent(ctx, tx, codeHash, c.ID)
	g := stored.grant
	digest := sha256.Sum256([]byte(verifier))
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return tokenResponse{}, newInvalidGrantError("The code is unknown, expired or another client's.")
	case err != nil:
		return tokenResponse{}, err
	case !codeVerifierPattern.MatchString(verifier):
		return tokenResponse{}, newInvalidGrantError("The code_verifier must be 43 to 128 letters, " +
			"digits or -._~ characters.")
	case base64.RawURLEncoding.EncodeToString(digest[:]) != stored.challenge:
		return tokenResponse{}, newInvalidGrantError("The code_verifier does not match the code_challenge.")
	case form.Get("redirect_uri") != "" && form.Get("redirect_uri") != stored.redirectURI: // optional in OAuth 2.1
		return tokenResponse{}, newInvalidGrantError("The redirect_uri is not the one that the code was sent to.")
	case g.ID != 0:
		// Checked last, so that a code from a browser's history cannot revoke a grant without the
		// verifier.
		return tokenResponse{}, &replayError{g, "its authorization code"}
	}

	connector := auth.Grant{Kind: auth.Connector, Name: g.Name, ClientID: c.ID, Resource: s.Auth.Resource()}
	g.ID, err = auth.CreateGrant(ctx, tx, g.asCaller(), g.Person, connector)
	if e, removed := errors.AsType[*usererr.Error](err); removed {
		return tokenResponse{}, newInvalidGrantError(e.Message)
	}
	if err != nil {
		return tokenResponse{}, err
	}
	family, familyHash := auth.NewSecret()
	if err := markConsentRedeemed(ctx, tx, codeHash, g.ID, familyHash); err != nil {
		return tokenResponse{}, err
	}
	return issueTokens(ctx, tx, g.ID, family)
}

func issueTokens(ctx context.Context, tx pgx.Tx, grant int64, family string) (tokenResponse, error) {
	access, err := auth.IssueToken(ctx, tx, grant, auth.Bearer, accessTokenLifetime)
	if err != nil {
		return tokenResponse{}, err
	}
	secret, err := auth.IssueToken(ctx, tx, grant, auth.Refresh, refreshTokenLifetime)
	return tokenResponse{
		Access:    access,
		Type:      "Bearer",
		ExpiresIn: int(accessTokenLifetime.Seconds()),
		Refresh:   secret + "." + family,
	}, err
}
