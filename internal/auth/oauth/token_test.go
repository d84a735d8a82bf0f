package oauth_test

import (
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/postgres"
)

const expireGracePeriodSQL = `UPDATE core.tokens SET used_at = used_at - interval '121 seconds'`

func sendConcurrently(n int, request func() apptest.Page) []apptest.Page {
	pages := make([]apptest.Page, n)
	var running sync.WaitGroup
	for i := range pages {
		running.Go(func() { pages[i] = request() })
	}
	running.Wait()
	return pages
}

func TestInvalidTokenRequests(t *testing.T) {
	f := startFlow(t)
	code, other := f.getCode(), f.registerPublicClient("Other", callback)
	for _, c := range [][3]string{
		{"grant_type", "", "invalid_request"},
		{"grant_type", "client_credentials", "unsupported_grant_type"},
		{"client_id", "", "invalid_client"},
		{"client_id", "nobody\x00", "invalid_client"},
		{"client_id", other, "invalid_grant"},
		{"code", "", "invalid_request"},
		{"code", "unknown", "invalid_grant"},
		{"code_verifier", "", "invalid_request"},
		{"code_verifier", "short", "invalid_grant"},
		{"code_verifier", challenge, "invalid_grant"},
		{"redirect_uri", callback + "/other", "invalid_grant"},
		{"resource", "https://other.example/mcp", "invalid_target"},
	} {
		assertOAuthError(f.redeem(code, c[0], c[1]), c[2])
	}
	assertOAuthError(f.host.Send(http.MethodPost, "/oauth/token", `{}`, "Content-Type", "application/json"),
		"invalid_request")
	got := f.decodeResponse(f.redeem(code), http.StatusOK)

	assertOAuthError(f.refresh(""), "invalid_request")
	assertOAuthError(f.refresh(got.Access), "invalid_grant")
	assertOAuthError(f.refresh(got.Refresh, "client_id", other), "invalid_grant")
	assertOAuthError(f.refresh(got.Refresh, "resource", "https://other.example/mcp"), "invalid_target")
	f.ping(got.Refresh).Is(http.StatusUnauthorized)
	got = f.decodeResponse(f.refresh(got.Refresh), http.StatusOK)

	f.countRows(`UPDATE core.grants SET resource = 'https://old.example/mcp' WHERE kind = 'connector'`)
	f.ping(got.Access).Is(http.StatusUnauthorized)
	assertOAuthError(f.refresh(got.Refresh), "invalid_grant")
}

func TestExpiry(t *testing.T) {
	f := startFlow(t)
	got, code := f.connect(), f.getCode()
	f.countRows(`UPDATE core.oauth_consents SET expires_at = expires_at - interval '5 minutes'`)
	assertOAuthError(f.redeem(code), "invalid_grant")
	f.countRows(`UPDATE core.tokens SET expires_at = expires_at - interval '1 hour'`)
	f.ping(got.Access).Is(http.StatusUnauthorized)
	f.prune()
	got = f.decodeResponse(f.refresh(got.Refresh), http.StatusOK)
	f.countRows(`UPDATE core.tokens SET expires_at = expires_at - interval '90 days'`)
	assertOAuthError(f.refresh(got.Refresh), "invalid_grant")
	f.prune()
	if f.countRows(`TABLE core.oauth_consents`) != 0 {
		t.Error("an expired consent was kept")
	}
}

func TestRemovingAPersonEndsCodesAndTokens(t *testing.T) {
	f := startFlow(t)
	got, code := f.connect(), f.getCode()
	ada, _ := f.Auth.GetPerson(t.Context(), "ada@example.com")
	if err := f.Auth.RemovePerson(t.Context(), identity.Operator, ada); err != nil {
		t.Fatal(err)
	}
	assertOAuthError(f.redeem(code), "invalid_grant")
	assertOAuthError(f.refresh(got.Refresh), "invalid_grant")
}

func TestAPasswordResetEndsCodesAndTokens(t *testing.T) {
	f := startFlow(t)
	ada, _ := f.Auth.GetPerson(t.Context(), "ada@example.com")
	got, code := f.connect(), f.getCode()
	f.countRows(`UPDATE core.people SET password_hash = 'forgotten' WHERE id = $1`, ada.ID)
	link, err := f.Auth.CreateResetLink(t.Context(), identity.Operator, ada)
	if err != nil {
		t.Fatal(err)
	}
	f.AnonymousClient().Post(link, params("password", "a round window at sea")).Is(http.StatusSeeOther)
	assertOAuthError(f.redeem(code), "invalid_grant")
	assertOAuthError(f.refresh(got.Refresh), "invalid_grant")
}

func TestAReplayedCodeRevokesWhatItIssued(t *testing.T) {
	f := startFlow(t)
	code := f.getCode()
	got := f.decodeResponse(f.redeem(code), http.StatusOK)
	assertOAuthError(f.redeem(code, "code_verifier", challenge), "invalid_grant")
	f.ping(got.Access).Is(http.StatusOK) // the code alone does no harm
	assertOAuthError(f.redeem(code), "invalid_grant")
	f.ping(got.Access).Is(http.StatusUnauthorized)
	assertOAuthError(f.refresh(got.Refresh), "invalid_grant")
	f.assertAudited("access.revoke", "Notebook (client.example): its authorization code was used again")

	code = f.getCode()
	pages := sendConcurrently(8, func() apptest.Page { return f.redeem(code) })
	succeeded := slices.DeleteFunc(pages, func(p apptest.Page) bool { return p.Status == http.StatusBadRequest })
	if len(succeeded) != 1 {
		t.Errorf("%d of 8 parallel exchanges were not refused, expected 1", len(succeeded))
	}
}

func TestParallelRefreshesWorkAndLaterReuseRevokes(t *testing.T) {
	f := startFlow(t)
	for _, reuse := range []string{"the first token", "a successor that was passed over"} {
		first := f.connect()
		var successors []response
		for _, p := range sendConcurrently(8, func() apptest.Page { return f.refresh(first.Refresh) }) {
			got := f.decodeResponse(p, http.StatusOK)
			f.ping(got.Access).Is(http.StatusOK)
			successors = append(successors, got)
		}
		f.countRows(expireGracePeriodSQL)
		latest := f.decodeResponse(f.refresh(successors[3].Refresh), http.StatusOK) // the host kept any one
		f.countRows(expireGracePeriodSQL)
		if reuse == "the first token" {
			assertOAuthError(f.refresh(first.Refresh), "invalid_grant")
		} else {
			assertOAuthError(f.refresh(successors[7].Refresh), "invalid_grant")
		}
		f.ping(latest.Access).Is(http.StatusUnauthorized)
		assertOAuthError(f.refresh(latest.Refresh), "invalid_grant")
	}
}

func TestRefreshingKeepsABoundedNumberOfTokens(t *testing.T) {
	f := startFlow(t)
	got := f.connect()
	for range 150 {
		got = f.decodeResponse(f.refresh(got.Refresh), http.StatusOK)
	}
	if n := f.countRows(`SELECT FROM core.tokens JOIN core.oauth_consents USING (grant_id)`); n > 203 {
		t.Errorf("the grant has %d tokens", n)
	}
	f.ping(got.Access).Is(http.StatusOK)
}

func TestRevocation(t *testing.T) {
	f := startFlow(t)
	got := f.connect()
	assertOAuthError(f.post("/oauth/revoke"), "invalid_request")
	assertOAuthError(f.post("/oauth/revoke", "token", got.Refresh, "client_id",
		f.registerPublicClient("Other", callback)), "invalid_grant")
	f.post("/oauth/revoke", "token", "unknown").Is(http.StatusOK)
	f.ping(got.Access).Is(http.StatusOK)

	f.post("/oauth/revoke", "token", got.Access, "token_type_hint", "refresh_token").Is(http.StatusOK)
	f.ping(got.Access).Is(http.StatusUnauthorized)
	got = f.decodeResponse(f.refresh(got.Refresh), http.StatusOK)
	for range 2 {
		f.post("/oauth/revoke", "token", got.Refresh).Is(http.StatusOK)
	}
	f.ping(got.Access).Is(http.StatusUnauthorized)
}

func TestADatabaseOutageCostsNoToken(t *testing.T) {
	f := startFlow(t)
	got, code, working := f.connect(), f.getCode(), f.base
	closed, err := pgxpool.NewWithConfig(t.Context(), f.DB.Config())
	if err != nil {
		t.Fatal(err)
	}
	closed.Close()
	f.serveWith(auth.NewStore(&postgres.DB{Pool: closed}, f.URL), nil)
	for _, p := range []apptest.Page{
		f.refresh(got.Refresh), f.redeem(code), f.post("/oauth/revoke", "token", got.Refresh), f.register(plainClient),
	} {
		p.Is(http.StatusServiceUnavailable, "temporarily_unavailable")
	}

	f.base = working
	f.countRows(`ALTER TABLE core.tokens RENAME TO renamed_tokens`) // a failure halfway through
	f.refresh(got.Refresh).Is(http.StatusServiceUnavailable)
	f.redeem(code).Is(http.StatusServiceUnavailable)
	f.countRows(`ALTER TABLE core.renamed_tokens RENAME TO tokens`)
	f.refresh(got.Refresh).Is(http.StatusOK)
	f.redeem(code).Is(http.StatusOK)
}
