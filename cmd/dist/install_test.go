//go:build install

package main

import (
	"bufio"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestMain(m *testing.M) {
	if err := os.Chdir("../.."); err != nil {
		panic(err)
	}
	m.Run()
}

func TestArchive(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	requireNoError(t, writeRelease(dir, "v1.2.3", []string{runtime.GOOS + "/" + runtime.GOARCH}))
	name := "porthole_v1.2.3_" + runtime.GOOS + "_" + runtime.GOARCH
	archive := filepath.Join(dir, name+".tar.gz")
	expected := fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(mustReadFile(t, archive)), name)
	if actual := string(mustReadFile(t, dir, "SHA256SUMS")); actual != expected {
		t.Errorf("SHA256SUMS is %q, expected %q", actual, expected)
	}

	mustRun(t, nil, "tar", "-xzf", archive, "-C", dir)
	notices := map[string]string{"LICENSE": "Copyright", "NOTICES-go.txt": "jackc/pgx", "NOTICES-views.txt": "preact"}
	for file, expected := range notices {
		if !strings.Contains(string(mustReadFile(t, dir, name, file)), expected) {
			t.Errorf("%s lacks %q", file, expected)
		}
	}
	binary := filepath.Join(dir, name, "porthole")
	if actual := mustRun(t, nil, binary, "version"); actual != "porthole v1.2.3" {
		t.Errorf("the version is %q", actual)
	}
	if strings.Contains(string(mustReadFile(t, binary)), "/dev/events") ||
		strings.Contains(mustRun(t, nil, binary, "help"), "\n  dev") {
		t.Error("the release has part of `make dev` in it")
	}
	checkEveryApp(t, binary)
}

func TestGoInstall(t *testing.T) {
	t.Parallel()
	module := mustRun(t, nil, "go", "list", "-m")
	// For most hosts Go would first ask the module's own site where the repository is.
	// It knows GitHub's layout, so it goes straight to git, which is sent to a directory.
	const host = "github.com/"
	if !strings.HasPrefix(module, host) {
		t.Fatalf("this test can only simulate a module under %s, not for %s", host, module)
	}

	// A repository of HEAD's files alone, since Go cannot fetch from a shallow clone.
	dir, bin := t.TempDir(), t.TempDir()
	mustRun(t, nil, "git", "archive", "-o", filepath.Join(bin, "head.tar"), "HEAD")
	mustRun(t, nil, "tar", "-xf", filepath.Join(bin, "head.tar"), "-C", dir)
	date := mustRun(t, nil, "git", "log", "-1", "--format=%cI")
	git := func(args ...string) string {
		env := []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_AUTHOR_DATE=" + date, "GIT_COMMITTER_DATE=" + date}
		return mustRun(t, env, "git",
			append([]string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	}
	git("init")
	git("add", "--force", ".")
	git("commit", "-m", "HEAD")
	commit := git("rev-parse", "HEAD")

	mustRun(t, []string{
		"GOBIN=" + bin, "CGO_ENABLED=0", "GOPRIVATE=" + filepath.Dir(module), "GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + dir + ".insteadOf",
		"GIT_CONFIG_VALUE_0=https://" + module,
	}, "go", "install", "-trimpath", module+"/cmd/porthole@"+commit)
	binary := filepath.Join(bin, "porthole")
	if actual := mustRun(t, nil, binary, "version"); !strings.HasSuffix(actual, commit[:12]) {
		t.Errorf("the version is %q, expected that of the commit %s", actual, commit)
	}
	checkEveryApp(t, binary)
}

// checkEveryApp runs each app's first gallery example, and reads its view.
func checkEveryApp(t *testing.T, binary string) {
	url := startServer(t, binary)
	reply, err := http.Get(url + "/host.json")
	requireNoError(t, err)
	defer reply.Body.Close()
	var site struct {
		Apps []struct {
			Name     string
			Examples []struct {
				Tool      string
				Arguments json.RawMessage
			}
		}
	}
	requireNoError(t, json.NewDecoder(reply.Body).Decode(&site))
	if len(site.Apps) == 0 {
		t.Fatal("the gallery is empty")
	}

	client := mcp.NewClient(&mcp.Implementation{Name: "install-test"}, nil)
	session, err := client.Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: url + "/mcp"}, nil)
	requireNoError(t, err)
	defer session.Close()
	for _, a := range site.Apps {
		if len(a.Examples) == 0 {
			t.Fatalf("%s has no example", a.Name)
		}
		result, err := session.CallTool(t.Context(),
			&mcp.CallToolParams{Name: a.Examples[0].Tool, Arguments: a.Examples[0].Arguments})
		requireNoError(t, err)
		if result.IsError || result.StructuredContent == nil {
			text, _ := json.Marshal(result.Content)
			t.Errorf("%s returned %s", a.Name, text)
		}
		view, err := session.ReadResource(t.Context(),
			&mcp.ReadResourceParams{URI: "ui://porthole/" + a.Name + "/any.html"})
		requireNoError(t, err)
		if !strings.Contains(view.Contents[0].Text, "<script>") {
			t.Errorf("the view of %s has no script", a.Name)
		}
	}
}

// startServer starts binary in an empty directory, with none of the developer's settings, and returns its URL.
func startServer(t *testing.T, binary string) string {
	cmd := exec.Command(binary)
	cmd.Dir, cmd.Stderr = t.TempDir(), t.Output()
	for _, pair := range os.Environ() {
		if !strings.HasPrefix(pair, "PORTHOLE_") {
			cmd.Env = append(cmd.Env, pair)
		}
	}
	cmd.Env = append(cmd.Env, "PORT=0", "DATABASE_URL=", "PORTHOLE_DATA_DIR="+t.TempDir())
	stdout, err := cmd.StdoutPipe()
	requireNoError(t, err)
	requireNoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		requireNoError(t, cmd.Wait())
	})
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if _, url, ok := strings.Cut(lines.Text(), "MCP URL"); ok {
			return strings.TrimSuffix(strings.TrimSpace(url), "/mcp")
		}
	}
	t.Fatal("the server stopped before it printed its URL")
	return ""
}

func mustRun(t *testing.T, env []string, name string, args ...string) string {
	t.Helper()
	out, err := runCommand(env, name, args...)
	requireNoError(t, err)
	return out
}

func mustReadFile(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	requireNoError(t, err)
	return data
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
