package chart

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/apps/chart/plot"
	"github.com/porthole-mcp/porthole/internal/table"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

// A definition is the input from which a chart is run. It is stored apart from
// the output, so a rerun does not depend on what the last result allowed.
type definition struct {
	Version  int       `json:"version"`
	SQL      string    `json:"sql"`
	Source   string    `json:"source"`
	TimeZone string    `json:"time_zone"`
	Spec     plot.Spec `json:"spec"` // as requested

	// HasGeneratedTitle is set if no title was requested, so that each run generates its own.
	HasGeneratedTitle bool `json:"has_generated_title,omitzero"`

	// OriginalSQL is the SQL before the first edit. It is empty if SQL is unedited, or was edited back.
	OriginalSQL string `json:"original_sql,omitzero"`

	// LastSpec is the completed spec of the latest run that was not a table. It
	// keeps the automatic choices stable across reruns.
	LastSpec plot.Spec `json:"last_spec,omitzero"`
}

// replaceSQL sets d.SQL, and updates d.OriginalSQL.
func (d *definition) replaceSQL(sql string) {
	d.OriginalSQL = cmp.Or(d.OriginalSQL, d.SQL)
	d.SQL = sql
	if d.SQL == d.OriginalSQL {
		d.OriginalSQL = ""
	}
}

// editedSuffix marks the title of a chart whose SQL is not the original, as the title may no longer be true.
const editedSuffix = " (edited)"

// formatTitle returns the title of a run of d whose completed spec is spec and whose first rows are head.
// requested is the title without editedSuffix, and is unused if d.HasGeneratedTitle.
func (d definition) formatTitle(requested string, spec plot.Spec, head *table.Snapshot) string {
	title := requested
	if d.HasGeneratedTitle {
		_, missing := dropMissingColumns(d.LastSpec, head.Columns)
		if head.RowCount == 0 && d.LastSpec.Type != "" && len(missing) == 0 {
			spec = d.LastSpec // an empty result is shown as a table, but is still the same chart
		}
		title = spec.GenerateTitle()
	}
	if d.OriginalSQL == "" {
		return title
	}
	return strings.TrimSuffix(title, editedSuffix) + editedSuffix
}

// A specResolver completes a definition's spec for the first rows of a result,
// and returns notes on the settings that it could not apply.
type specResolver func(definition, *plot.Profile) (spec plot.Spec, notes []string, err error)

// resolveStrictly is the specResolver of a new chart. It rejects a setting that does not fit the result.
func resolveStrictly(d definition, profile *plot.Profile) (plot.Spec, []string, error) {
	spec, err := profile.Complete(d.Spec)
	return spec, nil, err
}

// resolveLeniently is the specResolver of a rerun. It keeps the settings that fit the result.
func resolveLeniently(d definition, profile *plot.Profile) (spec plot.Spec, notes []string, err error) {
	requested, missing := dropMissingColumns(d.Spec, profile.Columns())
	last, missingSinceLast := dropMissingColumns(d.LastSpec, profile.Columns())
	if d.LastSpec.Type != "" {
		missing = missingSinceLast
	}
	if len(missing) > 0 {
		names := textutil.Truncate(strings.Join(missing, ", "), 200)
		notes = append(notes, fmt.Sprintf("The chart used %s, which the result no longer has.", names))
	}

	spec, err = profile.Complete(mergeSpecs(requested, last))
	if err != nil {
		spec, err = profile.Complete(requested)
	}
	if err == nil {
		return spec, notes, nil
	}
	notes = append(notes, "Not every requested setting fits this result. "+textutil.Truncate(err.Error(), 200))
	for _, fallback := range listFallbackSpecs(requested) {
		spec, err = profile.Complete(fallback)
		if err == nil {
			break
		}
	}
	return spec, notes, err
}

// dropMissingColumns returns spec without the columns that are not in columns, and their names.
func dropMissingColumns(spec plot.Spec, columns []table.Column) (_ plot.Spec, missing []string) {
	isMissing := func(name string) bool {
		// A requested name may be quoted or capitalized as in the SQL.
		found := name == "" || slices.ContainsFunc(columns, func(column table.Column) bool {
			return column.Name == name || strings.EqualFold(column.Name, strings.Trim(name, `"`))
		})
		if !found {
			missing = append(missing, name)
		}
		return !found
	}
	for _, name := range []*string{&spec.X, &spec.Series, &spec.Size} {
		if isMissing(*name) {
			*name = ""
		}
	}
	spec.Y = slices.DeleteFunc(slices.Clone(spec.Y), isMissing)
	return spec, missing
}

// mergeSpecs fills the fields that Complete chooses, where spec omits them, from defaults.
func mergeSpecs(spec, defaults plot.Spec) plot.Spec {
	spec.Type = cmp.Or(spec.Type, defaults.Type)
	spec.X = cmp.Or(spec.X, defaults.X)
	spec.Series = cmp.Or(spec.Series, defaults.Series)
	spec.Grain = cmp.Or(spec.Grain, defaults.Grain)
	if len(spec.Y) == 0 {
		spec.Y = defaults.Y
	}
	return spec
}

// listFallbackSpecs returns variants of spec with fewer settings, in order of preference.
func listFallbackSpecs(spec plot.Spec) []plot.Spec {
	withoutGrain, withoutType, withoutColumns := spec, spec, spec
	withoutGrain.Grain, withoutGrain.FillZero = "", false
	withoutType.Type = ""
	withoutColumns.X, withoutColumns.Y, withoutColumns.Series, withoutColumns.Size = "", nil, "", ""
	return []plot.Spec{withoutGrain, withoutType, withoutColumns, {}}
}
