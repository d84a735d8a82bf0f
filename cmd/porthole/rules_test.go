package main

import (
	"encoding/base64"
	"encoding/json"
	"image/png"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

func TestAppsAreIndependent(t *testing.T) {
	const module = "github.com/porthole-mcp/porthole/"
	for _, a := range apps {
		own := module + "apps/" + a.Name
		out, err := exec.Command("go", "list", "-deps", own).Output()
		if err != nil {
			t.Fatal(err)
		}
		for dep := range strings.FieldsSeq(string(out)) {
			otherApp := strings.HasPrefix(dep, module+"apps/") && !strings.HasPrefix(dep+"/", own+"/")
			if otherApp || dep == module+"internal/server" || strings.HasPrefix(dep, module+"internal/auth") {
				t.Errorf("%s imports %s", a.Name, dep)
			}
		}
	}
}

func TestToolsSuitEveryHost(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, apps...)
	list, err := s.Session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	notPlain := regexp.MustCompile(`:true[,}]|"(anyOf|oneOf|allOf|\$ref|\$schema)"|"type":\[`)
	forModel := 0
	for _, tool := range list.Tools {
		hints := tool.Annotations
		if tool.Title == "" || hints.Title != tool.Title || tool.Description == "" || hints.DestructiveHint == nil ||
			hints.OpenWorldHint == nil {
			t.Errorf("%s lacks a title, a description or a hint", tool.Name)
		}
		if schemas, _ := json.Marshal([]any{tool.InputSchema, tool.OutputSchema}); notPlain.Match(schemas) {
			t.Errorf("%s has a schema that some hosts reject: %s", tool.Name, schemas)
		}
		ui, _ := tool.Meta["ui"].(map[string]any)
		if uri, ok := ui["resourceUri"].(string); ok {
			_, err := s.Session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
			if err != nil || tool.Meta["ui/resourceUri"] != uri {
				t.Errorf("%s: its view does not resolve: %v", tool.Name, err)
			}
		}
		if ui["visibility"] == nil {
			encoded, _ := json.Marshal(tool)
			forModel += len(encoded)
		}
	}
	if forModel >= 14_000 {
		t.Errorf("the model's tool list has %d characters, and every prompt pays for it; keep it under 14,000",
			forModel)
	}
	t.Logf("the model's tool list has %d characters", forModel)
}

func TestGalleryExamplesWork(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, apps...)
	for _, a := range apps {
		if len(a.Examples) == 0 {
			t.Errorf("%s has no example", a.Name)
		}
		for _, example := range a.Examples {
			loadCard(s.Client, apptest.As[app.Card](s.Call(example.Tool, example.Arguments)))
		}
	}
}

func TestHandshakeHasIconAndInstructions(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, apptest.App(func(*app.Host) {}))
	for _, version := range []string{"2025-06-18", "2026-07-28"} {
		session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(),
			&mcp.StreamableClientTransport{Endpoint: s.URL +
				"/mcp"}, &mcp.ClientSessionOptions{ProtocolVersion: version})
		requireNoError(t, err)
		t.Cleanup(func() { _ = session.Close() })
		handshake := session.InitializeResult()
		if handshake.Instructions == "" || len(handshake.Instructions) > 500 || len(handshake.ServerInfo.Icons) != 1 {
			t.Fatalf("%s: expected short instructions and one icon, got %+v", version, handshake)
		}
		encoded := strings.TrimPrefix(handshake.ServerInfo.Icons[0].Source, "data:image/png;base64,")
		icon, err := png.DecodeConfig(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
		if err != nil || icon.Width != 64 || len(encoded) > 10_000 {
			t.Errorf("%s: the icon is %d px wide and has %d bytes: %v", version, icon.Width, len(encoded), err)
		}
		list, err := session.ListTools(t.Context(), nil)
		requireNoError(t, err)
		meta, _ := json.Marshal(list.Meta)
		if strings.Contains(string(meta), encoded) {
			t.Errorf("%s: tools/list repeats the icon", version)
		}
	}
}
