package app_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/mcpapp"
)

type testResult struct {
	app.Card
	Tags []string `json:"tags"`
	Bulk []int    `json:"-" view:"bulk"`
}

func (testResult) Text() string { return "A result." }

type failInput struct {
	Mode string `json:"mode"`
}

var testApp = apptest.App(func(h *app.Host) {
	load := func(_ context.Context, _ app.Caller, id string) (testResult, error) {
		t := testResult{Card: h.Card(id), Bulk: []int{1, 2}}
		t.Revision = 7
		return t, nil
	}
	app.AddLoader(h, load)
	showTool := app.Tool{Name: "show", ShowsCard: true}
	app.AddTool(h, showTool, func(ctx context.Context, c app.Caller, _ struct{}) (testResult, error) {
		if err := h.AuditRead(ctx, c, "show", "a b", "detail"); err != nil {
			return testResult{}, err
		}
		return load(ctx, c, "a b")
	})
	actTool := app.Tool{Name: "act", AppOnly: true}
	app.AddTool(h, actTool, func(_ context.Context, _ app.Caller, p app.Press) (app.Text, error) {
		return app.Text(fmt.Sprint("revision ", p.Revision)), nil
	})
	failTool := app.Tool{Name: "fail", Timeout: 200 * time.Millisecond}
	app.AddTool(h, failTool, func(ctx context.Context, _ app.Caller, in failInput) (app.Text, error) {
		switch in.Mode {
		case "user error":
			return "", fmt.Errorf("hunter2: %w", app.Errorf("Ask again tomorrow."))
		case "panic":
			panic("hunter2")
		case "timeout":
			<-ctx.Done()
			return "", ctx.Err()
		case "oversized":
			return app.Text(strings.Repeat("x", app.MaxResult+1)), nil
		}
		return "", errors.New("hunter2")
	})
})

const loader = "load_" + apptest.AppName

func TestOnlyUserErrorsReachTheCaller(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, testApp)
	for mode, expected := range map[string]string{
		"user error":     "Ask again tomorrow.",
		"panic":          "The server's log has the cause",
		"internal error": "The server's log has the cause",
		"oversized":      "The server's log has the cause",
		"timeout":        "ran past its time limit",
	} {
		reply := s.Try("fail", failInput{mode}).Says(expected)
		if !reply.IsError || strings.Contains(reply.Text, "hunter2") {
			t.Errorf("%s: got %q", mode, reply.Text)
		}
	}
}

func TestViewFieldsAndTokenAreHiddenFromTheModel(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, testApp)
	reply := s.Call("show", nil)
	if expected := "A result.\n\n" + s.URL + "/card/" + apptest.AppName + "/a%20b"; reply.Text != expected {
		t.Errorf("text: got %q, expected %q", reply.Text, expected)
	}
	structured := reply.StructuredContent.(map[string]any)
	if structured["bulk"] != nil || structured["tags"] == nil || reply.Meta[app.MetaToken] != nil {
		t.Errorf("got %v with _meta %v", structured, reply.Meta)
	}
	if got := apptest.As[testResult](reply); len(got.Bulk) != 2 {
		t.Errorf("the view got %+v", got)
	}
}

func TestPressRequiresTheCallersTokenForTheObject(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, testApp)
	card := s.Call(loader, apptest.Args{"id": "a"})
	s.Call("act", card.Press(nil)).Says("revision 7")

	token := card.Meta[app.MetaToken].(string)
	const tokenError = "Only the person can do this"
	s.Refuses("act", apptest.Args{"id": "a", "key": "k"}, "token is required")
	s.Refuses("act", card.Press(apptest.Args{"key": ""}), "key must not be empty")
	s.Refuses("act", card.Press(apptest.Args{"token": ""}), tokenError)
	s.Refuses("act", card.Press(apptest.Args{"token": "guess"}), tokenError)
	s.Refuses("act", card.Press(apptest.Args{"token": "8" + token[1:]}), tokenError)
	s.Refuses("act", card.Press(apptest.Args{"id": "b"}), tokenError)
	s.Person("sam@example.com", app.Admin).Refuses("act", card.Press(nil), tokenError)
}

func TestOldViewHashesStillResolve(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, testApp)
	old := "ui://porthole/" + apptest.AppName + "/0123456789ab.html"
	result, err := s.Session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: old})
	if err != nil {
		t.Fatal(err)
	}
	view := result.Contents[0]
	isHTML := strings.HasPrefix(view.Text, "<!doctype html>")
	if view.URI != old || view.MIMEType != mcpapp.MIMEType || view.Meta["ui"] == nil || !isHTML {
		t.Errorf("got %s, %s, %v", view.URI, view.MIMEType, view.Meta)
	}
}

func TestViewDeclaresTheAppsDomainsAndPermissions(t *testing.T) {
	t.Parallel()
	mapApp := testApp
	mapApp.CSP = mcpapp.CSP{ConnectDomains: []string{"wss://a.test"}, ResourceDomains: []string{"https://*.b.test"}}
	mapApp.Permissions = []mcpapp.Permission{mcpapp.Geolocation}
	listing, err := apptest.Start(t, mapApp).Session.ListResources(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	ui := listing.Resources[0].Meta["ui"].(map[string]any)
	actual := fmt.Sprint(ui["csp"], ui["permissions"])
	const expected = "map[connectDomains:[wss://a.test] resourceDomains:[https://assets.claude.ai https://*.b.test]] " +
		"map[clipboardWrite:map[] geolocation:map[]]"
	if actual != expected {
		t.Errorf("got %s, expected %s", actual, expected)
	}
}

func TestMalformedDomainFailsMount(t *testing.T) {
	t.Parallel()
	for _, domain := range []string{"a.test", "*", "https://a.test; script-src *"} {
		mapApp := testApp
		mapApp.CSP.FrameDomains = []string{domain}
		_, err := app.ListTools(mapApp)
		if !strings.Contains(fmt.Sprint(err), fmt.Sprintf("App.CSP has %q", domain)) {
			t.Errorf("%s: got %v", domain, err)
		}
	}
}

func TestMissingViewFailsMount(t *testing.T) {
	t.Parallel()
	notes := app.App{Name: "notes", Mount: func(h *app.Host) error {
		app.AddView(h, "draft", "Draft", func(context.Context, app.Caller, string) (app.Text, error) { return "", nil })
		return nil
	}}
	readView := func(file string) (string, error) {
		if file != "notes" {
			return "", errors.New("no " + file)
		}
		return "<!doctype html>", nil
	}
	mcpServer := mcp.NewServer(&mcp.Implementation{}, nil)
	err := app.NewRuntime(app.Services{Log: slog.Default()}, mcpServer, readView).Mount(notes)
	if fmt.Sprint(err) != "no notes.draft" {
		t.Errorf("got %v", err)
	}
}

func TestReadsReachTheAuditLog(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, testApp)
	s.Call("show", nil)
	apptest.WaitUntil(t, "the entry is stored", func() bool {
		var n int
		err := s.DB.QueryRow(t.Context(),
			`SELECT count(*) FROM core.audit WHERE person = 1 AND action = $1 AND object = 'a b'`,
			apptest.AppName+".show").Scan(&n)
		return err == nil && n == 1
	})
}

func TestStringifiedArgumentsReachTheHandlerDecoded(t *testing.T) {
	t.Parallel()
	type echoInput struct {
		Value   string   `json:"value"`
		MaxRows int      `json:"max_rows"`
		Tables  []string `json:"tables"`
	}
	s := apptest.Start(t, apptest.App(func(h *app.Host) {
		app.AddTool(h, app.Tool{Name: "echo"}, func(_ context.Context, _ app.Caller, in echoInput) (app.Text, error) {
			return app.Text(fmt.Sprintf("%q %d %q", in.Value, in.MaxRows, in.Tables)), nil
		})
	}))
	s.Call("echo", apptest.Args{"value": "", "max_rows": "50", "tables": `["a","b"]`}).Says(`"" 50 ["a" "b"]`)
}
