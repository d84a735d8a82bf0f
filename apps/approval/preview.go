package approval

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/apps/approval/field"
)

const (
	maxPreviewValues    = 4
	maxPreviewChars     = 80 // of one value
	maxPreviewLabel     = 40
	previewContextChars = 20 // characters shown before a difference
)

// A previewValue is a value of a request as its row in the inbox shows it.
type previewValue struct {
	Label   string `json:"label,omitzero"`
	Value   string `json:"value"`
	Differs bool   `json:"differs,omitzero"` // from that of another listed request with the same title
}

// A valueKey identifies a field, a JSON leaf in a field, or the details (the zero value).
type valueKey struct{ field, path string }

// flatContent is a request's values, flattened for comparison with those of other requests.
type flatContent struct {
	keys     []valueKey // in the card's order, until sortByRelevance
	values   map[valueKey]string
	mainKeys []valueKey // what to show where nothing needs to be distinguished
}

func flattenContent(fields []field.Field, details string) flatContent {
	c := flatContent{values: map[valueKey]string{}}
	add := func(key valueKey, value string) {
		_, isDuplicate := c.values[key]
		if value != "" && !isDuplicate {
			c.keys = append(c.keys, key)
			c.values[key] = value
		}
	}
	for _, f := range fields {
		if f.Type != field.JSON {
			add(valueKey{field: f.Title()}, f.Value)
			continue
		}
		first := len(c.keys)
		for _, leaf := range field.ListLeaves(f.Value) {
			add(valueKey{f.Title(), leaf.Path}, leaf.Value)
		}
		c.mainKeys = append(c.mainKeys, c.keys[first:]...)
	}
	add(valueKey{}, details)
	if len(c.mainKeys) == 0 {
		c.mainKeys = c.keys
	}
	return c
}

var (
	timestampPattern  = regexp.MustCompile(`^\d{4}-\d\d-\d\d[T ]\d\d:\d\d`)
	identifierPattern = regexp.MustCompile(`^[\w-]{12,}$`)
)

// isGenerated reports whether value looks like a timestamp or a generated identifier, such as a UUID. Those differ
// in every request and tell a reviewer little.
func isGenerated(value string) bool {
	value = strings.Trim(value, `"`)
	return timestampPattern.MatchString(value) ||
		identifierPattern.MatchString(value) && strings.ContainsAny(value, "0123456789")
}

// sortByRelevance moves the keys whose values contain a word of search first, and those of generated values last.
func (c flatContent) sortByRelevance(search string) {
	words := strings.Fields(strings.ToLower(search))
	ranks := map[valueKey]int{}
	for key, value := range c.values {
		lowercase := strings.ToLower(value)
		switch {
		case slices.ContainsFunc(words, func(word string) bool { return strings.Contains(lowercase, word) }):
			ranks[key] = -1
		case isGenerated(value):
			ranks[key] = 1
		}
	}
	compareRanks := func(a, b valueKey) int { return ranks[a] - ranks[b] }
	slices.SortStableFunc(c.keys, compareRanks)
	slices.SortStableFunc(c.mainKeys, compareRanks)
}

// An excerpt is the part of a value that begins at a byte offset.
type excerpt struct {
	key    valueKey
	offset int
}

// getText returns the text of an excerpt on one line.
func (c flatContent) getText(e excerpt) string {
	const maxBytes = 8 * maxPreviewChars
	value := c.values[e.key]
	value = value[min(e.offset, len(value)):]
	text := strings.ToValidUTF8(value[:min(maxBytes, len(value))], "")
	if e.offset > 0 {
		text = "…" + text
	}
	return toShortLine(text, maxPreviewChars)
}

// findDifference returns an excerpt of the first of keys whose value differs in other.
func (c flatContent) findDifference(other flatContent, keys []valueKey) (e excerpt, found bool) {
	index := slices.IndexFunc(keys, func(key valueKey) bool { return c.values[key] != other.values[key] })
	if index < 0 {
		return e, false
	}
	e.key = keys[index]
	prefixLength := field.CountCommonPrefix([]byte(c.values[e.key]), []byte(other.values[e.key]))
	if prefixLength > maxPreviewChars-previewContextChars {
		e.offset = prefixLength - previewContextChars
	}
	return e, true
}

// buildPreview returns the values that distinguish c from its peers, the listed requests with the same title.
// Values that vary among them, and then c's main values, fill the remaining entries.
func (c flatContent) buildPreview(peers []flatContent) []previewValue {
	varyingKeys := slices.DeleteFunc(slices.Clone(c.keys), func(key valueKey) bool {
		return !slices.ContainsFunc(peers, func(peer flatContent) bool { return peer.values[key] != c.values[key] })
	})
	var excerpts []excerpt
	for _, peer := range peers {
		if slices.ContainsFunc(excerpts, func(e excerpt) bool { return c.getText(e) != peer.getText(e) }) {
			continue
		}
		e, found := c.findDifference(peer, varyingKeys)
		if found && len(excerpts) < maxPreviewValues && !slices.Contains(excerpts, e) {
			excerpts = append(excerpts, e)
		}
	}
	for _, key := range slices.Concat(varyingKeys, c.mainKeys) {
		isShown := slices.ContainsFunc(excerpts, func(e excerpt) bool { return e.key == key })
		if len(excerpts) < maxPreviewValues && !isShown {
			excerpts = append(excerpts, excerpt{key: key})
		}
	}
	order := slices.Concat(varyingKeys, c.keys)
	slices.SortFunc(excerpts, func(a, b excerpt) int {
		return cmp.Or(slices.Index(order, a.key)-slices.Index(order, b.key), a.offset-b.offset)
	})
	preview := make([]previewValue, len(excerpts))
	for i, e := range excerpts {
		preview[i] = previewValue{
			Label:   toShortLine(cmp.Or(e.key.path, e.key.field), maxPreviewLabel),
			Value:   c.getText(e),
			Differs: slices.Contains(varyingKeys, e.key),
		}
	}
	return preview
}
