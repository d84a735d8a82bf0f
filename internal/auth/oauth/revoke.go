package oauth

import (
	"errors"
	"net/http"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/identity"
)

// A grant is one person's connection through one client.
type grant struct {
	ID, Person int64
	Name       string
}

// asCaller returns the caller that the audit log records for the client's actions on g.
func (g grant) asCaller() identity.Caller { return identity.Caller{ID: g.Person, Client: g.Name} }

// handleRevoke is the revocation endpoint (RFC 7009, section 2). A refresh token revokes its whole
// grant, and an access token only itself. Their formats differ, so token_type_hint is not needed.
func (s *Server) handleRevoke(r *http.Request) (any, error) {
	c, err := s.authenticateClient(r)
	if err != nil {
		return nil, err
	}
	if e := checkRequired(r.PostForm, "token"); e != nil {
		return nil, e
	}
	ctx := r.Context()
	emptyResponse := struct{}{}
	secret, family, isRefresh := strings.Cut(r.PostForm.Get("token"), ".")
	g, clientID, err := s.store().getGrantByToken(ctx, auth.Hash(secret), auth.Hash(family))
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return emptyResponse, nil // section 2.2: an invalid token is not an error
	case err != nil:
		return nil, err
	case clientID != c.ID:
		return nil, newInvalidGrantError("The token was not issued to this client.")
	case isRefresh:
		return emptyResponse, s.store().revokeGrant(ctx, g, "the client disconnected")
	}
	return emptyResponse, s.store().deleteToken(ctx, auth.Hash(secret))
}
