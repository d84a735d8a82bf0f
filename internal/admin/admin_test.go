package admin_test

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/identity"
)

var noApp = apptest.App(func(*app.Host) {})

func findSubmatch(t *testing.T, page apptest.Page, pattern string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(page.Body)
	if match == nil {
		t.Fatalf("the page lacks %s:\n%s", pattern, page.Body)
	}
	return html.UnescapeString(match[1])
}

func TestTokenIsShownOnceAndRevoked(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, noApp)
	sam := s.Browser("sam@example.com", identity.Member)
	sam.Post("/account/tokens", url.Values{"name": {" "}, "days": {"0"}}).Is(400, "Give the token a name")
	sam.Post("/account/tokens", url.Values{"name": {"x"}, "days": {"-1"}}).Is(400, "Choose when")
	sam.Post("/account/tokens", url.Values{"name": {"<b>cron"}, "days": {"30"}}).Is(303, "/account")
	token := findSubmatch(t, sam.Get("/account"), `>(ph_\w+)<`)
	isTokenValid := func() bool {
		return s.AnonymousClient().Send(http.MethodPost, "/mcp", "", "Authorization",
			"Bearer "+token).Status != http.StatusUnauthorized
	}
	page := sam.Get("/account").Is(200, s.URL+"/mcp", "<b>cron", "This browser")
	if strings.Contains(page.Body, token) || strings.Contains(page.Body, "<b>") || !isTokenValid() {
		t.Errorf("the token must work, and its name alone be shown, as text:\n%s", page.Body)
	}
	s.AnonymousClient().Send(http.MethodGet, "/account", "", "Authorization", "Bearer "+token).Is(303, "/signin")
	sam.Post(findSubmatch(t, page, `action="(\S+/revoke)"`), nil).Is(303, "/account?done=revoked")
	if isTokenValid() {
		t.Error("the token outlived its revocation")
	}
}

func TestTokenRequiresRecentSignIn(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, noApp)
	sam := s.Browser("sam@example.com", identity.Member)
	sam.Get("/account").Is(200, `<option value="90" selected>`)

	_, err := s.DB.Exec(t.Context(), `UPDATE core.grants SET created_at = created_at - interval '1 hour'`)
	if err != nil {
		t.Fatal(err)
	}
	page := sam.Post("/account/tokens", url.Values{"name": {"cron"}, "days": {"30"}}).Is(400, "No token was created")
	if strings.Contains(page.Body, "cron") || strings.Contains(page.Body, "/account/tokens") {
		t.Errorf("an old session has a token or the token form:\n%s", page.Body)
	}
	sam.Get(findSubmatch(t, page, `href="(\S+)">Sign in again`)).Is(200, `name="password"`)
}

// previewingGate is a gate that only implements [app.Gate.PreviewRemoval].
type previewingGate struct{ app.Gate }

func (previewingGate) PreviewRemoval(_ context.Context, person int64) ([]string, error) {
	return []string{fmt.Sprintf("the requests of person %d", person)}, nil
}

func TestRemovalConfirmationListsWithdrawals(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, apptest.App(func(h *app.Host) { h.SetGate(previewingGate{}) }))
	s.Person("sam@example.com", identity.Admin)
	s.Person("sam@example.com", identity.Admin)
	sam := s.Browser("sam@example.com", identity.Admin)
	sam.Post("/admin/people", url.Values{"email": {"kim@example.com"}, "role": {"member"}}).Is(303)

	id := findSubmatch(t, sam.Get("/admin/people"), `href="/admin/people/(\d+)">sam@`)
	sam.Get("/admin/people/"+id+"/remove").Is(200, "<li>2 personal tokens</li><li>1 browser session</li>"+
		"<li>2 unused invitation or reset links</li><li>the requests of person "+id+"</li>")
}

// settlingGate is a gate that only implements [app.Gate.SettleMembershipChanges], and fails.
type settlingGate struct {
	app.Gate
	callCount atomic.Int32
}

func (g *settlingGate) SettleMembershipChanges(context.Context) error {
	g.callCount.Add(1)
	return errors.New("settling failed")
}

func TestGateIsNotifiedOfMembershipChanges(t *testing.T) {
	t.Parallel()
	var gate settlingGate
	s := apptest.StartTeam(t, apptest.App(func(h *app.Host) { h.SetGate(&gate) }))
	s.Person("sam@example.com", identity.Member)
	admin := s.Browser("admin@example.com", identity.Admin)
	path := findSubmatch(t, admin.Get("/admin/people"), `href="(\S+)">sam@`)
	admin.Post(path+"/role", url.Values{"role": {"approver"}}).Is(303, "done=role")
	admin.Post(path+"/remove", nil).Is(303, "done=removed")
	if gate.callCount.Load() != 2 {
		t.Errorf("the gate was called %d times, expected 2", gate.callCount.Load())
	}
}

func TestSessionsAreListedByBrowser(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, noApp)
	link, err := s.Auth.Invite(t.Context(), identity.Operator, "sam@example.com", identity.Member)
	if err != nil {
		t.Fatal(err)
	}
	form := url.Values{"email": {"sam@example.com"}, "password": {"a few unrelated words"}}
	laptop, phone := s.AnonymousClient(), s.AnonymousClient()
	laptop.Post(link, form, "User-Agent", "Mozilla/5.0 (X11; Linux x86_64) Firefox/142.0").Is(303)
	phone.Post("/signin", form, "User-Agent", "Mozilla/5.0 (iPhone) Version/26.0 Safari/604.1").Is(303)

	page := laptop.Get("/account").Is(200, "Firefox on Linux <span", "Last used")
	laptop.Post(findSubmatch(t, page, `action="(\S+/revoke)".*Safari on iPhone`), nil).Is(303)
	phone.Get("/account").Is(303, "/signin")
	laptop.Get("/account").Is(200)
}

func TestManagingPeople(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, noApp)
	admin := s.Browser("admin@example.com", identity.Admin)
	invite := url.Values{"email": {" Sam@Example.com "}, "role": {"member"}}
	admin.Post("/admin/people", invite).Is(303, "/admin/people")
	page := admin.Get("/admin/people").Is(200, s.URL+"/join/")
	path := findSubmatch(t, page, `href="(\S+)">sam@`)
	admin.Post("/admin/people", invite).Is(400, "already on the team")
	admin.Post(path+"/link", nil).Is(303, path)
	if strings.Contains(admin.Get("/admin/people/1").Body, "/join/") {
		t.Error("one person's link is on another's page")
	}
	link := findSubmatch(t, admin.Get(path), `>(\S+/join/\w+)<`)
	if strings.Contains(admin.Get(path).Body, "/join/") {
		t.Error("a reload shows a link")
	}
	s.AnonymousClient().Get(link).Is(200, "Join your team")
	admin.Post(path+"/role", url.Values{"role": {"king"}}).Is(400, "no role")
	admin.Post(path+"/role", url.Values{"role": {"approver"}}).Is(303, path)
	admin.Post("/admin/people/1/role", url.Values{"role": {"member"}}).Is(400, "only admin")
	admin.Post("/admin/people/1/remove", nil).Is(400, "only admin")

	sam := s.Browser("sam@example.com", identity.Approver)
	admin.Post(findSubmatch(t, admin.Get(path), `action="(\S+/revoke)"`), nil).Is(303, path)
	sam.Get("/account").Is(303, "/signin")

	sam = s.Browser("sam@example.com", identity.Approver)
	admin.Get(path+"/remove").Is(200, "Remove sam@example.com?")
	sam.Get("/account").Is(200, "approver")
	admin.Post(path+"/remove", nil).Is(303, "done=removed")
	sam.Get("/account").Is(303, "/signin")
	admin.Get(path).Is(404)

	admin.Get("/admin/audit.csv").Is(200,
		"admin@example.com,the web page,person.role,sam@example.com,member to approver",
		"the operator,command line,person.add,admin@example.com,admin")
}

func TestLinksAreRevokedWithTheirCreatorsRole(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, noApp)
	admin := s.Browser("admin@example.com", identity.Admin)
	for _, action := range []string{"/role", "/remove"} {
		formerAdmin := s.Browser("leaver"+action[1:]+"@example.com", identity.Admin)
		formerAdmin.Post("/admin/people/1/link", nil).Is(303)
		link := findSubmatch(t, formerAdmin.Get("/admin/people/1"), `>(\S+/join/\w+)<`)
		s.AnonymousClient().Get(link).Is(200)
		path := findSubmatch(t, admin.Get("/admin/people"), `href="(\S+)">leaver`+action[1:])
		admin.Post(path+action, url.Values{"role": {"member"}}).Is(303)
		s.AnonymousClient().Get(link).Is(404)
	}

	link, err := s.Auth.Invite(t.Context(), identity.Operator, "new@example.com", identity.Member)
	if err != nil {
		t.Fatal(err)
	}
	s.Browser("heir@example.com", identity.Admin).Post("/admin/people/1/remove", nil).Is(303)
	s.AnonymousClient().Get(link).Is(200) // the operator made it, not the first admin
}

func TestAuditLogRecordsToolCaller(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, apptest.App(func(h *app.Host) {
		app.AddTool(h, app.Tool{Name: "look"},
			func(ctx context.Context, c identity.Caller, _ struct{}) (app.Text, error) {
				return "Seen.", h.AuditRead(ctx, c, "look", "", "at penguins")
			})
	}))
	s.Person("sam@example.com", identity.Member).Call("look", apptest.Args{})
	admin := s.Browser("admin@example.com", identity.Admin)
	entry := regexp.MustCompile(`(?s)<tbody>.*sam@example.com.*through personal token.*at penguins`)
	apptest.WaitUntil(t, "the read is listed", func() bool {
		return entry.MatchString(admin.Get("/admin/audit?text=penguins").Body)
	})
}

func TestAuditLog(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, noApp)
	s.Get("/admin/audit").Is(200, "Nothing has happened yet")
	s.Get("/admin/people").Is(404)
	// More entries than one search scans, with many at each timestamp.
	_, err := s.DB.Exec(t.Context(), `
		INSERT INTO core.audit (at, person, client, action, object, detail)
		SELECT '2020-03-02 00:00Z'::timestamptz + n / 1000 * interval '1 second', 1, 'Claude', 'notes.query',
			CASE WHEN n % 500 = 1 THEN 'rare' ELSE '' END, 'SELECT ' || n FROM generate_series(1, 60000) n;
		INSERT INTO core.audit (at, person, client, action, object, detail)
		VALUES ('2020-03-01 23:59:59.9Z', -1, '=1+1', 'odd.one', '-5', E'100% "<i>",\nÉ')`)
	if err != nil {
		t.Fatal(err)
	}

	seen := map[string]int{}
	for link := "/admin/audit?text=RARE"; link != ""; {
		page := s.Get(link).Is(200)
		for _, sql := range regexp.MustCompile(`SELECT \d+`).FindAllString(page.Body, -1) {
			seen[sql]++
			if seen[sql] > 1 {
				t.Fatalf("%s is on two pages", sql)
			}
		}
		link = ""
		if strings.Contains(page.Body, `rel="next"`) {
			link = findSubmatch(t, page, `rel="next" href="(\S+)"`)
		}
	}
	if len(seen) != 120 {
		t.Errorf("the pages hold %d entries, expected 120", len(seen))
	}

	export := func(query string) [][]string {
		lines, err := csv.NewReader(strings.NewReader(s.Get("/admin/audit.csv?" + query).Is(200).Body)).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		return lines[1:]
	}
	if n := len(export("from=2020-03-02&to=2020-03-02")); n != 60000 {
		t.Errorf("exported %d entries, expected 60,000", n)
	}
	const expected = "2020-03-01T23:59:59.900000Z|the operator|'=1+1|odd.one|-5|100% \"<i>\",\nÉ"
	for _, query := range []string{"person=-1", "action=ODD", "client=%3D1", "text=0%25+%22", "to=2020-03-01"} {
		if lines := export(query); len(lines) != 1 || strings.Join(lines[0], "|") != expected {
			t.Errorf("%s: got %.200q", query, lines)
		}
	}
	for query, cause := range map[string]string{
		"from=1/2/2020": "not a date", "from=2020-01-02&to=2020-01-01": "after", "text=%00": "plain text",
		"person=x": "Choose", "before=x": "damaged",
	} {
		s.Get("/admin/audit?"+query).Is(400, cause)
	}
}
