package plot

import (
	"regexp"
	"slices"
	"strings"
)

// A queryShape is what the text of a query says about its rows. It only informs
// the layout of a chart, so a tokenizer is enough.
type queryShape struct {
	isSorted  bool   // an ORDER BY decides the order of the rows
	sortKey   string // the first name or position in the outermost ORDER BY
	isListed  bool   // the rows are in the order in which the query writes them, as with VALUES or UNION ALL
	isLimited bool   // the outermost query has a LIMIT or a FETCH
	isGrouped bool   // the outermost query has a GROUP BY or a DISTINCT
	hasRollup bool   // it uses ROLLUP, CUBE or GROUPING SETS
	hasUnion  bool

	literals   []string // its string constants
	nullLabels []string // those that it writes in place of NULL
	caseLabels []string // those that are results of a CASE

	aggregates  []string         // the distinct aggregateFunctions that it calls
	truncation  []Grain          // the distinct units to which date_trunc truncates a column
	unitByAlias map[string]Grain // for each name that it gives to a part of a date
}

var aggregateFunctions = []string{"sum", "count", "avg", "min", "max"}

// sqlToken matches a comment, a string constant, a quoted or plain name, an integer or a parenthesis.
var sqlToken = regexp.MustCompile(`(?s)--[^\n]*|/\*.*?\*/|[eE]'(?:[^'\\]|\\.|'')*'|'(?:[^']|'')*'|\$\$.*?\$\$|` +
	`"(?:[^"]|"")*"|[\pL\pN_][\pL\pN_$]*|[()]`)

// sqlTokens are the tokens of a query, without its comments.
type sqlTokens []string

func tokenize(sql string) sqlTokens {
	return slices.DeleteFunc(sqlToken.FindAllString(sql, -1), func(token string) bool {
		return strings.HasPrefix(token, "--") || strings.HasPrefix(token, "/*")
	})
}

// getWord returns a token in lower case, or "" if index is out of range.
func (t sqlTokens) getWord(index int) string {
	if index < 0 || index >= len(t) {
		return ""
	}
	return strings.ToLower(t[index])
}

// getName is getWord without quotes.
func (t sqlTokens) getName(index int) string { return strings.Trim(t.getWord(index), `"'`) }

func parseQueryShape(sql string) queryShape {
	shape, tokens := queryShape{unitByAlias: map[string]Grain{}}, tokenize(sql)
	shape.readClauses(tokens)
	var openIndexes []int // of the unclosed parentheses
	for i, token := range tokens {
		switch {
		case token[0] == '\'':
			shape.addLiteral(tokens, i)
		case token == "(":
			openIndexes = append(openIndexes, i)
		case token == ")" && len(openIndexes) > 0:
			shape.addCall(tokens, openIndexes[len(openIndexes)-1], i)
			openIndexes = openIndexes[:len(openIndexes)-1]
		}
	}
	return shape
}

func (s *queryShape) readClauses(tokens sqlTokens) {
	var hasSortedSubquery, hasList, hasJoin, hasOuterUnionAll bool
	var isSubquery []bool // for each unclosed parenthesis
	for i := range tokens {
		word, next, isOutermost := tokens.getWord(i), tokens.getWord(i+1), len(isSubquery) == 0
		switch {
		case word == "(":
			isSubquery = append(isSubquery, next == "select" || next == "with" || next == "values")
		case word == ")" && !isOutermost:
			isSubquery = isSubquery[:len(isSubquery)-1]
		case word == "order" && next == "by" && isOutermost:
			s.isSorted, s.sortKey = true, tokens.getName(i+2)
		case word == "order" && next == "by":
			hasSortedSubquery = hasSortedSubquery || isSubquery[len(isSubquery)-1]
		case word == "values", word == "unnest", word == "generate_series":
			hasList = true
		case word == "union":
			s.hasUnion = true
			hasList = hasList || next == "all"
			hasOuterUnionAll = hasOuterUnionAll || next == "all" && isOutermost
		case (word == "rollup" || word == "cube") && next == "(", word == "grouping" && next == "sets":
			s.hasRollup = true
		case !isOutermost:
		case word == "group" && next == "by", word == "distinct":
			s.isGrouped = true
		case word == "join":
			hasJoin = true
		case word == "limit", word == "fetch":
			s.isLimited = true
		}
	}
	s.isSorted = s.isSorted || hasSortedSubquery && !s.isGrouped && !hasJoin
	s.isListed = !s.isGrouped && (hasOuterUnionAll || hasList && !hasJoin)
}

// isNullTest matches a word that precedes a label for NULL by at most maxNullTestTokens, as in
// CASE WHEN GROUPING(s.region) = 1 THEN 'Everywhere'.
var isNullTest = regexp.MustCompile(`(?i)^(coalesce|grouping|null)$`).MatchString

const maxNullTestTokens = 7

func (s *queryShape) addLiteral(tokens sqlTokens, index int) {
	token := tokens[index]
	literal := strings.ReplaceAll(token[1:len(token)-1], "''", "'")
	s.literals = append(s.literals, literal)
	if slices.ContainsFunc(tokens[max(0, index-maxNullTestTokens):index], isNullTest) {
		s.nullLabels = append(s.nullLabels, literal)
	}
	if previous := tokens.getWord(index - 1); previous == "then" || previous == "else" {
		s.caseLabels = append(s.caseLabels, literal)
	}
}

// addCall records the function call, if it is one, whose parentheses are at the indexes start and end.
func (s *queryShape) addCall(tokens sqlTokens, start, end int) {
	function, unit := tokens.getWord(start-1), Grain(tokens.getName(start+1))
	switch {
	case slices.Contains(aggregateFunctions, function) && !slices.Contains(s.aggregates, function):
		s.aggregates = append(s.aggregates, function)
	case !slices.Contains(grains, unit):
	case function == "date_trunc" && !slices.Contains(s.truncation, unit):
		// A truncation of the present time belongs to a filter.
		if argument := tokens.getWord(start + 2); argument != "now" && !strings.HasPrefix(argument, "current_") {
			s.truncation = append(s.truncation, unit)
		}
	case function == "extract" || function == "date_part":
		// The days of a difference and the parts of an age are quantities.
		if unit == Day || tokens.getWord(start+2) == "age" || tokens.getWord(start+3) == "age" {
			return
		}
		alias := end + 1
		for slices.Contains([]string{"int", "integer", "as"}, tokens.getWord(alias)) {
			alias++
		}
		s.unitByAlias[tokens.getName(alias)] = unit
	}
}
