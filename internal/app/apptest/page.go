package apptest

import (
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"
)

// NewAnonymousClient is [Server.AnonymousClient] for a server that runs in another process.
func NewAnonymousClient(t testing.TB, url string) *Client { return newClient(t, url, nil) }

func newClient(t testing.TB, url string, credential http.Header) *Client {
	transport := &http.Transport{DisableCompression: true} // compression is slow under the race detector
	t.Cleanup(transport.CloseIdleConnections)
	jar, _ := cookiejar.New(nil)
	return &Client{url: url, t: t, HTTP: &http.Client{
		Transport:     headerTransport{transport, credential},
		Jar:           jar,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

type headerTransport struct {
	next   http.RoundTripper
	header http.Header
}

func (w headerTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	for name := range w.header {
		value := w.header.Get(name)
		jarCookies := r.Header.Get(name)
		if name == "Cookie" && jarCookies != "" {
			value += "; " + jarCookies
		}
		r.Header.Set(name, value)
	}
	return w.next.RoundTrip(r)
}

// A Page is an HTTP response.
type Page struct {
	Status int
	Header http.Header
	Body   string
	t      testing.TB
}

// Get fetches a path of the server, or a whole URL.
func (c *Client) Get(path string) Page {
	c.t.Helper()
	return c.Send(http.MethodGet, path, "")
}

// Post submits a form. headers alternates names and values.
func (c *Client) Post(path string, form url.Values, headers ...string) Page {
	c.t.Helper()
	headers = append(headers, "Content-Type", "application/x-www-form-urlencoded")
	return c.Send(http.MethodPost, path, form.Encode(), headers...)
}

// Send makes any request. headers alternates names and values.
func (c *Client) Send(method, path, body string, headers ...string) Page {
	c.t.Helper()
	if strings.HasPrefix(path, "/") {
		path = c.url + path
	}
	req, err := http.NewRequestWithContext(c.t.Context(), method, path, strings.NewReader(body))
	requireNoError(c.t, err)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Add(headers[i], headers[i+1])
	}
	req.Host = req.Header.Get("Host")
	resp, err := c.HTTP.Do(req)
	requireNoError(c.t, err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	requireNoError(c.t, err)
	return Page{Status: resp.StatusCode, Header: resp.Header, Body: string(text), t: c.t}
}

// Is fails the test unless the page has that status, and each of expected is in its body or its Location header.
func (p Page) Is(status int, expected ...string) Page {
	p.t.Helper()
	text := p.Header.Get("Location") + "\n" + html.UnescapeString(p.Body)
	if p.Status != status {
		p.t.Fatalf("got status %d, expected %d:\n%.2000s", p.Status, status, text)
	}
	for _, part := range expected {
		if !strings.Contains(text, part) {
			p.t.Errorf("the page lacks %q:\n%.2000s", part, text)
		}
	}
	return p
}
