package oauth

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/web"
)

var (
	registrationLimit = auth.Limit{Name: "register", Count: 60, Period: time.Hour}

	// All of Claude's calls come from one range, and it may register a client
	// for each person who connects.
	claudeNetwork           = netip.MustParsePrefix("160.79.104.0/21")
	claudeRegistrationLimit = auth.Limit{Name: "register", Count: 5000, Period: time.Hour}
)

// registrationResponse is the response of RFC 7591, section 3.2.1. The SDK's type would omit a
// client_secret_expires_at of 0, which the RFC requires with a secret.
type registrationResponse struct {
	clientMetadata
	IssuedAt        int64  `json:"client_id_issued_at"`
	Secret          string `json:"client_secret,omitempty"`
	SecretExpiresAt *int64 `json:"client_secret_expires_at,omitempty"`
}

// handleRegister is dynamic client registration (RFC 7591, section 3). It needs no authentication,
// since a client has no access until a person consents.
func (s *Server) handleRegister(r *http.Request) (any, error) {
	var m clientMetadata
	if json.NewDecoder(r.Body).Decode(&m) != nil {
		return nil, newProtocolError("invalid_client_metadata",
			"The body must be a JSON object of client metadata, and at most 64 KiB.")
	}
	m.ID = rand.Text()
	m.AuthMethod = cmp.Or(m.AuthMethod, "client_secret_basic")
	c, err := m.toClient()
	if err != nil {
		return nil, err
	}
	if !slices.Contains(authMethods, m.AuthMethod) {
		return nil, newProtocolError("invalid_client_metadata",
			"token_endpoint_auth_method must be one of "+strings.Join(authMethods, ", ")+".")
	}
	if err := s.limitRegistration(r); err != nil {
		return nil, err
	}

	m.Name = c.Name
	m.GrantTypes = grantTypes
	m.ResponseTypes = []string{"code"}
	response := registrationResponse{clientMetadata: m, IssuedAt: time.Now().Unix()}
	if m.AuthMethod != "none" {
		response.Secret, c.SecretHash = auth.NewSecret()
		response.SecretExpiresAt = new(int64) // 0 is never
	}
	return response, s.store().saveClient(r.Context(), c, 0)
}

func (s *Server) limitRegistration(r *http.Request) error {
	addr := web.VisitorOf(r).Addr
	limit, key := registrationLimit, auth.GetNetworkKey(addr)
	if claudeNetwork.Contains(addr) {
		limit, key = claudeRegistrationLimit, claudeNetwork.String()
	}
	wait, err := s.Auth.RecordAttempt(r.Context(), limit, key)
	if err == nil && wait > 0 {
		return &protocolError{
			Code:        "too_many_requests",
			Description: "Too many clients were registered from this address. Try again later.",
			status:      http.StatusTooManyRequests,
			retryAfter:  wait,
		}
	}
	return err
}
