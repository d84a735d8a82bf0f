// Package imports turns a data file into a table of the built-in source. The file comes from a card's upload,
// the model's text or the command line. Package tabular parses it, load.go loads it, and all SQL is on [store].
package imports

import (
	"context"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/jobs"
	"github.com/porthole-mcp/porthole/internal/limit"
)

// Schema is the Postgres schema of the built-in source's tables: the samples and the imports.
const Schema = "chart_data"

// readTimeout is the timeout of the tools that read a whole file. It is shorter than the server's shutdown
// grace period.
const readTimeout = 65 * time.Second

// An Importer serves the import tools.
type Importer struct {
	*app.Host
	view       *app.View
	quotaBytes int64 // per user
	semaphore  *limit.Semaphore
	commits    singleflight.Group
}

func (s *Importer) store() store { return store{s.DB} }

// Mount adds import_data, its view and the view's tools. It returns an error if a setting is invalid.
func Mount(h *app.Host) (*Importer, error) {
	var config settings
	if err := h.ReadSettings(&config); err != nil {
		return nil, err
	}
	s := &Importer{Host: h, quotaBytes: int64(config.QuotaMiB) * mib}
	h.OnStart(func(context.Context) error {
		s.semaphore = newImportSemaphore(h.DB.Config().MaxConns)
		return nil
	})
	h.AddWorker("expire uploads", func(ctx context.Context) (time.Duration, error) {
		err := s.store().expireUploads(ctx)
		return jobs.GetIdleDelay(), err
	})
	h.Prune("imports", "changed_at")
	s.view = app.AddView(h, "import", "Import data", s.getImport)
	s.addTools(h)
	return s, nil
}

func (s *Importer) addTools(h *app.Host) {
	app.AddTool(h, app.Tool{
		Name: "import_data", Title: "Import data", View: s.view, Writes: true, Timeout: readTimeout,
		Destructive: !h.Team, // in team mode, only finish_import replaces a table
		Description: "Makes a table in the source builtin. Without text, shows a card where the person drops a " +
			"CSV, xlsx or JSON file: use that for files, rather than retyping them. Types are inferred. " +
			"get_chart reports the outcome by id.",
	}, s.importData)
	app.AddTool(h, app.Tool{
		Name: "start_upload", Title: "Start an upload", AppOnly: true, Writes: true, Semaphore: newUploadSemaphore(),
		Description: "Announces the file that the person chose, in place of any earlier one.",
	}, s.startUpload)
	app.AddTool(h, app.Tool{
		Name: "upload_chunk", Title: "Upload a chunk", AppOnly: true, Writes: true,
		Description: "Stores a chunk of the file, or part of one. Chunks may come in any order, or twice.",
	}, s.uploadChunk)
	app.AddTool(h, app.Tool{
		Name: "preview_import", Title: "Preview an import", AppOnly: true, Writes: true, Timeout: readTimeout,
		Description: "Reads the uploaded file with the person's answers, and returns the table that it would make.",
	}, s.previewImport)
	app.AddTool(h, app.Tool{
		Name: "fetch_columns", Title: "Fetch columns", AppOnly: true,
		Description: "Returns a page of a preview's columns.",
	}, s.fetchColumns)
	app.AddTool(h, app.Tool{
		Name: "finish_import", Title: "Finish an import", AppOnly: true, Destructive: true, Timeout: readTimeout,
		Description: "Makes the previewed table, which the whole team can read.",
	}, s.finishImport)
	app.AddTool(h, app.Tool{
		Name: "cancel_import", Title: "Cancel an import", AppOnly: true, Writes: true,
		Description: "Drops the upload, and stops its import if that is under way.",
	}, s.cancelImport)
	app.AddTool(h, app.Tool{
		Name: "list_imports", Title: "List imported tables", AppOnly: true,
		Description: "Returns the imported tables, and how much of the quota is used.",
	}, s.listImports)
	app.AddTool(h, app.Tool{
		Name: "delete_import", Title: "Delete an imported table", AppOnly: true, Destructive: true,
		Description: "Deletes a table, for its importer or an admin.",
	}, s.deleteImport)
}

// Examples are for the built-in host's gallery. The text example has no name, so that each run gets a new one.
var Examples = []app.Example{
	{
		Title: "Import a file", Description: "Drop a CSV, a workbook or JSON, and get a table.",
		Tool: "import_data", Arguments: importInput{},
	},
	{
		Title: "Import text", Description: "The model passes a few rows, with semicolons and decimal commas.",
		Tool: "import_data", Arguments: importInput{
			Text: "item;sold on;price\nTea;14.03.2026;1,50 €\nCoffee;15.03.2026;2,20 €\nCake;15.03.2026;3,75 €\n",
		},
	},
}

// Report returns the state of an import as text for the model. It returns a NotFound error unless c owns it.
func (s *Importer) Report(ctx context.Context, c app.Caller, id string) (app.Text, error) {
	result, err := s.getImport(ctx, c, id)
	return app.Text(result.Text() + "\n\n" + result.URL), err
}
