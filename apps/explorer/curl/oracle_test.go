//go:build curl

package curl

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// run has bash run a command against a loopback server, and describes what arrived.
func run(t *testing.T, command string) string {
	arrived := make(chan Request, 1)
	echo := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		actual := Request{Method: r.Method, URL: r.RequestURI, Body: string(body)}
		r.Header.Del("User-Agent")
		r.Header.Del("Content-Length")
		if r.Header.Get("Accept-Encoding") != "" { // the list depends on how curl was built
			r.Header.Set("Accept-Encoding", "deflate, gzip, br, zstd")
		}
		for name, values := range r.Header {
			for _, value := range values {
				actual.Headers = append(actual.Headers, Header{name, value})
			}
		}
		arrived <- actual
	}))
	defer echo.Close()
	bash := exec.CommandContext(t.Context(), "bash", "-c",
		strings.ReplaceAll(command, "api.test", echo.Listener.Addr().String()))
	bash.Dir = t.TempDir()
	bash.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + bash.Dir, "LC_ALL=C.UTF-8"} // no proxy, no .curlrc
	if out, err := bash.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", command, err, out)
	}
	return formatRequest(<-arrived)
}

func TestRealCurlAgrees(t *testing.T) {
	for _, test := range sent {
		if actual := run(t, test.command); actual != test.expected {
			t.Errorf("%s\ncurl sent %q\n expected %q", test.command, actual, test.expected)
		}
	}
}

func TestRealCurlSendsAnExport(t *testing.T) {
	for _, r := range exported {
		command, err := Export(r)
		if actual := run(t, command); err != nil || actual != formatRequest(r) {
			t.Errorf("%s\ncurl sent %q, %v\n expected %q", command, actual, err, formatRequest(r))
		}
	}
}
