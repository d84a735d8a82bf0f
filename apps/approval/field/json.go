package field

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	maxLeafDepth    = 8  // a container at this depth is one leaf, which bounds the length of a path
	maxLeafChanges  = 20 // an edit of more leaves is reported as one change
	errorContextLen = 20 // bytes quoted on each side of a syntax error
)

// A Leaf is a scalar or an empty container in a JSON text.
type Leaf struct {
	Path  string // such as items.0.price
	Value string // as written, so that a number is exact
}

// ListLeaves returns the leaves of text in order, up to its first syntax error.
func ListLeaves(text string) (leaves []Leaf) {
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true))
	for {
		parentKind, tokenCount := decoder.StackIndex(decoder.StackDepth())
		kind := decoder.PeekKind()
		isName := parentKind == '{' && tokenCount%2 == 0
		isOpening := (kind == '{' || kind == '[') && decoder.StackDepth() < maxLeafDepth
		isEmpty := tokenCount == 0 && (kind == '}' || kind == ']')
		if isName || isOpening || kind == ']' {
			_, err := decoder.ReadToken()
			if err != nil {
				return leaves
			}
			if isEmpty {
				delimiters := string([]byte{byte(parentKind), byte(kind)})
				leaves = append(leaves, Leaf{Path: getPath(decoder), Value: delimiters})
			}
			continue
		}
		value, err := decoder.ReadValue()
		if err != nil {
			return leaves
		}
		leaves = append(leaves, Leaf{Path: getPath(decoder), Value: string(value)})
	}
}

// getPath returns the path of the value that decoder read last.
func getPath(decoder *jsontext.Decoder) string {
	return strings.Join(slices.Collect(decoder.StackPointer().Tokens()), ".")
}

// CheckJSON returns an error that names f unless its value is valid JSON.
func (f Field) CheckJSON() error {
	err := checkJSON(f.Value)
	if err != nil {
		return f.newError(err)
	}
	return nil
}

func checkJSON(text string) error {
	err := json.Unmarshal([]byte(text), new(jsontext.Value), jsontext.AllowDuplicateNames(true))
	syntaxErr, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return err
	}
	offset := int(syntaxErr.ByteOffset)
	excerpt := text[max(offset-errorContextLen, 0):min(offset+errorContextLen, len(text))]
	return fmt.Errorf("is not valid JSON near %q: %w", strings.ToValidUTF8(excerpt, ""), syntaxErr.Err)
}

// SplitByLeaf returns one change for each leaf that differs between c's two JSON texts. It returns c itself if
// their structure differs, or if more than maxLeafChanges leaves do.
func (c Change) SplitByLeaf() []Change {
	before, after := ListLeaves(c.Before), ListLeaves(c.After)
	var changes []Change
	for i := range min(len(before), len(after)) {
		if before[i].Value != after[i].Value {
			changes = append(changes, Change{
				Name: c.Name, Label: c.Label, Path: after[i].Path, Before: before[i].Value, After: after[i].Value,
			})
		}
	}
	hasSamePaths := slices.EqualFunc(before, after, func(a, b Leaf) bool { return a.Path == b.Path })
	if !hasSamePaths || len(changes) == 0 || len(changes) > maxLeafChanges {
		return []Change{c}
	}
	return changes
}
