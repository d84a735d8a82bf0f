package approval

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/apps/approval/field"
	"github.com/porthole-mcp/porthole/apps/approval/workflow"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

// listTitles returns the titles in the four lists of an inbox.
func listTitles(reply apptest.Reply) string {
	var titles [4][]string
	for n, s := range apptest.As[inbox](reply).listSections() {
		for _, i := range s.Requests {
			titles[n] = append(titles[n], i.Title)
		}
	}
	return fmt.Sprint(titles)
}

// assertInbox checks the titles in a person's inbox.
func assertInbox(t *testing.T, c *apptest.Client, expected string) {
	t.Helper()
	if titles := listTitles(c.Call("get_approval", nil)); titles != expected {
		t.Errorf("the inbox has %s, expected %s", titles, expected)
	}
}

func TestInboxListsPerUser(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, App)
	sam, kim := s.Browser("sam@example.com", app.Approver), s.Browser("kim@example.com", app.Approver)
	s.Call("cancel_approval", idArgs(s.Call("request_approval", args{"title": "old", "level": "review"}).ID()))
	s.Call("request_approval", args{"title": "own"})
	id := s.Call("request_approval", args{"title": "<b>pay</b>", "level": "review", "approvers": 2}).ID()
	sam.Call("decide_approval", sam.Call("load_approval", idArgs(id)).Press(approveArgs))

	assertInbox(t, s.Client, "[[own] [<b>pay</b>] [] [old]]")
	assertInbox(t, kim, "[[<b>pay</b>] [] [] []]")
	assertInbox(t, sam, "[[] [] [<b>pay</b>] []]")
	assertInbox(t, s.Person("lee@example.com", app.Member), "[[] [] [] []]")
	page := kim.Get(inboxPath).Is(200, "<b>pay</b>", "from admin@example.com", "1 of 2 approved", "/card/approval/"+id)
	if strings.Contains(page.Body, "<b>") {
		t.Error("a title became markup")
	}
	sam.Get(inboxPath).Is(200, "Nothing is waiting for you")
	s.AnonymousClient().Get(inboxPath).Is(303, "/signin")
}

func TestInboxPagination(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	for i := range pageSize + 1 {
		s.Call("request_approval", args{"title": fmt.Sprintf("Step %02d", i)})
	}
	s.Call("get_approval", nil).Says("There are more", s.URL+inboxPath)
	first := s.Get(inboxPath).Is(200, "Step 01", "Older")
	older := s.Get(html.UnescapeString(regexp.MustCompile(`rel="next" href="(.+?)"`).
		FindStringSubmatch(first.Body)[1])).Is(200, "Step 00", "Newest")
	if strings.Contains(first.Body, "Step 00") || strings.Contains(older.Body, "Step 01") {
		t.Error("a request is on both pages")
	}
	s.Get(inboxPath+"?tray=you&before=soon").Is(400, "must be a time")
	s.Get(inboxPath + "?tray=nobody&before=2026-01-01T00:00:00Z").Is(404)
}

func TestRowsWithOneTitleShowWhatDistinguishesThem(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	padding := strings.Repeat("é", 500)
	for i := range 12 {
		body := fmt.Sprintf(`{"a":1,"b":2,"c":3,"d":4,"e":{},"items":[{"price":%d.50}],"note":"%s%d%[2]s%[4]d"}`,
			9007199254740993+i%3, padding, i/3%2, i/6)
		s.Call("request_approval", requestInput{Title: "POST /refunds", Fields: []field.Field{
			{Name: "Method", Type: field.Text, Value: "POST"}, {Name: "Body", Type: field.JSON, Value: body},
		}})
	}
	reply := s.Call("get_approval", nil).Says("items.0.price: 9007199254740993.50")
	previews := map[string]bool{}
	for _, row := range apptest.As[inbox](reply).ForYou.Requests {
		previews[fmt.Sprint(row.Preview)] = true
	}
	if len(previews) != 12 {
		t.Errorf("12 rows have %d distinct previews:\n%s", len(previews), reply.Text)
	}
	s.Get(inboxPath).Is(200, "items.0.price", "9007199254740995.50")
}

func TestPreviewPrefersReadableAndMatchingValues(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	for i := range 2 {
		body := fmt.Sprintf(`{"ref":"5333d090-bf56-46f7-bd00-bcc7c0ec426%d","at":"2027-01-08T10:0%[1]d:00Z",
			"customer":"cus_Nf%[1]dx8Kq2LmZ","ms":179942120000%[1]d,"order":104%[1]d,"amount":%[1]d.50,
			"currency":"EUR","notify":true,"note":"crushed%[1]d"}`, i)
		s.Call("request_approval", requestInput{
			Title: "POST /refunds", Fields: []field.Field{{Name: "Body", Type: field.JSON, Value: body}},
		})
	}
	s.Call("get_approval", nil).Says("order: 1040", "amount: 0.50", "order: 1041", "amount: 1.50")
	s.Call("get_approval", args{"search": "Crushed1"}).Says("crushed1", "amount: 1.50")
}

func TestInboxSearch(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, App)
	sam := s.Browser("sam@example.com", app.Approver)
	createReview := func(title, details, value string) string {
		body := field.Field{Name: "amount", Type: field.LongText, Value: value, Editable: true}
		return s.Call("request_approval", requestInput{
			Title: title, Details: details, Level: workflow.Review, Fields: []field.Field{body},
		}).ID()
	}
	createReview("refund", "Charged **twice** in Köln.", `{"order_id":"A-1042","amount":49.50}`)
	decideAs(sam, createReview("deploy", "東京都のサーバー", "line\nhttps://api.example.com/v2/releases?tag=o'brien"),
		rejectArgs)
	decideAs(s.Client, createReview("credit", "", "4950"), editArgs(workflow.EventEdit, "amount", "777"))
	s.Call("request_approval", requestInput{Title: "private", Details: "twice"})

	for search, expected := range map[string]string{
		"TWICE köln":        "[[refund] [] [] []]",
		"a-1042":            "[[refund] [] [] []]",
		"49.5":              "[[refund] [] [] []]",
		"777":               "[[credit] [] [] []]",
		"/v2/rel o'brien":   "[[] [] [deploy] []]",
		"京都":                "[[] [] [deploy] []]",
		"admin@example.com": "[[credit refund] [] [deploy] []]",
		"4950":              "[[] [] [] []]",
		"refund deploy":     "[[] [] [] []]",
		`%_\ & !:*`:         "[[] [] [] []]",
	} {
		if titles := listTitles(sam.Call("get_approval", args{"search": search})); titles != expected {
			t.Errorf("search %q found %s, expected %s", search, titles, expected)
		}
	}
	sam.Get(inboxPath+"?search=releases").Is(200, "You decided", "You rejected", "deploy")
	sam.Get(inboxPath+"?search=%00%FFmissing").Is(200, "No request matches")
	sam.Refuses("get_approval", args{"id": "x", "search": "y"}, "cannot be combined")
}

func TestDecisionListFollowsEditsAndRoles(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, App)
	sam := s.Browser("sam@example.com", app.Approver)
	s.Person("kim@example.com", app.Approver)
	id := s.Call("request_approval", requestInput{Title: "pay", Fields: amountForm, Approvers: 2}).ID()
	decideAs(sam, id, approveArgs)
	decideAs(s.Client, id, editArgs(workflow.EventEdit, "amount", "30"))
	assertInbox(t, sam, "[[pay] [] [] []]")
	decideAs(sam, id, rejectArgs)
	sam.Call("get_approval", nil).Says("they rejected it at")
	setRole(t, s, "sam@example.com", app.Member)
	assertInbox(t, s.Browser("sam@example.com", app.Member), "[[] [] [] []]")
}

func TestFullInboxFitsInAResult(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	quotes := strings.Repeat(`"`, 190)
	var fields []field.Field
	for _, name := range []string{"a", "b", "c", "d"} {
		fields = append(fields, field.Field{Name: name, Label: name + quotes, Type: field.Text, Value: quotes})
	}
	for i := range 2 * pageSize {
		id := s.Call("request_approval", requestInput{Title: fmt.Sprint(i, quotes), Fields: fields}).ID()
		if i%2 == 0 {
			s.Call("cancel_approval", idArgs(id))
		}
	}
	s.Call("get_approval", nil).Says(`pending "49`, `cancelled "48`, "There are more")
}
