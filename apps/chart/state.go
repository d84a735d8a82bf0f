package chart

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"strconv"
	"time"

	"github.com/porthole-mcp/porthole/apps/chart/plot"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/table"
)

// A chart is a snapshot with one user's adjustment and selection. The snapshot
// is immutable, so a reopened chat still matches what the model said.
type chart struct {
	app.Card
	metadata
	Shared      bool       `json:"shared,omitzero"`
	IsVisitor   bool       `json:"visitor,omitzero"`
	Previous    string     `json:"previous,omitzero"`
	Newer       *newer     `json:"newer,omitzero"`
	Selection   *selection `json:"selection,omitzero"`
	RenderData  renderData `json:"-" view:"drawing"`
	Description string     `json:"-" view:"description"` // the result of Text, which the card sends to the model

	definition     definition
	adjustment     adjustment
	keys           plot.Keys
	specNotes      []string  // on the settings that a rerun could not keep; every redraw repeats them
	selectedValues table.Row // the selected row of a large result
	hasViewState   bool      // the state is the user's own, from chart.views
}

// metadata is the part of a chart's state that the model receives.
type metadata struct {
	Title string `json:"title"`
	plot.Spec
	Hidden []string `json:"hidden,omitzero"`
	plot.Range
	Source   string    `json:"source"`
	RanAt    time.Time `json:"ran_at"`
	TimeZone string    `json:"time_zone"`
	RowCount int       `json:"rows"`
	Large    bool      `json:"large,omitzero"` // the result exceeds the snapshot limits, so its rows are not stored
	Live     bool      `json:"live,omitzero"`  // this state is from a later run of a large result's query
	Summary  []string  `json:"summary"`
	Notes    []string  `json:"notes"` // what was truncated or omitted; the card shows them too
}

// renderData is the part of a chart's state that only the card receives.
type renderData struct {
	SQL        string               `json:"sql"`
	Columns    []table.Column       `json:"columns"`
	Option     plot.Option          `json:"option,omitzero"`
	Periods    *plot.PeriodAxis     `json:"periods,omitzero"`
	IsSequence bool                 `json:"is_sequence,omitzero"`
	Partial    []plot.PartialPeriod `json:"partial,omitzero"`
	FirstPage  *page                `json:"first_page,omitzero"`
	Types      []plot.ChartType     `json:"types"`
	Grains     []plot.Grain         `json:"grains"`
	Extent     []string             `json:"extent,omitzero"`
	CanShare   bool                 `json:"can_share"`
}

// newer identifies the latest snapshot that was refreshed or edited from the same chart.
type newer struct {
	ID     string    `json:"id"`
	URL    string    `json:"url"`
	RanAt  time.Time `json:"ran_at"`
	Edited bool      `json:"edited,omitzero"`
}

// formatVersion is the version of a chart's stored JSON. An incompatible change
// increments it, with a migration that rewrites every row.
const formatVersion = 1

// A chartState is one rendering of a result, as stored in the "state" columns.
type chartState struct {
	Version    int        `json:"version"`
	Metadata   metadata   `json:"metadata"`
	RenderData renderData `json:"render_data"`
	Keys       plot.Keys  `json:"keys"`
	SpecNotes  []string   `json:"spec_notes,omitzero"`
}

// stateOptions store an option as a JSON value, not as a string of JSON, and a
// 64-bit key as a decimal string, which no JSON reader rounds.
var stateOptions = json.JoinOptions(
	jsontext.AllowInvalidUTF8(true),
	json.WithMarshalers(json.JoinMarshalers(
		json.MarshalToFunc(func(encoder *jsontext.Encoder, option plot.Option) error {
			return encoder.WriteValue(option.JSON())
		}),
		json.MarshalToFunc(func(encoder *jsontext.Encoder, key table.Key) error {
			return encoder.WriteToken(jsontext.String(strconv.FormatUint(uint64(key), 10)))
		}),
	)),
	json.WithUnmarshalers(json.JoinUnmarshalers(
		json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, option *plot.Option) error {
			value, err := decoder.ReadValue()
			*option = plot.Option(value)
			return err
		}),
		json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, key *table.Key) error {
			return json.UnmarshalDecode(decoder, (*uint64)(key), json.StringifyNumbers(true))
		}),
	)),
)

// encodeState returns c's [chartState] as JSON.
func (c chart) encodeState() ([]byte, error) {
	return json.Marshal(chartState{formatVersion, c.metadata, c.RenderData, c.keys, c.specNotes}, stateOptions)
}

// decodeState sets c's state from the output of encodeState.
func (c *chart) decodeState(data []byte) error {
	var state chartState
	err := json.Unmarshal(data, &state, stateOptions)
	if err != nil {
		return fmt.Errorf("decode the state of chart %s: %w", c.ID, err)
	}
	if state.Version != formatVersion {
		return fmt.Errorf("the state of chart %s has version %d, expected %d", c.ID, state.Version, formatVersion)
	}
	c.metadata, c.RenderData, c.keys, c.specNotes = state.Metadata, state.RenderData, state.Keys, state.SpecNotes
	return nil
}
