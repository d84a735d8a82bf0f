package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"code.dny.dev/ssrf"

	"github.com/porthole-mcp/porthole/internal/auth/oauth"
	"github.com/porthole-mcp/porthole/internal/config"
	"github.com/porthole-mcp/porthole/internal/diagnostic"
	"github.com/porthole-mcp/porthole/internal/outbound"
	"github.com/porthole-mcp/porthole/internal/server"
)

// httpClient behaves like Claude, which times out after 10 seconds and drops its token on a
// redirect. It has no address guard, since it requests only URLs from the operator's settings.
var httpClient = &http.Client{
	Timeout:       10 * time.Second,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// fetch returns a response, whose body is closed, and the first MiB of that body.
func fetch(ctx context.Context, method, url string) (*http.Response, []byte, error) {
	req, err := http.NewRequestWithContext(ctx, method, url, nil)
	if err != nil {
		return nil, nil, err
	}
	resp, err := httpClient.Do(req)
	if err != nil {
		return nil, nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, 1<<20))
	return resp, body, err
}

var (
	errNoResponse      = errors.New("does not answer")
	errOtherDeployment = errors.New("reaches a Porthole with another database or key")
)

// probeDeployment returns nil if baseURL is served by the deployment with deploymentID. Otherwise
// it returns errNoResponse, errOtherDeployment or a description of what answered.
func probeDeployment(ctx context.Context, baseURL, deploymentID string) error {
	resp, _, err := fetch(ctx, http.MethodGet, baseURL+"/healthz")
	switch {
	case err != nil:
		return fmt.Errorf("%w (%w)", errNoResponse, err)
	case resp.StatusCode >= http.StatusInternalServerError: // a proxy without an upstream
		return fmt.Errorf("%w (%s)", errNoResponse, resp.Status)
	case resp.Header.Get("Location") != "":
		return fmt.Errorf("redirects to %s", resp.Header.Get("Location"))
	case resp.Header.Get(server.DeploymentHeader) == "":
		return fmt.Errorf("is answered by something other than Porthole (%s)", resp.Status)
	case resp.Header.Get(server.DeploymentHeader) != deploymentID:
		return errOtherDeployment
	}
	return nil
}

func checkLocalServer(ctx context.Context, cfg config.Config, deploymentID string) diagnostic.Finding {
	const subject = "server"
	err := probeDeployment(ctx, "http://"+cfg.Address(), deploymentID)
	switch {
	case err == nil:
		return diagnostic.Pass.NewFinding(subject, "running, with MCP at %s/mcp", cfg.BaseURL())
	case errors.Is(err, errNoResponse):
		return diagnostic.Pass.NewFinding(subject, "not running; `porthole` starts it")
	default:
		return diagnostic.Warn.NewFinding(subject,
			"%s %v: stop that program, or set PORT to another", cfg.BaseURL(), err)
	}
}

func checkPublicURL(ctx context.Context, cfg config.Config, deploymentID string) diagnostic.Finding {
	const subject = "public URL"
	err := probeDeployment(ctx, cfg.URL, deploymentID)
	switch {
	case err == nil:
		return diagnostic.Pass.NewFinding(subject, "%s reaches this deployment", cfg.URL)
	case errors.Is(err, errOtherDeployment):
		return diagnostic.Fail.NewFinding(subject,
			"%s %v: correct PORTHOLE_URL, or give every replica the same DATABASE_URL and PORTHOLE_SECRET_KEY",
			cfg.URL, err)
	case errors.Is(err, errNoResponse) && probeDeployment(ctx, "http://"+cfg.Address(), deploymentID) != nil:
		return diagnostic.Warn.NewFinding(subject,
			"%s %v, and the server is not running here: start it and run doctor again, "+
				"to check the URL and discovery", cfg.URL, err)
	default:
		return diagnostic.Fail.NewFinding(subject,
			"%s %v: correct PORTHOLE_URL, or have the proxy or tunnel pass every path to %s, "+
				"with no sign-in of its own", cfg.URL, err, cfg.Address())
	}
}

// checkHostedClients checks publicURL against Claude's requirements for a connector. An unmet one
// is only a warning, since clients on the team's own network do not need it.
func checkHostedClients(ctx context.Context, publicURL string) diagnostic.Finding {
	const subject = "Claude"
	const solution = "use a public https name on port 443, as a tunnel gives. Claude Code and VS Code need none"
	u, _ := url.Parse(publicURL)
	if outbound.IsLoopback(u) {
		return diagnostic.Warn.NewFinding(subject,
			"Claude and ChatGPT call from their own servers, which cannot reach %s: %s", u.Host, solution)
	}
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", u.Hostname())
	if err != nil {
		return diagnostic.Fail.NewFinding(subject,
			"%v: add a DNS record for %s, or correct PORTHOLE_URL", err, u.Hostname())
	}
	if problem := findAddressProblem(addresses, u.Port()); problem != "" {
		return diagnostic.Warn.NewFinding(subject, "seen from here, %s %s: %s", u.Host, problem, solution)
	}
	return checkClientDocuments(ctx, outbound.Guard{}.Transport(), u.Host)
}

// checkClientDocuments completes checkHostedClients for a host whose address Claude
// accepts, by fetching the hosts' client metadata documents through transport.
func checkClientDocuments(ctx context.Context, transport http.RoundTripper, host string) diagnostic.Finding {
	const subject = "Claude"
	address := host + " has a public IPv4 address, with https on port 443"
	if err := oauth.CheckKnownClients(ctx, transport); err != nil {
		return diagnostic.Warn.NewFinding(subject,
			"%s, but client metadata documents cannot be fetched from here (%s). While one is unavailable, "+
				"sign-in uses its stored or built-in redirect URIs. If a host changes those, "+
				"upgrade Porthole or use another outbound IP address",
			address, strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	return diagnostic.Pass.NewFinding(subject, "%s, and the hosts' client metadata documents can be fetched", address)
}

// findAddressProblem returns why Claude cannot connect to addresses and port, or "" if it can. port
// is "" for the scheme's default.
func findAddressProblem(addresses []netip.Addr, port string) string {
	public := ssrf.New(ssrf.WithAnyPort())
	for _, a := range addresses {
		network := "tcp6"
		a = a.Unmap()
		if a.Is4() {
			network = "tcp4"
		}
		if public.Safe(network, netip.AddrPortFrom(a, 443).String(), nil) != nil {
			return "has the private address " + a.String() + ", which Claude refuses"
		}
	}
	if !slices.ContainsFunc(addresses, func(a netip.Addr) bool { return a.Unmap().Is4() }) {
		return "has no IPv4 address, which Claude needs"
	}
	if port != "" {
		return "is on a port that Claude may not reach"
	}
	return ""
}
