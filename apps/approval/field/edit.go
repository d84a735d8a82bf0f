package field

import (
	"errors"
	"slices"

	"github.com/porthole-mcp/porthole/internal/usererr"
)

// An Edit is a value that a user entered for a field.
type Edit struct {
	Name  string `json:"name" nonempty:"true"`
	Value string `json:"value"`
}

// ApplyEdits returns a copy of fields with edits applied, and the changes in the form's order. An equivalent value,
// such as 80.00 for 80, is not a change. It returns an error if an edit is invalid or makes the form too large.
func ApplyEdits(fields []Field, edits []Edit) (next []Field, changes []Change, err error) {
	next = slices.Clone(fields)
	isEdited := map[string]bool{}
	for _, e := range edits {
		i := slices.IndexFunc(fields, func(f Field) bool { return f.Name == e.Name })
		if i < 0 {
			return nil, nil, usererr.Errorf("There is no field named %.64q.", e.Name)
		}
		if isEdited[e.Name] {
			return nil, nil, fields[i].newError(errors.New("is edited twice"))
		}
		isEdited[e.Name] = true
		next[i].Value, err = fields[i].parseEdit(e.Value)
		if err != nil {
			return nil, nil, fields[i].newError(err)
		}
	}
	// The fields of a held action may exceed MaxChars, and can still be edited.
	maxChars := max(MaxChars, countChars(fields)+MaxChars/10)
	if excess := countChars(next) - maxChars; excess > 0 {
		return nil, nil, usererr.Errorf("The edits are %d characters too long.", excess)
	}
	for i, f := range fields {
		if f.Value != next[i].Value {
			changes = append(changes, Change{Name: f.Name, Label: f.Title(), Before: f.Value, After: next[i].Value})
		}
	}
	return next, changes, nil
}

// parseEdit returns f's value after a user has entered text.
func (f Field) parseEdit(text string) (string, error) {
	if text == f.Value {
		return text, nil
	}
	if !f.Editable {
		return "", errors.New("is not editable")
	}
	value, err := f.parseValue(text)
	if f.Type == Decimal && isSameNumber(value, f.Value) {
		return f.Value, err
	}
	return value, err
}
