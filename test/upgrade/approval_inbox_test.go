//go:build upgrade

package upgrade

import (
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/internal/postgres/pgtest"
)

// TestUpgradeIndexesApprovals checks that the inbox's search and list of decisions cover the release's requests.
func TestUpgradeIndexesApprovals(t *testing.T) {
	t.Parallel()
	databaseURL := pgtest.URL(t)
	restored := restoreFixture(t, databaseURL, startMockAPI(t).origin)
	upgraded := startServer(t, buildServer(t, repositoryRoot), databaseURL)
	approverClient := upgraded.resumeSession(t, restored.Sessions[approver])

	waiting, decided, _ := strings.Cut(approverClient.getPage("/approvals?search="+formatEmail(member)), "You decided")
	checkContains(t, waiting, restored.IDs["pending write"])
	checkContains(t, decided, restored.IDs["rejected review"], restored.IDs["review with one of two votes"], "1 of 2")
}
