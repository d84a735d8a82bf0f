package field

import (
	"slices"

	"github.com/porthole-mcp/porthole/internal/textutil"
)

const (
	// MaxExcerptChars is the length to which a value is truncated where it is not shown in full.
	MaxExcerptChars = 300

	excerptContextChars = 60 // kept before the first difference
)

// A Change is a difference in one field's value.
type Change struct {
	Name   string `json:"name"`
	Label  string `json:"label"`
	Path   string `json:"path,omitzero"` // of the leaf that changed, in a JSON field
	Before string `json:"before"`
	After  string `json:"after"`
}

// Compare returns the values that differ between two forms. A field that one form lacks counts as empty there.
func Compare(before, after []Field) (changes []Change) {
	seen := map[string]bool{}
	for _, f := range slices.Concat(after, before) {
		change := Change{
			Name: f.Name, Label: f.Title(), Before: getValue(before, f.Name), After: getValue(after, f.Name),
		}
		if change.Before != change.After && !seen[f.Name] {
			changes = append(changes, change)
		}
		seen[f.Name] = true
	}
	return changes
}

func getValue(fields []Field, name string) string {
	if i := slices.IndexFunc(fields, func(f Field) bool { return f.Name == name }); i >= 0 {
		return fields[i].Value
	}
	return ""
}

// SummarizeChanges returns changes as a history stores them. The change of a JSON field is split by leaf, and long
// values are truncated around their first difference.
func SummarizeChanges(changes []Change, fields []Field) (summary []Change) {
	for _, change := range changes {
		if slices.ContainsFunc(fields, func(f Field) bool { return f.Name == change.Name && f.Type == JSON }) {
			summary = append(summary, change.SplitByLeaf()...)
		} else {
			summary = append(summary, change)
		}
	}
	for i, change := range summary {
		summary[i] = change.toExcerpt()
	}
	return summary
}

func (c Change) toExcerpt() Change {
	before, after := []rune(c.Before), []rune(c.After)
	start := CountCommonPrefix(before, after) - excerptContextChars
	if start > 0 && max(len(before), len(after)) > MaxExcerptChars {
		c.Before = "…" + string(before[start:])
		c.After = "…" + string(after[start:])
	}
	c.Path = textutil.Truncate(c.Path, MaxExcerptChars)
	c.Before = textutil.Truncate(c.Before, MaxExcerptChars)
	c.After = textutil.Truncate(c.After, MaxExcerptChars)
	return c
}

// CountCommonPrefix returns the number of leading elements that a and b share.
func CountCommonPrefix[T comparable](a, b []T) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}
