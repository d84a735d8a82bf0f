package server_test

import (
	"net/http"
	"testing"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/identity"
)

func TestOriginIsCheckedOnlyForCookies(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, apptest.App(func(*app.Host) {}))
	ping := func(client *apptest.Client, headers ...string) apptest.Page {
		headers = append(headers, "Origin", "https://claude.ai", "Content-Type", "application/json", "Accept", "*/*")
		return client.Send(http.MethodPost, "/mcp", `{"jsonrpc":"2.0","id":1,"method":"ping"}`, headers...)
	}
	browser := s.Browser("ada@example.com", identity.Member)
	ping(s.Person("grace@example.com", identity.Member)).Is(http.StatusOK)
	ping(s.AnonymousClient()).Is(http.StatusUnauthorized)
	ping(browser).Is(http.StatusForbidden)
	ping(browser, "Authorization", "Basic eDp5").Is(http.StatusForbidden)
	ping(browser, "Authorization", "Bearer unknown").Is(http.StatusUnauthorized)
}
