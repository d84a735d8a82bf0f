package document

import (
	"slices"
	"sync"

	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
)

const (
	maxCacheBytes   = 2*httpmsg.MaxBodyBytes + 1<<20
	maxCacheEntries = 32
)

type cacheKey struct{ exchangeID, filter string }

type cacheEntry struct {
	key      cacheKey
	document *Document
}

// A cache keeps the latest documents, since a card requests one again on each scroll. Documents are immutable, so
// replicas need no invalidation.
type cache struct {
	mu      sync.Mutex
	entries []cacheEntry // newest first
}

// get returns the document for key, or nil.
func (c *cache) get(key cacheKey) *Document {
	c.mu.Lock()
	defer c.mu.Unlock()
	index := slices.IndexFunc(c.entries, func(entry cacheEntry) bool { return entry.key == key })
	if index < 0 {
		return nil
	}
	return c.entries[index].document
}

// put adds d, and evicts the oldest other entries that exceed the limits.
func (c *cache) put(key cacheKey, d *Document) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries = slices.Insert(c.entries, 0, cacheEntry{key, d})
	totalBytes := 0
	for i, entry := range c.entries {
		totalBytes += max(len(entry.document.Raw), len(entry.document.Text)) + len(entry.document.indentedXML)
		if i == maxCacheEntries || i > 0 && totalBytes > maxCacheBytes {
			c.entries = slices.Delete(c.entries, i, len(c.entries))
			return
		}
	}
}
