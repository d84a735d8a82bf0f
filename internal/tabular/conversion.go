package tabular

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/internal/tabular/cell"
	"github.com/porthole-mcp/porthole/internal/textutil"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// maxInvalidExamples is how many different invalid values a question or note shows.
const maxInvalidExamples = 5

// A conversion is a column whose chosen type may not hold every value.
type conversion struct {
	column   *Column
	policy   InvalidPolicy
	mismatch string // from [cell.Profile.DescribeMismatch]

	validCount, invalidCount int
	examples                 []cell.SampleValue
}

// completeProfiles profiles again each column whose chosen type does not fit, as the first pass stops parsing a
// column that begins with text. It reads the file only if there is such a column.
func (s *schemaScanner) completeProfiles(ctx context.Context, optionsByKey map[string]ColumnOptions) error {
	var indexes []int
	for _, c := range s.Columns {
		chosen := optionsByKey[c.Key].Type
		if chosen != "" && chosen != cell.Text && s.getProfile(c.index).IsPartial(chosen) {
			indexes = append(indexes, c.index)
			*s.getProfile(c.index) = cell.Profile{Exhaustive: true}
		}
	}
	if len(indexes) == 0 {
		return nil
	}
	return s.forEachRecord(ctx, func(r row) error {
		for _, index := range indexes {
			s.getProfile(index).Add(r.at(index), r.Line)
		}
		return nil
	})
}

// resolveConversions counts the invalid values of all conversions in one pass, and applies each policy.
func (s *schemaScanner) resolveConversions(ctx context.Context, conversions []*conversion) error {
	if len(conversions) == 0 {
		return nil
	}
	var buffer []byte
	err := s.forEachRecord(ctx, func(r row) error {
		for _, c := range conversions {
			buffer = c.countValue(buffer[:0], r)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, c := range conversions {
		if c.validCount == 0 {
			return newTypeError(c.column, c.mismatch)
		}
		s.applyPolicy(c)
	}
	return nil
}

// countValue counts the column's value in r. It returns buffer for reuse.
func (c *conversion) countValue(buffer []byte, r row) []byte {
	value := r.at(c.column.index)
	if c.column.reader.IsNull(value) {
		return buffer
	}
	buffer, ok := c.column.reader.Append(buffer, value)
	if ok {
		c.validCount++
		return buffer
	}
	c.invalidCount++
	isSame := func(example cell.SampleValue) bool { return example.Text == value.Text }
	if len(c.examples) < maxInvalidExamples && !slices.ContainsFunc(c.examples, isSame) {
		value.Text = strings.Clone(value.Text) // it is part of a large buffer
		c.examples = append(c.examples, cell.SampleValue{Cell: value, Line: r.Line})
	}
	return buffer
}

// applyPolicy asks about the invalid values if c has no policy.
func (s *schemaScanner) applyPolicy(c *conversion) {
	if c.invalidCount == 0 {
		return
	}
	column, count := c.column, textutil.Pluralize(c.invalidCount, "value")
	var examples []string
	for _, example := range c.examples {
		examples = append(examples, example.String())
	}
	separator := ": "
	if c.invalidCount > len(examples) {
		separator = ", such as "
	}
	description := fmt.Sprintf("%s of %s that cannot be read as %s%s%s",
		count, textutil.FormatInt(c.validCount+c.invalidCount), column.Type, separator, strings.Join(examples, ", "))
	switch c.policy {
	case InvalidAsNull:
		column.Empty += c.invalidCount
		s.addColumnNote(column, "has NULL for "+description)
	case InvalidAsText:
		column.Type, column.SQL, column.Unit = cell.Text, sqlTypes[cell.Text], ""
		column.reader = cell.Reader{Type: cell.Text}
	default:
		s.Questions = append(s.Questions, Question{Column: column.Key, Argument: "invalid",
			Text: fmt.Sprintf("The column %q has %s. How should it be imported?", column.Key, description),
			Choices: []Choice{
				{string(InvalidAsNull), fmt.Sprintf("As %s, with NULL for %s", column.Type, count)},
				{string(InvalidAsText), "As text, with every value"},
			}})
	}
}

func newTypeError(c *Column, mismatch string) error {
	return usererr.Errorf("The column %q cannot be read as %s, as %s.", c.Key, c.Type, mismatch)
}
