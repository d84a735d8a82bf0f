//go:build unix

package integration

import (
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/porthole-mcp/porthole/apps/explorer"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/postgres/pgtest"
)

func TestGateOnTwoProcesses(t *testing.T) {
	t.Parallel()
	database, key := pgtest.URL(t), strings.Repeat("5a", 32)
	// This server only creates users and connections. It has no gate, so it runs no action.
	s := newShopOnServer(t, apptest.StartWith(t, map[string]string{"PORTHOLE_URL": apptest.OwnURL,
		"DATABASE_URL": database, "PORTHOLE_SECRET_KEY": key}, explorer.App))
	startReplica := func() (*apptest.Server, *exec.Cmd) {
		port, at := findFreePort(t), *s.server
		at.URL = "http://localhost:" + port
		cmd := newCommand(t, []string{"PORTHOLE_APPS=explorer,approval", "PORTHOLE_RATE_LIMIT=0",
			"PORT=" + port, "PORTHOLE_URL=" + at.URL, "DATABASE_URL=" + database, "PORTHOLE_SECRET_KEY=" + key})
		startProcess(t, cmd)
		apptest.WaitUntil(t, "the server is up", func() bool {
			resp, err := s.server.AnonymousClient().HTTP.Get(at.URL + "/healthz")
			return err == nil && resp.Body.Close() == nil
		})
		return &at, cmd
	}

	// With only one replica, this action must be in flight on it.
	first, firstProcess := startReplica()
	s.connectUsers(first)
	lost := s.requestWrite("/shop/hang", "80")
	lost.decideApproval(s.ada, "approve")
	apptest.WaitUntil(t, "the write arrives", func() bool { return len(s.listRequests()) == 1 })
	second, _ := startReplica()

	raced := s.requestWrite("/shop/refunds", "80")
	var approvals sync.WaitGroup
	start := make(chan struct{})
	for i := range 20 {
		approver := []*apptest.Server{first, second}[i%2].Browser(fmt.Sprintf("approver%d@example.com", i),
			app.Approver)
		press := raced.loadApproval(approver).Press(args{"decision": "approve"})
		approvals.Go(func() {
			<-start
			approver.Try("decide_approval", press)
		})
	}
	close(start)
	approvals.Wait()
	s.waitForState(raced, "succeeded")
	s.requireRequests(2)

	_ = firstProcess.Process.Kill()
	_ = firstProcess.Wait()
	s.connectUsers(second)
	s.execSQL(`UPDATE approval.requests SET started_at = started_at - interval '2 minutes'`)
	s.waitForState(lost, "unknown").Says(": failed.", "may have taken effect")
	s.requireRequests(2)
}
