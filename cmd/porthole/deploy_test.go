//go:build unix

package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"

	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/postgres/pgtest"
	"github.com/porthole-mcp/porthole/internal/server"
)

var secretKeySetting = "PORTHOLE_SECRET_KEY=" + strings.Repeat("5a", 32)

// findInDockerfile returns the first group of each match of pattern at the start of a line.
func findInDockerfile(t *testing.T, pattern string) (found []string) {
	text, err := os.ReadFile("../../Dockerfile")
	for _, match := range regexp.MustCompile("(?m)^"+pattern).FindAllStringSubmatch(string(text), -1) {
		found = append(found, match[1])
	}
	if found == nil {
		t.Fatalf("the Dockerfile has no %s: %v", pattern, err)
	}
	return found
}

func TestImageNamesEachMissingSetting(t *testing.T) {
	t.Parallel()
	env := findInDockerfile(t, `ENV (.+)`)
	for _, setting := range []string{"DATABASE_URL=postgres://unused", "PORTHOLE_URL=http://localhost",
		secretKeySetting} {
		name, _, _ := strings.Cut(setting, "=")
		out, err := newCommand(t, "", env).CombinedOutput()
		if err == nil || strings.Count(string(out), "\n") != 1 || !strings.Contains(string(out), name) {
			t.Errorf("without %s: got %q, %v", name, out, err)
		}
		env = append(env, setting)
	}
}

func TestFlyAndImageSettingsWork(t *testing.T) {
	t.Parallel()
	var fly struct {
		KillTimeout time.Duration `toml:"kill_timeout"`
		Env         map[string]string
		Service     struct {
			Port   int `toml:"internal_port"`
			Checks []struct{ Path string }
		} `toml:"http_service"`
		Metrics struct {
			Port int
			Path string
		}
	}
	if _, err := toml.DecodeFile("../../fly.toml", &fly); err != nil {
		t.Fatal(err)
	}
	if fly.KillTimeout <= server.ShutdownGrace {
		t.Errorf("a kill_timeout of %v cuts calls short", fly.KillTimeout)
	}
	env := findInDockerfile(t, `ENV (.+)`)
	for name, value := range fly.Env {
		env = append(env, name+"="+value)
	}
	// Each port in fly.toml is replaced by a free one. If the server's settings name another, the requests fail.
	port, metricsPort := findFreePort(t), findFreePort(t)
	ports := strings.NewReplacer(strconv.Itoa(fly.Service.Port), port, strconv.Itoa(fly.Metrics.Port), metricsPort)
	for i := range env {
		env[i] = ports.Replace(env[i])
	}
	if exposed := findInDockerfile(t, `EXPOSE (\d+)`)[0]; ports.Replace(exposed) != port {
		t.Errorf("the image exposes %s", exposed)
	}
	public, metrics := "http://127.0.0.1:"+port, "http://127.0.0.1:"+metricsPort
	env = append(env, "PORTHOLE_URL="+public, "DATABASE_URL="+pgtest.URL(t), secretKeySetting)
	running := startAndWaitForHealth(t, newCommand(t, "", env), public+fly.Service.Checks[0].Path)
	assertPageContains(t, public+findInDockerfile(t, `HEALTHCHECK .*\$PORT(/\w+)`)[0], "ok")

	session := signInAsAdmin(t, "", env, public)
	assertReply(t, session, "count", "3")
	if _, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "made_up"}); err == nil {
		t.Error("a tool that does not exist was called")
	}
	assertPageContains(t, metrics+fly.Metrics.Path, `porthole_calls_total{outcome="ok",tool="count"} 1`,
		`porthole_calls_total{outcome="error",tool="other"} 1`,
		`porthole_call_duration_seconds_count{tool="count"} 1`, "porthole_pool_max_connections 16", "go_goroutines")
	if status, _ := fetchPage(public + fly.Metrics.Path); status != http.StatusNotFound {
		t.Errorf("on the public port, the metrics answer %d", status)
	}

	assertReply(t, session, "outlast", "finished")
	if err := running.Wait(); err != nil {
		t.Errorf("after SIGTERM: %v", err)
	}
}

func TestTeamModeBehindATunnel(t *testing.T) {
	t.Parallel()
	dir, port := t.TempDir(), findFreePort(t)
	tunnel := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: "127.0.0.1:" + port})
		r.SetXForwarded()
	}})
	t.Cleanup(tunnel.Close)
	env := []string{"PORT=" + port, "PORTHOLE_URL=" + tunnel.URL}
	startAndWaitForHealth(t, newCommand(t, dir, env), tunnel.URL+"/healthz")
	assertReply(t, signInAsAdmin(t, dir, env, tunnel.URL), "count", "3")

	tokens := func(words ...string) string {
		out, _ := newCommand(t, dir, env, append([]string{"token"}, words...)...).CombinedOutput()
		return string(out)
	}
	listed := regexp.MustCompile(`(?m)^(\d+) +personal `).FindStringSubmatch(tokens("list", "ada@example.com"))
	if listed == nil || tokens("revoke", "ada@example.com", listed[1]) != "" ||
		strings.Contains(tokens("list", "ada@example.com"), "personal") {
		t.Errorf("the token was not listed and then revoked: %q", listed)
	}

	out, err := newCommand(t, dir, env, "doctor").Output()
	if err != nil || !strings.Contains(string(out), "reaches this deployment") {
		t.Errorf("doctor: %v\n%s", err, out)
	}
	out, err = newCommand(t, dir, slices.Concat(env, []string{secretKeySetting}), "doctor").Output()
	if err == nil || !strings.Contains(string(out), "FAIL  key") {
		t.Errorf("doctor, with another key: %v\n%s", err, out)
	}
}

// startAndWaitForHealth starts a server, and waits for its health check.
func startAndWaitForHealth(t *testing.T, cmd *exec.Cmd, health string) *exec.Cmd {
	t.Helper()
	startProcess(t, cmd)
	apptest.WaitUntil(t, health+" answers", func() bool {
		status, _ := fetchPage(health)
		return status == http.StatusOK
	})
	return cmd
}

// signInAsAdmin creates an admin and a token with the commands, which adds two entries to the audit log.
func signInAsAdmin(t *testing.T, dataDir string, env []string, public string) *mcp.ClientSession {
	t.Helper()
	out, err := newCommand(t, dataDir, env, "user", "add", "ada@example.com", "--role", "admin").CombinedOutput()
	if err != nil {
		t.Fatalf("%s%v", out, err)
	}
	token, err := newCommand(t, dataDir, env, "token", "create", "ada@example.com").Output()
	if err != nil {
		t.Fatal(err)
	}
	client := oauth2.NewClient(t.Context(),
		oauth2.StaticTokenSource(&oauth2.Token{AccessToken: strings.TrimSpace(string(token))}))
	return connectClient(t, &mcp.StreamableClientTransport{Endpoint: public + "/mcp", HTTPClient: client})
}

func findFreePort(t *testing.T) string {
	listener, port := listenOnFreePort(t)
	_ = listener.Close()
	return port
}

func fetchPage(url string) (status int, body string) {
	resp, err := http.Get(url)
	if err != nil {
		return 0, err.Error()
	}
	defer resp.Body.Close()
	text, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, string(text)
}

func assertPageContains(t *testing.T, url string, expected ...string) {
	t.Helper()
	_, body := fetchPage(url)
	for _, part := range expected {
		if !strings.Contains(body, part) {
			t.Errorf("%s lacks %q:\n%s", url, part, body)
		}
	}
}
