package oauth

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

const (
	fetchTimeout = 5 * time.Second

	// The bounds on how long a document is cached. The minimum lets a person answer the consent
	// page without a second fetch.
	minCacheTTL = 5 * time.Minute
	maxCacheTTL = 24 * time.Hour
)

var documentFetchLimit = auth.Limit{Name: "client document", Count: 30, Period: 10 * time.Minute}

// parseDocumentURL parses id, and reports whether it is a valid URL for a metadata document
// (draft-ietf-oauth-client-id-metadata-document, section 3).
func parseDocumentURL(id string) (u *url.URL, ok bool) {
	u, ok = parseRedirect(id)
	isDotSegment := func(segment string) bool { return segment == "." || segment == ".." }
	return u, ok && u.Scheme == "https" && len(u.Path) > 1 &&
		!slices.ContainsFunc(strings.Split(u.Path, "/"), isDotSegment)
}

// resolveClient returns the client with id, and first fetches its document if that is missing or
// stale. Fetches are rate-limited per caller, who must be signed in.
func (s *Server) resolveClient(ctx context.Context, actor identity.Caller, id string) (client, error) {
	c, err := s.store().getClient(ctx, id)
	needsFetch := c.IsStale || errors.Is(err, errUnknownClient)
	if _, ok := parseDocumentURL(id); !ok || !needsFetch {
		return c, err
	}
	wait, err := s.Auth.RecordAttempt(ctx, documentFetchLimit, strconv.FormatInt(actor.ID, 10))
	if err != nil {
		return client{}, err
	}
	if wait > 0 {
		return client{}, usererr.Errorf(
			"You have tried too many new clients. Try again in %s.", wait.Round(time.Second))
	}
	fetched, cacheTTL, err := fetchDocument(ctx, s.Outbound, id)
	if unavailable, ok := errors.AsType[*unavailableError](err); ok {
		s.Log.Warn("cannot fetch a client's document", "url", id, "error", cmp.Or(unavailable.cause, err))
		if fallback, ok := findFallbackClient(id, c); ok {
			return fallback, s.store().saveClient(ctx, fallback, minCacheTTL)
		}
	}
	if err != nil {
		return client{}, usererr.Errorf("The client's description at %s cannot be used: %v", id, err)
	}
	return fetched, s.store().saveClient(ctx, fetched, cacheTTL)
}

// findFallbackClient returns the stored copy of document id, if there is one, or
// else its entry in knownClients.
func findFallbackClient(id string, stored client) (client, bool) {
	for _, candidate := range append([]client{stored}, knownClients...) {
		if candidate.ID == id {
			return candidate, true
		}
	}
	return client{}, false
}

// An unavailableError means that no document arrived, as in an outage or behind bot
// protection. Other errors mean that the publisher removed it or made it invalid.
type unavailableError struct {
	message string
	cause   error // only for the log: it may reveal what a name resolves to inside the network
}

func (e *unavailableError) Error() string { return e.message }

// fetchDocument returns the client described at the URL id, and how long to cache it. It follows no
// redirect, since the host in id is what authenticates the client.
func fetchDocument(
	ctx context.Context, transport http.RoundTripper, id string,
) (c client, cacheTTL time.Duration, err error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, id, nil)
	if err != nil {
		return c, 0, err
	}
	req.Header.Set("Accept", "application/json")
	req.Header.Set("User-Agent", "Porthole")
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return c, 0, &unavailableError{
			message: "no public server answered within " + fetchTimeout.String(), cause: err,
		}
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		message := fmt.Sprintf("its server answered with status %d", resp.StatusCode)
		if resp.StatusCode == http.StatusNotFound || resp.StatusCode == http.StatusGone {
			return c, 0, errors.New(message)
		}
		return c, 0, &unavailableError{message: message}
	}

	var doc struct {
		clientMetadata
		// ChatGPT prefers private_key_jwt, and lists "none" only here.
		AuthMethods []string `json:"token_endpoint_auth_methods_supported"`
	}
	err = json.NewDecoder(io.LimitReader(resp.Body, maxBodyBytes)).Decode(&doc)
	switch {
	case err != nil:
		return c, 0, &unavailableError{message: "it is not a JSON object of client metadata, of at most 64 KiB"}
	case doc.ID != id:
		return c, 0, errors.New("its client_id is not its own address")
	case doc.AuthMethod != "" && doc.AuthMethod != "none" && !slices.Contains(doc.AuthMethods, "none"):
		return c, 0, errors.New(`it does not offer the token_endpoint_auth_method "none"`)
	}
	c, err = doc.toClient()
	return c, min(max(getFreshnessLifetime(resp.Header), minCacheTTL), maxCacheTTL), err
}

// getFreshnessLifetime returns how much longer a response may be cached (RFC 9111, section 4.2).
func getFreshnessLifetime(h http.Header) (lifetime time.Duration) {
	if expires, err := http.ParseTime(h.Get("Expires")); err == nil {
		lifetime = time.Until(expires)
	}
	for directive := range strings.SplitSeq(strings.ToLower(strings.Join(h.Values("Cache-Control"), ",")), ",") {
		name, value, _ := strings.Cut(strings.TrimSpace(directive), "=")
		switch name {
		case "no-store", "no-cache":
			return 0
		case "max-age":
			lifetime = parseSeconds(value) - parseSeconds(h.Get("Age"))
		}
	}
	return lifetime
}

func parseSeconds(text string) time.Duration {
	n, _ := strconv.ParseUint(text, 10, 31) // 0 if malformed, the largest if too large
	return time.Duration(n) * time.Second
}
