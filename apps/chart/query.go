package chart

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/datasource"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

type queryInput struct {
	SQL     string `json:"sql" max:"20000" nonempty:"true"`
	Source  string `json:"source,omitzero" max:"100" doc:"Required if there are several."`
	MaxRows int    `json:"max_rows,omitzero" max:"1000" doc:"Default 200."`
}

const (
	defaultMaxRows = 200
	maxCSVChars    = app.MaxResult - 500 // the rest is for the truncation notice
)

// queryData implements query_data.
func (s *service) queryData(ctx context.Context, c app.Caller, in queryInput) (app.Text, error) {
	var text app.Text
	query := datasource.Query{SQL: in.SQL, SkipTypes: true}
	err := s.querySource(ctx, c, in.Source, query, func(rows *datasource.Rows) {
		text = app.Text(formatTruncatedCSV(rows, cmp.Or(in.MaxRows, defaultMaxRows), maxCSVChars))
	})
	return text, err
}

// formatTruncatedCSV returns as many whole rows as fit maxRows and maxChars, and a notice if more remain.
func formatTruncatedCSV(rows *datasource.Rows, maxRows, maxChars int) []byte {
	names := make([][]byte, len(rows.Columns))
	for i, column := range rows.Columns {
		names[i] = []byte(column.Name)
	}
	out := appendRecord(make([]byte, 0, 1024), names)
	var rowCount int
	var charCount, countedBytes int // out[:countedBytes] has charCount characters
	for ; rows.Next(); rowCount++ {
		if rowCount == maxRows {
			return fmt.Appendf(out, "\n[Cut: these are the first %s, and there are more. "+
				"Aggregate, filter or raise max_rows (at most 1,000).]", textutil.Pluralize(rowCount, "row"))
		}
		rowStart := len(out)
		if cap(out)-rowStart < 256 {
			out = slices.Grow(out, 3*rowStart) // append's smaller growth factor would copy a large result many times
		}
		out = appendRecord(out, rows.Values())
		if len(out) > maxChars { // a character has at least one byte, so shorter text needs no count
			charCount += utf8.RuneCount(out[countedBytes:])
			countedBytes = len(out)
		}
		if charCount > maxChars {
			return fmt.Appendf(out[:rowStart], "\n[Cut after %s, as the next would pass %s. "+
				"Select fewer columns, or shorten them with left(column, 1000).]",
				textutil.Pluralize(rowCount, "row"), textutil.Pluralize(maxChars, "character"))
		}
	}
	if rowCount == 0 {
		return append(out, "\n[No rows.]"...)
	}
	return out
}
