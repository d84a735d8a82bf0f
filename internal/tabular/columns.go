package tabular

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/internal/tabular/cell"
	"github.com/porthole-mcp/porthole/internal/textutil"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

var sqlTypes = map[cell.Type]string{
	cell.Integer: "bigint", cell.Decimal: "numeric", cell.Boolean: "boolean",
	cell.Date: "date", cell.Timestamp: "timestamp", cell.JSON: "jsonb", cell.Text: "text",
}

// planColumns builds s.Columns from the profiles. It omits columns that have neither a name nor a value.
func (s *schemaScanner) planColumns(ctx context.Context) error {
	names := slices.Clone(s.layout.names)
	names = append(names, make([]string, max(0, len(s.profiles)-len(names)))...)
	var kept []string
	for i, name := range names {
		if name != "" || s.getProfile(i).ValueCount > 0 {
			s.Columns = append(s.Columns, Column{index: i, Empty: s.Rows - s.getProfile(i).ValueCount})
			kept = append(kept, name)
		}
	}
	if len(kept) == 0 {
		return usererr.Errorf("The file has no columns.")
	}
	for i, key := range makeColumnKeys(kept) {
		s.Columns[i].Key = key
	}
	s.noteAdjacentTable()
	optionsByKey, err := s.optionsByKey()
	if err != nil {
		return err
	}
	err = s.completeProfiles(ctx, optionsByKey)
	if err != nil {
		return err
	}
	var conversions []*conversion
	for i := range s.Columns {
		pending, err := s.planColumn(&s.Columns[i], optionsByKey[s.Columns[i].Key])
		if err != nil {
			return err
		}
		if pending != nil {
			conversions = append(conversions, pending)
		}
	}
	err = s.resolveConversions(ctx, conversions)
	if err != nil {
		return err
	}
	for i := range s.Columns {
		s.describeColumn(&s.Columns[i], optionsByKey[s.Columns[i].Key])
	}
	return s.checkNames()
}

var (
	// unitNamePattern matches the name of a column of percentages or money.
	unitNamePattern = regexp.MustCompile(`[%\p{Sc}]`)

	// identifierNamePattern matches the name of a column whose numbers are not quantities.
	identifierNamePattern = regexp.MustCompile(`[a-z]I[Dd]$|(?i)(^|[^a-z])` +
		`(id|key|code|no|nr|ref|sku|ean|upc|gtin|isbn|imei|barcode|phone|tracking)($|[^a-z])|(number|nummer)$`)
)

// inferType returns the type of a column for which none was chosen.
func (s *schemaScanner) inferType(c *Column, mark cell.Mark) cell.Type {
	profile := s.getProfile(c.index)
	inferred := profile.Infer(mark)
	switch {
	case inferred.IsNumeric() && s.findRounded(c).Found() && identifierNamePattern.MatchString(c.Key):
		return cell.Text
	case inferred == cell.Integer && (profile.Unit() != "" || unitNamePattern.MatchString(c.Key)):
		return cell.Decimal // SQL drops the remainder of integers, so 5% / 100 would be 0
	}
	return inferred
}

func (s *schemaScanner) findRounded(c *Column) cell.SampleValue {
	return s.getProfile(c.index).FindRounded(s.Format == "xlsx")
}

// planColumn sets the type and reader of c, and adds a question if its values are ambiguous. It returns a
// conversion if the chosen type may not hold every value and c has no other open question.
func (s *schemaScanner) planColumn(c *Column, columnOptions ColumnOptions) (*conversion, error) {
	if columnOptions.Invalid != "" && columnOptions.Type == "" {
		return nil, usererr.Errorf("The column %q has a value for invalid but no type. Give its type too.", c.Key)
	}
	profile := s.getProfile(c.index)
	orders, _ := profile.Orders()
	mark, isMarkKnown := s.resolveMark(profile, columnOptions)
	order, isOrderKnown := s.resolveOrder(orders, columnOptions)

	c.Name = cmp.Or(columnOptions.Name, c.Key)
	c.Fits = profile.ListFittingTypes(mark)
	c.Type = cmp.Or(columnOptions.Type, s.inferType(c, mark))
	c.SQL, c.reader = sqlTypes[c.Type], cell.Reader{Type: c.Type, Mark: mark, Order: order}
	c.reader.QuoteText = profile.HasNested()
	if c.Type.IsNumeric() {
		c.Unit = profile.Unit()
	}
	if c.Type == cell.Timestamp && profile.HasTimeZone() {
		c.SQL = "timestamptz"
	}
	mismatch := profile.DescribeMismatch(c.reader)
	if mismatch != "" && columnOptions.Type == "" {
		return nil, newTypeError(c, mismatch)
	}
	conflict := profile.DescribeScaleConflict(c.Type)
	if conflict != "" {
		return nil, newTypeError(c, conflict)
	}
	c.reader.NullInvalid = mismatch != ""

	questionCount := len(s.Questions)
	switch {
	case c.Type.IsNumeric() && !isMarkKnown:
		s.askMark(c)
	case c.Type.IsNumeric() && columnOptions.Type == "" && slices.Contains(c.Fits, cell.Timestamp) &&
		dateNamePattern.MatchString(c.Key):
		s.askIfDate(c, profile.First)
	case c.Type.IsTemporal() && !isOrderKnown:
		s.askOrder(c)
	}
	if mismatch == "" || len(s.Questions) > questionCount {
		return nil, nil
	}
	return &conversion{column: c, policy: columnOptions.Invalid, mismatch: mismatch}, nil
}

// describeColumn adds the notes and sample values of a column whose type is final.
func (s *schemaScanner) describeColumn(c *Column, columnOptions ColumnOptions) {
	if columnOptions.Type != cell.Text {
		for _, note := range s.getProfile(c.index).ListNotes(c.Type) {
			s.addColumnNote(c, note)
		}
	}
	rounded := s.findRounded(c)
	if rounded.Found() && (c.Type.IsNumeric() || identifierNamePattern.MatchString(c.Key)) {
		s.addColumnNote(c, fmt.Sprintf("has rounded numbers such as %v. If they are identifiers, "+
			"their last digits were lost before the import, and different ones may now be equal", rounded))
	}
	for _, r := range s.sample {
		c.Sample = append(c.Sample, textutil.Truncate(c.formatValue(r), 100))
	}
}

// formatValue returns the column's value in r as it will be stored, or "" for NULL.
func (c *Column) formatValue(r row) string {
	value := r.at(c.index)
	if c.reader.IsNull(value) {
		return ""
	}
	text, ok := c.reader.Append(nil, value)
	if !ok {
		return ""
	}
	return string(text)
}

// addColumnNote adds a note to c and to the plan. predicate completes a sentence that begins with c's name.
func (s *schemaScanner) addColumnNote(c *Column, predicate string) {
	note := fmt.Sprintf("The column %q %s.", c.Name, predicate)
	c.Notes = append(c.Notes, note)
	s.addNote("%s", note)
}

// resolveMark returns a column's decimal mark, from the options, its values or the format's convention.
// Another column never decides it, as "8,10" may be a list, but one with a decimal comma disables the
// convention.
func (s *schemaScanner) resolveMark(profile *cell.Profile, columnOptions ColumnOptions) (mark cell.Mark, known bool) {
	possible, value := profile.Marks()
	switch {
	case columnOptions.Decimal != "":
		return columnOptions.Decimal, true
	case len(possible) == 1:
		return possible[0], true
	case len(possible) > 1 && !value.Found():
		return cell.Point, true
	case s.options.Decimal != "":
		return s.options.Decimal, true
	case len(possible) == 0 || s.hasDecimalCommaColumn():
		return cell.Point, false
	case strings.Contains(value.Text, ","):
		return cell.Point, strings.ContainsAny(profile.Unit(), "£¥") || profile.Unit() == "$" && s.Separator == ","
	}
	// In JSON and comma-separated files, 1.234 is conventionally a fraction.
	return cell.Point, (s.Separator == "," || strings.HasPrefix(s.Format, "JSON")) && !profile.MayBeGrouped()
}

func (s *schemaScanner) hasDecimalCommaColumn() bool {
	for i := range s.profiles {
		marks, _ := s.profiles[i].Marks()
		if slices.Equal(marks, []cell.Mark{cell.Comma}) && s.profiles[i].IsNumeric() {
			return true
		}
	}
	return false
}

// resolveOrder returns a column's date order. Other columns are ignored, as one file often joins the
// exports of two systems.
func (s *schemaScanner) resolveOrder(
	possible []cell.Order, columnOptions ColumnOptions,
) (order cell.Order, known bool) {
	switch {
	case columnOptions.DateOrder != "":
		return columnOptions.DateOrder, true
	case slices.Contains(possible, s.options.DateOrder), len(possible) == 0 && s.options.DateOrder != "":
		return s.options.DateOrder, true
	case len(possible) > 0:
		return possible[0], len(possible) == 1
	}
	return cell.YMD, false
}

// askConflict asks which of values applies to a column that has more than one notation.
func (s *schemaScanner) askConflict(c *Column, argument, conflict string, values []string) {
	q := Question{Column: c.Key, Argument: argument,
		Text: fmt.Sprintf("In the column %q, %s. Which one applies?", c.Key, conflict)}
	for _, value := range values {
		q.Choices = append(q.Choices, Choice{value, value})
	}
	s.Questions = append(s.Questions, q)
}

func (s *schemaScanner) askMark(c *Column) {
	profile := s.getProfile(c.index)
	possible, value := profile.Marks()
	if len(possible) == 0 {
		s.askConflict(c, "decimal", profile.DescribeMarkConflict(), cell.Point.Values())
		return
	}
	q := Question{Column: c.Key, Argument: "decimal",
		Text: fmt.Sprintf("In the column %q, which number is %v?", c.Key, value)}
	for _, mark := range []cell.Mark{cell.Point, cell.Comma} {
		text, _ := cell.Reader{Type: cell.Decimal, Mark: mark}.Append(nil, value.Cell)
		whole, _, _ := strings.Cut(string(text), ".")
		label := whole + " exactly"
		if whole != string(text) {
			label = whole + " and a fraction"
		}
		q.Choices = append(q.Choices, Choice{string(mark), fmt.Sprintf("%s (decimal %s)", label, mark)})
	}
	s.Questions = append(s.Questions, q)
}

// askOrder asks for the date order of c, unless every possible order gives the same dates.
func (s *schemaScanner) askOrder(c *Column) {
	profile := s.getProfile(c.index)
	possible, value := profile.Orders()
	if len(possible) == 0 {
		s.askConflict(c, "date_order", profile.DescribeOrderConflict(), cell.DMY.Values())
		return
	}
	if !value.Found() {
		return
	}
	q := Question{Column: c.Key, Argument: "date_order",
		Text: fmt.Sprintf("In the column %q, which day is %v?", c.Key, value)}
	for _, order := range possible {
		q.Choices = append(q.Choices, Choice{string(order), formatDate(cell.Reader{Order: order}, value)})
	}
	s.Questions = append(s.Questions, q)
}

// dateNamePattern matches the column names under which a number such as 46095 may be a date.
var dateNamePattern = regexp.MustCompile(`(?i)(^|[^a-z])` +
	`(date|day|datum|fecha|time|timestamp|created|updated|due|dob)($|[^a-z])|_(index|on)$|date$|日付`)

func (s *schemaScanner) askIfDate(c *Column, value cell.SampleValue) {
	dated := cell.Timestamp
	if slices.Contains(c.Fits, cell.Date) {
		dated = cell.Date
	}
	s.Questions = append(s.Questions, Question{Column: c.Key, Argument: "type",
		Text:    fmt.Sprintf("In the column %q, is %v a date or a number?", c.Key, value),
		Choices: []Choice{{string(dated), formatDate(c.reader, value)}, {string(c.Type), "A number"}}})
}

func formatDate(r cell.Reader, value cell.SampleValue) string {
	r.Type = cell.Timestamp
	text, _ := r.Append(nil, value.Cell)
	day, _ := time.Parse(time.DateOnly, string(text[:len(time.DateOnly)]))
	return day.Format("2 January 2006")
}
