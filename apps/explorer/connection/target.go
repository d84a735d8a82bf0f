package connection

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/outbound"
)

// A Target is what a URL resolves to for one user: a connection, or else a public origin.
type Target struct {
	Connection // zero for none
	Origin     string
	Refusal    string // why nothing may be sent to the URL; usually empty

	Secrets       []httpmsg.Header // of Connection
	OriginSecrets []httpmsg.Header // of every connection at Origin, which a response could echo
}

// IsConnection reports whether the URL is under a connection that the user may use.
func (t Target) IsConnection() bool { return t.Name != "" }

// IsSame reports whether t and other have the same origin and connection.
func (t Target) IsSame(other Target) bool { return t.Origin == other.Origin && t.Name == other.Name }

// GetAllowableSite returns the origin that the user may allow permanently when they send r to t, or "".
func (t Target) GetAllowableSite(r httpmsg.Request) string {
	if t.IsConnection() || t.Refusal != "" || r.IsWrite() {
		return ""
	}
	return t.Origin
}

// NewGuard returns a guard that blocks the server's own address and, unless allowPrivate is true, private ones.
func NewGuard(host *app.Host, allowPrivate bool) outbound.Guard {
	return outbound.Guard{SelfURL: host.URL, SelfPort: host.Port, AllowPrivate: allowPrivate}
}

// DescribeBlockedAddress returns a message for the user on the error of a guard for u.
func DescribeBlockedAddress(err error, u *url.URL) string {
	switch {
	case errors.Is(err, outbound.ErrSelf):
		return httpmsg.GetOrigin(u) + " is Porthole itself, which a request may never reach."
	case errors.Is(err, outbound.ErrPrivate):
		return fmt.Sprintf("%s is a private address, which only a connection may reach. "+
			"An admin adds one on the Connections page, or by running on the server: porthole connection add NAME "+
			"%s", u.Hostname(), httpmsg.GetOrigin(u))
	}
	return fmt.Sprintf("The connection to %s failed: %s.", u.Host, httpmsg.Abbreviate(err.Error(), 300))
}

// ResolveTarget returns the target of u for caller. A URL under a connection that caller may not use has no
// connection, even if one with a shorter base URL covers it. A blocked URL is no error: see [Target.Refusal].
func (s *Store) ResolveTarget(ctx context.Context, caller app.Caller, u *url.URL) (Target, error) {
	target := Target{Origin: httpmsg.GetOrigin(u)}
	candidates, err := s.listAtOrigin(ctx, target.Origin)
	if err != nil {
		return target, err
	}
	matched, isAmbiguous := matchPath(candidates, u.EscapedPath())
	if matched.isUsableBy(caller) {
		target.Connection = matched
	}
	guardErr := NewGuard(s.host, target.IsConnection()).Check(u)
	switch {
	case isAmbiguous && slices.ContainsFunc(candidates, func(c Connection) bool { return c.isUsableBy(caller) }):
		target.Refusal = "The URL's path is ambiguous: servers differ on whether it is under a connection's base URL. " +
			`Remove any "..", and spell the base path exactly as the connection does.`
	case errors.Is(guardErr, outbound.ErrPrivate):
		usable, err := s.ListUsable(ctx, caller)
		if err != nil {
			return target, err
		}
		target.Refusal = suggestConnection(usable, u) + DescribeBlockedAddress(guardErr, u)
	case guardErr != nil:
		target.Refusal = DescribeBlockedAddress(guardErr, u)
	}
	for _, c := range candidates {
		secrets, err := c.openSecrets(s.host.Key)
		target.OriginSecrets = append(target.OriginSecrets, secrets...)
		if c.Name != target.Name {
			continue
		}
		target.Secrets = secrets
		if err != nil {
			target.Refusal = fmt.Sprintf("Nothing was sent, as %v. An admin can set it again.", err)
		}
	}
	return target, nil
}

// matchPath returns the candidate with the longest base path that path is under, or the zero value. Paths are sent
// as written and servers normalize them differently, so isAmbiguous is true if normalizing could change the result.
func matchPath(candidates []Connection, path string) (matched Connection, isAmbiguous bool) {
	findLongest := func(normalize func(string) string) (longest Connection) {
		for _, c := range candidates {
			if httpmsg.IsUnderPath(normalize(path), normalize(c.basePath)) &&
				len(c.basePath) >= len(longest.basePath) {
				longest = c
			}
		}
		return longest
	}
	matched = findLongest(func(literal string) string { return literal })
	hasBasePath := slices.ContainsFunc(candidates, func(c Connection) bool { return c.basePath != "" })
	return matched, hasBasePath &&
		(httpmsg.HasParentSegment(path) || matched.Name != findLongest(httpmsg.NormalizePath).Name)
}

// suggestConnection returns a sentence that names a connection to the server of u, or "". Such a connection differs
// from u in its path, its scheme or its loopback name.
func suggestConnection(usable []Connection, u *url.URL) string {
	host, port := outbound.HostPort(u)
	for _, c := range usable {
		base, err := url.Parse(c.BaseURL)
		if err != nil {
			continue
		}
		baseHost, basePort := outbound.HostPort(base)
		if basePort == port && (baseHost == host || outbound.IsLoopback(base) && outbound.IsLoopback(u)) {
			return fmt.Sprintf("The connection %s covers only URLs that start with %s. ", c.Name, c.BaseURL)
		}
	}
	return ""
}
