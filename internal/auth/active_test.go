package auth_test

import (
	"strings"
	"testing"
	"time"

	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/config"
	"github.com/porthole-mcp/porthole/internal/identity"
)

func TestLastActiveAdminCannotBeDemoted(t *testing.T) {
	t.Parallel()
	const hasSubject = `oidc_subject = 'issuer subject'`
	for name, test := range map[string]struct {
		assignment    string // SQL for the successor's row
		tokenLifetime time.Duration
		issuer        string
		isActive      bool
	}{
		"invited":                  {},
		"expired token":            {tokenLifetime: -time.Second},
		"unexpired token":          {tokenLifetime: time.Hour, isActive: true},
		"password":                 {assignment: `password_hash = 'hash'`, isActive: true},
		"subject with provider":    {assignment: hasSubject, issuer: "https://id.example", isActive: true},
		"subject without provider": {assignment: hasSubject},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, ctx := apptest.StartTeam(t, noTools), t.Context()
			requireNoError(t,
				s.Auth.RecordServer(ctx, config.Config{URL: s.URL, OIDC: config.OIDC{Issuer: test.issuer}}))
			_, err := s.Auth.Invite(ctx, identity.Operator, "sam@example.com", identity.Admin)
			requireNoError(t, err)
			successor, err := s.Auth.GetPerson(ctx, "sam@example.com")
			requireNoError(t, err)
			if test.assignment != "" {
				_, err = s.DB.Exec(ctx, `UPDATE core.people SET `+test.assignment+` WHERE id = $1`, successor.ID)
				requireNoError(t, err)
			}
			if test.tokenLifetime != 0 {
				_, err = s.Auth.CreatePersonalToken(ctx, identity.Operator, successor.ID, "", test.tokenLifetime)
				requireNoError(t, err)
			}

			admin, err := s.Auth.GetPerson(ctx, "admin@example.com")
			requireNoError(t, err)
			demotionErr := s.Auth.SetRole(ctx, identity.Operator, admin, identity.Member)
			removalErr := s.Auth.RemovePerson(ctx, identity.Operator, admin)
			for _, err := range []error{demotionErr, removalErr} {
				if test.isActive {
					requireNoError(t, err)
				} else if err == nil || !strings.Contains(err.Error(), "only admin who can sign in") {
					t.Errorf("got %v, expected a refusal", err)
				}
			}
		})
	}
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
