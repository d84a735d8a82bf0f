package imports

import (
	"time"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/tabular"
)

// An ImportState is the state of an [Import].
type ImportState string

// The states. Another file may be chosen in any but done.
const (
	stateEmpty     ImportState = "empty"     // no file has been chosen
	stateUploading ImportState = "uploading" // until a first preview succeeds
	statePreview   ImportState = "preview"   // until the user presses the button
	stateDone      ImportState = "done"
	stateCancelled ImportState = "cancelled"
	stateExpired   ImportState = "expired"
)

// Values lists the states.
func (ImportState) Values() []string {
	return []string{string(stateEmpty), string(stateUploading), string(statePreview), string(stateDone),
		string(stateCancelled), string(stateExpired)}
}

// An Import is the state of one import card.
type Import struct {
	app.Card
	State   ImportState `json:"state"`
	Status  string      `json:"status,omitzero"` // the state as a sentence, for the model
	Table   string      `json:"table,omitzero"`  // as an SQL identifier
	Rows    int         `json:"rows,omitzero"`
	Columns []string    `json:"columns,omitzero"` // each an SQL identifier and type
	Notes   []string    `json:"notes,omitzero"`
	Problem string      `json:"problem,omitzero" doc:"Why the last preview or import failed."`

	Name     string          `json:"-" view:"name" doc:"The table's name, unquoted."`
	File     *ImportFile     `json:"-" view:"file"`
	Options  tabular.Options `json:"-" view:"answers"`
	Plan     *ImportPlan     `json:"-" view:"plan"`
	Existing *ImportedTable  `json:"-" view:"existing" doc:"What has the name now. Null once done."`
	Team     bool            `json:"-" view:"team"`
	Limits   ImportLimits    `json:"-" view:"limits"`

	Importing bool   `json:"-" view:"importing" doc:"The button was pressed, and the table is being made."`
	Since     string `json:"-" view:"since" doc:"Once done: empty, 'replaced' or 'deleted'."`
}

// An ImportFile is an upload.
type ImportFile struct {
	Upload   string `json:"upload" doc:"For upload_chunk."`
	Name     string `json:"name" doc:"Empty for the model's text."`
	Size     int64  `json:"size"`
	Received int64  `json:"received"`
}

// ImportLimits are in bytes.
type ImportLimits struct {
	Chunk int64 `json:"chunk" doc:"The size of every chunk but the last."`
	Part  int64 `json:"part" doc:"The least that a call may carry, unless it ends its chunk."`
	File  int64 `json:"file"`
	Quota int64 `json:"quota"`
	Used  int64 `json:"used" doc:"By this person's tables and uploads."`
}

// An ImportPlan is a [tabular.Plan], truncated to fit a result.
type ImportPlan struct {
	Format        string             `json:"format"`
	Sheets        []string           `json:"sheets"`
	Sheet         string             `json:"sheet"`
	Separator     string             `json:"separator"`
	HeaderRow     int                `json:"header_row"`
	Questions     []tabular.Question `json:"questions"`
	MoreQuestions int                `json:"more_questions" doc:"How many follow once these are answered."`
	ColumnPage
}

// A ColumnPage is a range of a plan's columns.
type ColumnPage struct {
	Columns []ImportColumn `json:"columns"`
	Offset  int            `json:"offset"`
	Total   int            `json:"total" doc:"How many columns the plan has. fetch_columns has the rest."`
}

// An ImportColumn is a [tabular.Column] under a name that does not collide with the chart's Column in
// TypeScript.
type ImportColumn struct{ tabular.Column }

// An ImportedTable is a table of the built-in source: an import or a sample.
type ImportedTable struct {
	Name       string    `json:"name"`
	Imported   bool      `json:"imported" doc:"False for a sample, which has only a name."`
	By         string    `json:"by" doc:"An email, 'local' or 'the command line'."`
	Mine       bool      `json:"mine"`
	File       string    `json:"file"`
	At         time.Time `json:"at"`
	Rows       int       `json:"rows"`
	Bytes      int64     `json:"bytes"`
	CanReplace bool      `json:"can_replace" doc:"Whether this person may replace or delete it."`

	version string // changes when the table is replaced
}

// An ImportList is the imported tables: the caller's first, then the newest.
type ImportList struct {
	Tables []ImportedTable `json:"tables"`
	Total  int             `json:"total"`
	Limits ImportLimits    `json:"limits"`
}

// A ChunkReceipt confirms that a chunk is stored.
type ChunkReceipt struct {
	Index int `json:"index"`
}
