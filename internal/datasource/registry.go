// Package datasource runs untrusted SQL on Postgres databases, under logins that can only read.
//
// A [Config] describes a source, and a [Registry] opens it as a [Source]. The login is the security
// boundary (login.go). The guard in query.go adds limits, and keeps one query from affecting the next.
package datasource

import (
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/porthole-mcp/porthole/internal/limit"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// Options apply to every source of a [Registry].
type Options struct {
	QueryTimeout time.Duration    // includes the wait for a connection
	IsTeamMode   bool             // several users share each login
	Heavy        *limit.Semaphore // a permit is held while a large result is read
	Log          *slog.Logger
}

// A Registry owns a set of sources. It is safe for concurrent use.
type Registry struct {
	options Options

	mu      sync.RWMutex
	sources []*Source
}

// NewRegistry returns an empty registry, which the caller must Close.
func NewRegistry(options Options) *Registry {
	return &Registry{options: options}
}

// Add registers and returns the source that config describes, without connecting to it.
// config.Name must be unique in r.
func (r *Registry) Add(config Config) *Source {
	source := newSource(config, r.options)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sources = append(r.sources, source)
	return source
}

// List returns the sources in the order in which they were added.
func (r *Registry) List() []*Source {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return slices.Clone(r.sources)
}

// Get returns the source with a case-insensitive name, or a [usererr.Error] that lists the names.
// name may be empty only if there is one source, because the same SQL can give different results on two.
func (r *Registry) Get(name string) (*Source, error) {
	sources := r.List()
	var names []string
	for _, source := range sources {
		if strings.EqualFold(source.Name(), name) || name == "" && len(sources) == 1 {
			return source, nil
		}
		names = append(names, source.Name())
	}
	choices := strings.Join(names, ", ")
	if name == "" {
		return nil, usererr.Errorf("Give source, as there are several. The choices are %s.", choices)
	}
	return nil, usererr.Errorf("There is no source %q. The choices are %s.", name, choices)
}

// Close waits for running queries, and disconnects every source.
func (r *Registry) Close() {
	for _, source := range r.List() {
		source.close()
	}
}
