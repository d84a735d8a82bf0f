package oauth_test

import (
	"net/http"
	"testing"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

func TestUnusedClientsAreBounded(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, apptest.App(func(*app.Host) {}))
	_, err := s.DB.Exec(t.Context(), `
		INSERT INTO core.oauth_clients (id, name, redirect_uris, expires_at)
		SELECT n, '', '{}', now() + interval '1 day' + nullif(n, 0) * interval '1 second'
		FROM generate_series(0, 10000) n`)
	if err != nil {
		t.Fatal(err)
	}
	s.AnonymousClient().Send(http.MethodPost, "/oauth/register", `{"redirect_uris":["https://example.com/back"]}`).
		Is(201)
	var unused, inUse, oldest int
	err = s.DB.QueryRow(t.Context(), `
		SELECT count(expires_at), count(*) FILTER (WHERE id = '0'), count(*) FILTER (WHERE id = '1')
		FROM core.oauth_clients`).Scan(&unused, &inUse, &oldest)
	if err != nil || unused != 10_000 || inUse != 1 || oldest != 0 {
		t.Errorf("got %d unused, %d in use and %d of the oldest (%v), expected 10,000, 1 and 0", unused, inUse,
			oldest, err)
	}
}
