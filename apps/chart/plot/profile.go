package plot

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/porthole-mcp/porthole/internal/table"
)

// A role is what a column stands for in a chart.
type role int

const (
	labelRole   role = iota // text, or any other value that names a category
	idRole                  // a number that names a category
	periodRole              // a time, a period written as text, or a number such as a year or a month
	measureRole             // a quantity
)

// A profiledColumn is a column with what its name and its first values show.
type profiledColumn struct {
	table.Column
	index  int // -1 for a column that the result does not have
	role   role
	format *periodFormat // nil unless the values are periods in a format
}

// isTimeline reports whether the values lie on a time axis.
func (c profiledColumn) isTimeline() bool { return c.Kind.IsTemporal() || c.format.isDated() }

// A Profile is what the start of a result shows about the whole of it.
type Profile struct {
	head    *table.Snapshot // without the total rows
	query   queryShape
	columns []profiledColumn
	totals  []table.Key // the hashes of the rows that are totals of other rows
}

// sampleSize is the number of rows that decide a column's role.
const sampleSize = 500

// NewProfile examines head, the start of the result of sql.
func NewProfile(head *table.Snapshot, sql string) *Profile {
	return newProfile(head, parseQueryShape(sql))
}

func newProfile(head *table.Snapshot, query queryShape) *Profile {
	p := &Profile{head: head, query: query}
	p.classifyColumns()
	p.totals = p.findTotalRows()
	if len(p.totals) > 0 {
		rows := &filteredRows{Rows: head.Rows(), isOmitted: newTotalRowTest(p.totals)}
		p.head = table.ReadSnapshot(head.Columns, rows)
		p.classifyColumns() // a label such as "Total" no longer hides a format
	}
	return p
}

// Columns returns the columns of the result.
func (p *Profile) Columns() []table.Column { return p.head.Columns }

func (p *Profile) classifyColumns() {
	p.columns = make([]profiledColumn, len(p.head.Columns))
	for i, column := range p.head.Columns {
		c := profiledColumn{Column: column, index: i}
		switch {
		case c.Kind.IsTemporal():
			c.role = periodRole
		case c.Kind == table.Number && isIDName(c.Name):
			c.role = idRole
		case c.Kind == table.Number:
			c.role, c.format = p.classifyNumber(c)
		case c.Kind.IsQuantity():
			c.role = measureRole
		case !c.HasNaturalOrder():
			c.format = p.findFormat(c, p.listTextTemplates(c))
		}
		if c.format != nil {
			c.role = periodRole
		}
		p.columns[i] = c
	}
}

// getColumn returns [missingColumn] if the result has no column of that name.
func (p *Profile) getColumn(name string) profiledColumn {
	if index := table.FindColumn(p.head.Columns, name); index >= 0 {
		return p.columns[index]
	}
	return missingColumn
}

// missingColumn stands for an x, a series or a y that a chart does not have. Its values are NULL.
var missingColumn = profiledColumn{Kind: table.Text, index: -1}

// isIDName matches names such as id, order_id, Order ID and orderId.
var isIDName = regexp.MustCompile(`(^|[_ ])(?i:id)$|[a-z]I[dD]$`).MatchString

var (
	// periodName matches names such as year, joined_year, orderMonth, week_number and day_of_week.
	periodName = regexp.MustCompile(`(?:^|[_ ])(year|yr|quarter|qtr|month|week|weekday|dow|day|date|hour)` +
		`(?:[_ ]?(?:num|number|no|of[_ ]\w+))?$`)
	// measureName matches the names of quantities that end like a period's, such as orders_per_day and last_year.
	measureName = regexp.MustCompile(`(^|[_ ])(per|last|this|next|prev|previous|prior|current|avg|total|to)[_ ]`)
	camelCase   = regexp.MustCompile(`([a-z])([A-Z])`)

	unitAliases = map[string]Grain{"yr": Year, "qtr": Quarter, "weekday": Day, "dow": Day, "date": Day}
)

// getUnit returns the calendar unit that a column's name ends in, if any.
func getUnit(name string) Grain {
	name = strings.ToLower(camelCase.ReplaceAllString(name, "${1}_$2"))
	match := periodName.FindStringSubmatch(name)
	if match == nil || measureName.MatchString(name) {
		return ""
	}
	if unit, ok := unitAliases[match[1]]; ok {
		return unit
	}
	return Grain(match[1])
}

// commonTemplates are the formats that no other kind of text resembles. A format
// that is ambiguous, such as DD/MM/YYYY, counts only if the query names it.
var commonTemplates = []string{
	`YYYY-MM-DD`, `YYYY/MM/DD`, `DD Mon YYYY`, `DD-Mon-YYYY`, `Mon DD, YYYY`, `DD Month YYYY`, `Month DD, YYYY`,
	`YYYY-MM-DD HH24`, `YYYY-MM-DD HH24:MI`, `YYYY-MM-DD HH24:MI:SS`,
	`YYYY-MM`, `YYYY/MM`, `MM/YYYY`, `Mon YYYY`, `Month YYYY`, `Mon-YYYY`, `YYYY Mon`, `YYYY-Mon`, `YYYY Month`,
	`IYYY-"W"IW`, `IYYY"W"IW`, `YYYY-"Q"Q`, `YYYY"Q"Q`, `"Q"Q YYYY`, `"Q"Q-YYYY`, `"Q"Q/YYYY`,
	`Mon`, `Month`, `Dy`, `Day`, `"Q"Q`,
}

// numberTemplates and textTemplates count only for a column that is named after the unit.
var (
	numberTemplates = map[Grain][]string{Year: {"YYYY"}, Month: {"YYYYMM"}, Day: {"YYYYMMDD"}}
	textTemplates   = map[Grain][]string{
		Year: {"YYYY"}, Quarter: {"Q", "YYYY-Q"}, Month: {"MM", "YYYYMM"}, Week: {"IW", `"W"IW`, "IYYY-IW"},
		Day: {"DD", "YYYYMMDD"}, Hour: {"HH24", "HH24:00"},
	}
)

// listTextTemplates returns the formats that a text column may have, most likely first.
func (p *Profile) listTextTemplates(c profiledColumn) []string {
	templates := slices.Concat(p.query.literals, textTemplates[getUnit(c.Name)], commonTemplates)
	for value := range p.iterateValues(c) {
		if value != nil {
			return append(templates, inferTemplate(value))
		}
	}
	return templates
}

// maxOrdinals has the largest number of each unit within a longer period.
var maxOrdinals = map[Grain]float64{Quarter: 4, Month: 12, Week: 53, Day: 366, Hour: 24}

func (p *Profile) classifyNumber(c profiledColumn) (role, *periodFormat) {
	unit := cmp.Or(p.query.unitByAlias[strings.ToLower(c.Name)], getUnit(c.Name))
	templates, maxOrdinal := numberTemplates[unit], maxOrdinals[unit]
	if strings.HasPrefix(c.Name, "extract") || strings.HasPrefix(c.Name, "date_part") { // no alias names the unit
		templates, maxOrdinal = numberTemplates[Year], maxOrdinals[Day]
	}
	for _, template := range slices.Concat(numberTemplates[Month], numberTemplates[Day]) {
		if slices.Contains(p.query.literals, template) { // the query casts its to_char to a number
			templates = append(slices.Clone(templates), template)
		}
	}
	if format := p.findFormat(c, templates); format != nil {
		return periodRole, format
	}
	isOrdinal := func(value []byte) bool {
		number, ok := table.Number.ParsePosition(value)
		return ok && number == math.Trunc(number) && 0 <= number && number <= maxOrdinal
	}
	if slices.Contains(grains, Grain(strings.ToLower(c.Name))) || maxOrdinal > 0 && p.sampleMatches(c, isOrdinal) {
		return periodRole, nil
	}
	return measureRole, nil
}

// findFormat returns the first of templates that parses every sampled value of c, or nil.
func (p *Profile) findFormat(c profiledColumn, templates []string) *periodFormat {
	for _, template := range templates {
		format := compileFormat(template)
		if format == nil {
			continue
		}
		parses := func(value []byte) bool {
			_, ok := format.parse(value)
			return ok
		}
		if p.sampleMatches(c, parses) {
			if p.sampleMatches(c, isSeason) && !slices.Contains(p.query.literals, template) {
				return nil
			}
			return format
		}
	}
	return nil
}

// isSeason matches two consecutive years, such as 2010-11, which also parses as a month.
func isSeason(value []byte) bool {
	if len(value) != len("2010-11") {
		return false
	}
	first, _ := strconv.Atoi(string(value[:4]))
	second, err := strconv.Atoi(string(value[5:]))
	return err == nil && (first+1)%100 == second
}

// sampleMatches reports whether the first rows have a value in c, and all that are not NULL match.
func (p *Profile) sampleMatches(c profiledColumn, match func(value []byte) bool) bool {
	valueCount := 0
	for value := range p.iterateValues(c) {
		if value == nil {
			continue
		}
		if !match(value) {
			return false
		}
		valueCount++
		if valueCount == sampleSize {
			break
		}
	}
	return valueCount > 0
}
