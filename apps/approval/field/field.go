// Package field holds the typed fields of an approval's form, and the rules for
// their values. Every value is text, so a decimal never passes through a float.
//
// Its errors are meant for the caller, and name the field.
package field

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/porthole-mcp/porthole/internal/usererr"
)

// MaxChars is the maximum size of a form, so that a result also fits the details and the history.
const MaxChars = 20_000

// A Type determines how a field's value is validated and shown.
type Type string

// The types of field. An empty value always means "not filled in".
const (
	Text     Type = "text"      // one line; the bounds count characters
	LongText Type = "long_text" // the same, with line breaks
	JSON     Type = "json"      // a JSON text, kept as written
	Decimal  Type = "decimal"   // such as -12.50
	YesNo    Type = "yes_no"    // "yes" or "no"
	Choice   Type = "choice"    // one of the options
	Choices  Type = "choices"   // some of the options, one on each line; the bounds count them
	Date     Type = "date"      // YYYY-MM-DD
	Diff     Type = "diff"      // the change from Before to Value; never editable
)

// Values lists the types for the schema.
func (Type) Values() []string {
	return []string{"text", "long_text", "json", "decimal", "yes_no", "choice", "choices", "date", "diff"}
}

// A Field is both the model's input and the card's data. Its schema is in every prompt, so only the properties
// that are not obvious have a doc tag.
type Field struct {
	Name     string   `json:"name" max:"64"`
	Label    string   `json:"label,omitzero" max:"200"`
	Type     Type     `json:"type"`
	Value    string   `json:"value,omitzero" doc:"12.50, yes, 2030-01-31; choices: one per line"`
	Required bool     `json:"required,omitzero"`
	Editable bool     `json:"editable,omitzero"`
	Min      string   `json:"min,omitzero" max:"100"`
	Max      string   `json:"max,omitzero" max:"100" doc:"Value, length or count"`
	Options  []string `json:"options,omitzero" max:"50"`
	Before   string   `json:"before,omitzero" doc:"For diff"`
}

// Title returns f's label, or its name if it has none.
func (f Field) Title() string { return cmp.Or(f.Label, f.Name) }

// newError returns an error for the caller. The message of err completes a sentence about f.
func (f Field) newError(err error) error {
	return usererr.Errorf("The field %q %s.", f.Title(), err.Error())
}

// Normalize returns a copy of fields with canonical names and values. It returns an error if a field is invalid,
// could not be shown exactly, or could never be approved.
func Normalize(fields []Field) ([]Field, error) {
	if charCount := countChars(fields); charCount > MaxChars {
		return nil, usererr.Errorf(
			"The fields hold %d characters, and a card can show %d. Shorten them.", charCount, MaxChars)
	}
	fields = slices.Clone(fields)
	for i := range fields {
		f := &fields[i]
		f.Name = strings.TrimSpace(f.Name)
		f.Label = strings.Join(strings.Fields(f.Label), " ")
		if IsBlank(f.Name) {
			return nil, usererr.Errorf("Field %d has no name. Give it one.", i+1)
		}
		isDuplicate := func(earlier Field) bool { return earlier.Name == f.Name || earlier.Title() == f.Title() }
		if slices.ContainsFunc(fields[:i], isDuplicate) {
			return nil, f.newError(errors.New("has the name or label of an earlier one"))
		}
		err := f.normalize()
		if err != nil {
			return nil, f.newError(err)
		}
	}
	return fields, nil
}

func (f *Field) normalize() error {
	f.Before = NormalizeNewlines(f.Before)
	f.Min = strings.TrimSpace(f.Min)
	f.Max = strings.TrimSpace(f.Max)
	switch {
	case !slices.Contains(f.Type.Values(), string(f.Type)):
		return fmt.Errorf("has the unknown type %q", f.Type)
	case f.Label != "" && IsBlank(f.Label):
		return errors.New("has a label that cannot be seen")
	case f.Type == Diff && f.Editable:
		return errors.New("is a diff, which cannot be editable")
	case f.Type != Diff && f.Before != "":
		return errors.New("has a before, which only a diff can show")
	}
	err := cmp.Or(checkSafeText(f.Name+f.Label+f.Before), f.normalizeOptions(), f.checkBounds())
	if err != nil {
		return err
	}
	f.Value, err = f.parseValue(f.Value)
	if err != nil {
		return err
	}
	if f.isMissing() && !f.Editable {
		return errors.New("is required, but is empty and not editable")
	}
	return nil
}

func (f *Field) normalizeOptions() error {
	switch hasChoices := f.Type == Choice || f.Type == Choices; {
	case hasChoices && len(f.Options) == 0:
		return errors.New("needs options")
	case !hasChoices && len(f.Options) > 0:
		return errors.New("has options, which only the types choice and choices can show")
	}
	var options []string
	for _, option := range f.Options {
		option = strings.TrimSpace(option)
		if IsBlank(option) || strings.Contains(option, "\n") || slices.Contains(options, option) {
			return fmt.Errorf("has the option %.40q, which is blank, repeated or more than one line", option)
		}
		options = append(options, option)
	}
	f.Options = options
	return checkSafeText(strings.Join(options, ""))
}

func (f Field) isMissing() bool { return f.Required && IsBlank(f.Value) }

// CheckRequired returns an error that names the first required field that is blank, if there is one.
func CheckRequired(fields []Field) error {
	if i := slices.IndexFunc(fields, Field.isMissing); i >= 0 {
		return fields[i].newError(errors.New("is required"))
	}
	return nil
}

// countChars returns the characters of fields, plus 100 for each field's JSON syntax.
func countChars(fields []Field) (charCount int) {
	for _, f := range fields {
		charCount += 100 + utf8.RuneCountInString(f.Name+f.Label+f.Value+f.Before+strings.Join(f.Options, `","`))
	}
	return charCount
}
