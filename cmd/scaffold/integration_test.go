//go:build scaffold

package main

import (
	"bufio"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/porthole-mcp/porthole/internal/postgres/pgtest"
)

// forkCases has a tool call for each app, and a pattern that only a project with that app may match.
var forkCases = map[string]struct {
	tool         string
	arguments    map[string]any
	expectedText string
	tracePattern string
}{
	"hello": {"hello", nil, "Hello, world!", `hello\.waves|load_hello`},
	"chart": {
		"visualize_data", map[string]any{"sql": "SELECT species, count(*) FROM penguins GROUP BY 1"}, "/card/chart/",
		`visualize_data|echarts|zrender|gapminder|internal/(tabular|datasource)`,
	},
	"explorer": {"describe_api", nil, "sample", `send_write_request|gojq|go-httpbin`},
	"approval": {
		"request_approval", map[string]any{"title": "Ship it"}, "/card/approval/",
		`request_approval|yuin/goldmark v\S+\n`,
	},
}

func TestFork(t *testing.T) {
	t.Parallel()
	p := readProject(t, ".")
	for app, forkCase := range forkCases {
		t.Run(app, func(t *testing.T) {
			t.Parallel()
			// A new module path misses Go's build cache, so only one fork gets one.
			directory, modulePath := t.TempDir(), p.modulePath
			if app == templateApp {
				modulePath = "acme.example/greeter"
			}
			requireNoError(t, p.writeFork(app, directory, modulePath))
			files := readAllFiles(t, directory)
			assertNoOtherApps(t, files, app)
			assertCompleteFork(t, files, p.getCommit())
			text := callTool(t, exec.Command(buildServer(t, directory), "stdio"), forkCase.tool, forkCase.arguments,
				"PORT=0", "DATABASE_URL="+pgtest.URL(t), "PORTHOLE_DATA_DIR="+t.TempDir())
			if !strings.Contains(text, forkCase.expectedText) {
				t.Errorf("%s returned %q", forkCase.tool, text)
			}
			if app == templateApp {
				runAppTests(t, directory, app)
			}
		})
	}
}

func TestNew(t *testing.T) {
	t.Parallel()
	p := copyProject(t)
	requireNoError(t, p.addApp("scaffolded"))
	buildServer(t, p.directory)
	runAppTests(t, p.directory, "scaffolded")
}

func TestStarter(t *testing.T) {
	t.Parallel()
	p := readProject(t, ".")
	directory := t.TempDir()
	requireNoError(t, p.writeStarter(directory, "acme.example/dice"))
	files := readAllFiles(t, directory)
	lineCount := 0
	for name, text := range files {
		if !isWithin(name, "go.sum", "view/dist", "mcpapp") {
			lineCount += strings.Count(text, "\n")
		}
	}
	if len(files) > 15 || lineCount > 300 {
		t.Errorf("the starter has %d files and %d lines, expected at most 15 and 300", len(files), lineCount)
	}
	assertFormatted(t, files)
	runProgram(t, directory, "go", "test", "-trimpath", "-ldflags=-s -w", ".")
	checkStarterView(t, directory)
	text := callTool(t, exec.Command(filepath.Join(directory, "dice"), "-stdio"), "roll_die", nil)
	if !strings.HasSuffix(text, " of 6") {
		t.Errorf("roll_die returned %q over stdio", text)
	}

	// The starter's own build must produce a working view too.
	linkNodeModules(t, filepath.Join(directory, "view"))
	requireNoError(t, os.Remove(filepath.Join(directory, "view/dist/main.js")))
	runProgram(t, filepath.Join(directory, "view"), "npm", "run", "build")
	checkStarterView(t, directory)
}

// checkStarterView builds the starter in directory as the binary dice, serves HTTP and uses its view in Chromium.
func checkStarterView(t *testing.T, directory string) {
	t.Helper()
	runProgram(t, directory, "go", "build", "-trimpath", "-ldflags=-s -w", "-o", "dice", ".")
	server := exec.Command(filepath.Join(directory, "dice"), "-port", "0")
	stderr, err := server.StderrPipe()
	requireNoError(t, err)
	requireNoError(t, server.Start())
	defer func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	}()
	line, err := bufio.NewReader(stderr).ReadString('\n')
	requireNoError(t, err)
	_, serverURL, _ := strings.Cut(strings.TrimSpace(line), "Serving at ")
	if !strings.HasPrefix(serverURL, "http://127.0.0.1:") {
		t.Fatalf("the starter logged %q, expected a loopback URL", line)
	}
	runProgram(t, "../..", "node", starterViewDirectory+"/check.ts", serverURL)
}

func readAllFiles(t *testing.T, directory string) fileTree {
	t.Helper()
	files := fileTree{}
	requireNoError(t, fs.WalkDir(os.DirFS(directory), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(directory, name))
		files[name] = string(content)
		return err
	}))
	return files
}

// assertNoOtherApps checks every path, and the text of every file but the docs, the HTML and the linter's import rules,
// which may name another app.
func assertNoOtherApps(t *testing.T, files fileTree, app string) {
	t.Helper()
	for other, forkCase := range forkCases {
		if other == app {
			continue
		}
		pattern := regexp.MustCompile(forkCase.tracePattern + `|(apps|views|migrations)/` + other + `["/]|cmd/scaffold`)
		for name, text := range files {
			if path.Ext(name) == ".md" || path.Ext(name) == ".html" || name == ".golangci.yml" {
				text = ""
			}
			trace := pattern.FindString(name + "\n" + text)
			if trace != "" || strings.Contains(name, other) {
				t.Errorf("%s is left from %s: %q", name, other, trace)
			}
		}
	}
}

func assertCompleteFork(t *testing.T, files fileTree, commit string) {
	t.Helper()
	for _, name := range []string{
		"README.md", "AGENTS.md", "LICENSE", "Dockerfile", "fly.toml", "compose.yaml", ".ci/run",
		"internal/auth/signin",
	} {
		if !files.contains(name) {
			t.Errorf("%s is missing", name)
		}
	}
	if !strings.Contains(files["UPSTREAM.md"], commit) {
		t.Errorf("UPSTREAM.md lacks the commit %s", commit)
	}
	// This pattern is independent of parseLinks, which it checks.
	linkPattern := regexp.MustCompile(`\]\(([\w./-]+)[#)]`)
	for name, text := range files {
		if path.Ext(name) != ".md" {
			continue
		}
		for _, match := range linkPattern.FindAllStringSubmatch(text, -1) {
			if !files.contains(path.Join(path.Dir(name), match[1])) {
				t.Errorf("%s has a dead link to %s", name, match[1])
			}
		}
	}
	assertFormatted(t, files)
}

func assertFormatted(t *testing.T, files fileTree) {
	t.Helper()
	formatted := maps.Clone(files)
	requireNoError(t, formatted.formatGo())
	if !maps.Equal(formatted, files) {
		t.Error("gofmt would change the project")
	}
}

// runProgram runs program in directory, with PORTHOLE_BIN set to the server of the project above directory.
func runProgram(t *testing.T, directory, program string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = directory
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "PORTHOLE_BIN="+filepath.Join(directory, "../bin/porthole"))
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
}

// buildServer builds the project in directory and returns the binary's path.
func buildServer(t *testing.T, directory string) string {
	t.Helper()
	runProgram(t, directory, "go", "build", "-trimpath", "-ldflags=-s -w", "-o", "bin/porthole", "./cmd/porthole")
	return filepath.Join(directory, "bin", "porthole")
}

// callTool starts server with only env as its environment, and returns the text of one call over stdio.
func callTool(t *testing.T, server *exec.Cmd, tool string, arguments map[string]any, env ...string) string {
	t.Helper()
	server.Dir = t.TempDir()
	server.Env = append([]string{}, env...)
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
	requireNoError(t, err)
	defer session.Close()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	requireNoError(t, err)
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		t.Fatalf("%s failed: %s", tool, text)
	}
	return text
}

// linkNodeModules gives directory this project's npm packages, without an install.
func linkNodeModules(t *testing.T, directory string) {
	t.Helper()
	nodeModules, err := filepath.Abs("../../views/node_modules")
	requireNoError(t, err)
	requireNoError(t, os.Symlink(nodeModules, filepath.Join(directory, "node_modules")))
}

// runAppTests runs app's Go and browser tests in the built project in directory, and checks its generated files.
func runAppTests(t *testing.T, directory, app string) {
	t.Helper()
	goTest := []string{"test", "-trimpath", "-vet=off", "-ldflags=-s -w"}
	runProgram(t, directory, "go", append(goTest, "./apps/"+app)...)
	runProgram(t, directory, "go", append(goTest, "./cmd/porthole", "-run", "TestToolsSuitEveryHost")...)

	before := readProject(t, directory).files
	runProgram(t, directory, "make", "generate")
	if !maps.Equal(readProject(t, directory).files, before) {
		t.Error("`make generate` changed the project")
	}

	views := filepath.Join(directory, "views")
	linkNodeModules(t, views)
	runProgram(t, views, "node", "--test", app+"/"+app+".test.ts")
}
