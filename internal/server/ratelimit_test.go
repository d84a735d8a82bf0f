package server_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/limit"
)

func startRateLimitedServer(t *testing.T) *apptest.Server {
	done := func(context.Context, identity.Caller, struct{}) (app.Text, error) { return "done", nil }
	env := map[string]string{"PORTHOLE_URL": apptest.OwnURL, "PORTHOLE_RATE_LIMIT": "2"}
	return apptest.StartWith(t, env, apptest.App(func(h *app.Host) {
		app.AddTool(h, app.Tool{Name: "work"}, done)
		app.AddTool(h, app.Tool{Name: "chunk", AppOnly: true}, done)
	}))
}

func TestRateLimitIsPerUserAndSeparateForAppOnlyTools(t *testing.T) {
	t.Parallel()
	s := startRateLimitedServer(t)
	s.Call("work", nil)
	s.Call("work", nil)
	s.Refuses("work", nil, "2 calls a minute", "Try again in ")
	s.Person("admin@example.com", identity.Admin).Refuses("work", nil, "2 calls a minute") // another token
	s.Person("bo@example.com", identity.Member).Call("work", nil)                          // the same address
	for range 150 {
		s.Call("chunk", nil)
	}
}

func TestRateLimitCountsEachCallOfABatch(t *testing.T) {
	t.Parallel()
	s := startRateLimitedServer(t)
	const call = `{"jsonrpc":"2.0","method":"tools/call","params":{"name":"work"},"id":`
	text := s.Send(http.MethodPost, "/mcp", "["+call+"1},"+call+"2},"+call+"3}]",
		"Content-Type", "application/json", "Accept", "application/json, text/event-stream").Body
	if strings.Count(text, `"done"`) != 2 || strings.Count(text, "rate_limited") != 1 {
		t.Errorf("expected two calls done and one rejected, got %s", text)
	}
}

func TestUserAtTheirLimitDoesNotBlockOthers(t *testing.T) {
	t.Parallel()
	started, finish := make(chan struct{}), make(chan struct{})
	s := apptest.StartTeam(t, apptest.App(func(h *app.Host) {
		tool := app.Tool{Name: "work", Semaphore: &limit.Semaphore{Name: "jobs", PerUser: 1, Global: 2}}
		app.AddTool(h, tool, func(_ context.Context, c identity.Caller, _ struct{}) (app.Text, error) {
			if c.Role == identity.Admin {
				close(started)
				<-finish
			}
			return "done", nil
		})
	}))
	first := make(chan apptest.Reply)
	go func() { first <- s.Try("work", nil) }()
	<-started
	s.Refuses("work", nil, "busy with your other jobs", "was not run", "Try again")
	s.Person("bo@example.com", identity.Member).Call("work", nil)
	close(finish)
	(<-first).Says("done")
}
