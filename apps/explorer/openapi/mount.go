package openapi

import (
	"regexp"
	"strings"
)

// A server URL starts with "//" and a host, with a bare host or a variable, or with its path.
var serverParts = regexp.MustCompile(`^(?:(?:[^/]*:)?//([^/]*)|([^/]+\.[^/\d][^/]*|\{[^/]*))?\.?/*(.*?)/*$`)

// splitServer splits o.Server. The path is empty, or has a slash only at its start.
func (o Operation) splitServer() (host, path string) {
	parts := serverParts.FindStringSubmatch(o.Server)
	return parts[1] + parts[2], strings.TrimSuffix("/"+parts[3], "/")
}

// ResolvePaths returns each operation's whole path at a base URL with this host and
// path. Where the base ends as the document's paths begin, the shared part is
// written once. Otherwise the base replaces the document's server.
func ResolvePaths(operations []Operation, host, base string) []string {
	under := func(path, base string) bool { return strings.HasPrefix(path+"/", base+"/") }
	paths := make([]string, len(operations))
	for cut := range len(base) + 1 {
		tail := base[cut:]
		if tail != "" && tail[0] != '/' || tail == "" && base != "" {
			continue
		}
		segment, _, _ := strings.Cut(strings.TrimPrefix(tail, "/"), "/")
		shared, sameHost := 0, false
		for i, o := range operations {
			serverHost, prefix := o.splitServer()
			paths[i] = base[:cut] + prefix + o.Path
			if base == "" || under(prefix+o.Path, "/"+segment) && (under(prefix, tail) || under(tail, prefix)) {
				shared++
				sameHost = sameHost || cut == 0 && strings.EqualFold(serverHost, host)
			}
		}
		// On another host, a few paths that begin like the base are a coincidence.
		if sameHost || 2*shared > len(operations) {
			return paths
		}
	}
	for i, o := range operations {
		paths[i] = base + o.Path
	}
	return paths
}
