package integration

import (
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"
	"testing"
)

const newUserBody = `{"user":"kim","password":"hunter2"}`

// checkNotStored fails if an exchange or an approval contains secret.
func (s *shop) checkNotStored(secret string) {
	s.Helper()
	for _, table := range []string{"explorer.exchanges", "approval.revisions", "approval.events", "core.audit"} {
		var dump string
		err := s.server.DB.QueryRow(s.Context(),
			`SELECT coalesce(string_agg(t::text, ' '), '') FROM `+table+` t`).Scan(&dump)
		if err != nil {
			s.Fatal(err)
		}
		if strings.Contains(dump, secret) || strings.Contains(dump, hex.EncodeToString([]byte(secret))) {
			s.Errorf("%s contains %q", table, secret)
		}
	}
}

// approveAndCheckBody approves h, and checks that the API receives expected and that no result has the password.
func (s *shop) approveAndCheckBody(h heldWrite, expected string) {
	s.Helper()
	s.assertHidden(h.loadApproval(s.ada), "hunter2")
	h.decideApproval(s.ada, "approve")
	s.assertHidden(s.waitForState(h, "succeeded"), "hunter2")
	s.checkNotStored("hunter2")
	if actual := s.requireRequests(1)[0].body; actual != expected {
		s.Errorf("the API received %s, expected %s", actual, expected)
	}
}

func TestReviewedWriteMasksAndSendsBodyCredentials(t *testing.T) {
	s := newShop(t)
	h := s.requestWrite("/shop/users", `{"user":"kim","password":"first-choice"}`)
	s.assertHidden(h.loadApproval(s.ada), "first-choice")
	s.checkNotStored("first-choice")
	requester := s.server.Browser("ray@example.com", "approver")
	requester.Call("decide_approval", h.makeEditArgs(requester, "Body", newUserBody))
	s.approveAndCheckBody(h, newUserBody)
}

func TestWriteHeldBeforeBodiesWereMaskedIsMigrated(t *testing.T) {
	s := newShop(t)
	h := s.requestWrite("/shop/users", newUserBody, args{"name": "X-Token-Type", "value": "user"})
	placeholder := regexp.MustCompile(`__secret_\w+`).FindString(h.loadApproval(s.ada).Text)
	unmask := func(column string) string {
		return fmt.Sprintf(`replace(replace(%s::text, '%s', 'hunter2'), 'Type: user', 'Type: [hidden]')::jsonb`,
			column, placeholder)
	}
	s.execSQL(`DELETE FROM explorer.credentials;
		UPDATE explorer.exchanges SET is_masked = false, request_body = '` + newUserBody + `';
		UPDATE approval.revisions SET action = ` + unmask("action") + `, fields = ` + unmask("fields"))
	h.loadApproval(s.ada).Says("hunter2")

	s.server.Replica()
	s.approveAndCheckBody(h, newUserBody)
}
