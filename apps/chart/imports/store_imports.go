package imports

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/tabular"
)

// A record is a row of chart.imports, with the state of its upload.
type record struct {
	id        string
	state     ImportState
	revision  int
	name      string
	file      ImportFile
	options   tabular.Options // the column "answers"
	plan      *storedPlan
	problem   string
	importing bool
}

// A storedPlan is a plan with all that another replica needs to show it and to copy its rows.
type storedPlan struct {
	tabular.Plan
	CopyState   tabular.CopyState `json:"recipe"`
	Definitions []string          `json:"definitions"` // each column's SQL identifier, type and unit
}

// newStoredPlan returns plan in its stored form. Postgres quotes the column names.
func (s store) newStoredPlan(ctx context.Context, plan *tabular.Plan) (*storedPlan, error) {
	names, types, units := toColumnArrays(plan.Columns)
	stored := &storedPlan{Plan: *plan, CopyState: plan.GetCopyState()}
	err := s.db.QueryRow(ctx, `
		SELECT ARRAY(SELECT quote_ident(name) || ' ' || type || coalesce(', in ' || nullif(unit, ''), '')
			FROM unnest($1::text[], $2::text[], $3::text[]) WITH ORDINALITY c (name, type, unit, n) ORDER BY n)`,
		names, types, units).Scan(&stored.Definitions)
	return stored, err
}

// toColumnArrays returns the fields of columns as parallel arrays, for unnest.
func toColumnArrays(columns []tabular.Column) (names, types, units []string) {
	for _, column := range columns {
		names = append(names, column.Name)
		types = append(types, column.SQL)
		units = append(units, column.Unit)
	}
	return names, types, units
}

// getRecord returns the import id. It returns a NotFound error unless c owns it.
func (s store) getRecord(ctx context.Context, c app.Caller, id string) (record, error) {
	r := record{id: id}
	err := s.db.QueryRow(ctx, `
		SELECT state, revision, name, file, size, answers, plan, problem,
			state = 'preview' AND importing_until > now(), coalesce(u.id, ''),
			(SELECT coalesce(sum(length(data)), 0) FROM chart.chunks WHERE upload = u.id)
		FROM chart.imports i LEFT JOIN chart.uploads u ON u.import = i.id
		WHERE i.id = $1 AND owner = $2`, id, c.ID,
	).Scan(&r.state, &r.revision, &r.name, &r.file.Name, &r.file.Size, &r.options, &r.plan, &r.problem,
		&r.importing, &r.file.Upload, &r.file.Received)
	return r, app.OrNotFound(err, "import", id)
}

// insertEmptyImport creates an import without a file, and returns its id. name may be empty.
func (s store) insertEmptyImport(
	ctx context.Context, c app.Caller, name string, options tabular.Options,
) (string, error) {
	id := app.NewID()
	return id, s.exec(ctx, `
		INSERT INTO chart.imports (id, owner, state, name, named, answers)
		VALUES ($1, $2, 'empty', $3, $3 <> '', $4)`, id, c.ID, name, options)
}

// insertTextImport creates a previewed import with in.Text as its upload, and returns its id.
// callHash identifies the call for findRepeatedCall.
func (s store) insertTextImport(
	ctx context.Context, c app.Caller, in importInput, name string, plan *storedPlan, callHash []byte,
) (string, error) {
	id := app.NewID()
	err := s.exec(ctx, `
		INSERT INTO chart.imports (id, owner, state, name, named, size, answers, plan, call)
		VALUES ($1, $2, 'preview', $3, $4, $5, $6, $7, $8)`,
		id, c.ID, name, in.Name != "", len(in.Text), in.getOptions(), plan, callHash)
	if err != nil {
		return "", err
	}
	return id, s.insertCompleteUpload(ctx, id, []byte(in.Text))
}

// findRepeatedCall returns the id of c's import with callHash, if it is still a preview or created its table in
// the last minute. Otherwise it returns "".
func (s store) findRepeatedCall(ctx context.Context, c app.Caller, callHash []byte) (id string, err error) {
	err = s.db.QueryRow(ctx, `
		SELECT id FROM chart.imports i
		WHERE owner = $1 AND call = $2 AND (state = 'preview' OR changed_at > now() - interval '1 minute'
			AND EXISTS (SELECT FROM chart.tables WHERE name = i.name AND import = i.id))`,
		c.ID, callHash).Scan(&id)
	if errors.Is(err, pgx.ErrNoRows) {
		return "", nil
	}
	return id, err
}

// markUploading resets the import id for a new file. defaultName applies unless the user or the model has named
// the table. It returns a state error if the import is done.
func (s store) markUploading(ctx context.Context, id, fileName string, size int64, defaultName string) error {
	result, err := s.db.Exec(ctx, `
		UPDATE chart.imports SET state = 'uploading', revision = revision + 1, changed_at = now(),
			file = $2, size = $3, name = CASE WHEN named THEN name ELSE $4 END,
			answers = CASE state WHEN 'empty' THEN answers ELSE '{}' END, plan = NULL, problem = '', call = NULL
		WHERE id = $1 AND state <> 'done'`, id, fileName, size, defaultName)
	if err == nil && result.RowsAffected() == 0 {
		return newStateError(record{state: stateDone})
	}
	return err
}

// savePreview stores a preview, unless the import has changed since r was read. A duplicate delivery changes
// nothing, so the revision from the first delivery stays valid.
func (s store) savePreview(
	ctx context.Context, r record, name string, options tabular.Options, plan *storedPlan,
) error {
	return s.exec(ctx, `
		UPDATE chart.imports SET state = 'preview', revision = revision + 1, changed_at = now(), problem = '',
			named = named OR name <> $3, name = $3, answers = $4, plan = $5
		WHERE id = $1 AND EXISTS (SELECT FROM chart.uploads WHERE id = $2) AND revision = $6 AND state <> 'done'
			AND (plan IS NULL OR name <> $3 OR answers::text <> $4::json::text)`,
		r.id, r.file.Upload, name, options, plan, r.revision)
}

// setProblem stores the message of a failed preview or import, unless the import has changed since r was read.
func (s store) setProblem(ctx context.Context, r record, problem string) error {
	return s.exec(ctx, `UPDATE chart.imports SET problem = $3 WHERE id = $1 AND revision = $2 AND state <> 'done'`,
		r.id, r.revision, problem)
}

// markImporting marks the import id as running for duration. The mark expires in case the process is killed.
func (s store) markImporting(ctx context.Context, id string, duration time.Duration) error {
	return s.exec(ctx, `UPDATE chart.imports SET importing_until = now() + $2 WHERE id = $1`, id, duration)
}

// markDone marks the import as done. It returns a state error if the import has changed since r was read.
func (s store) markDone(ctx context.Context, r record) error {
	result, err := s.db.Exec(ctx, `
		UPDATE chart.imports SET state = 'done', changed_at = now(), name = $3, problem = ''
		WHERE id = $1 AND revision = $2 AND state = 'preview'`, r.id, r.revision, r.name)
	if err == nil && result.RowsAffected() == 0 {
		return newStateError(r)
	}
	return err
}

// markCancelled marks the import id as cancelled, unless it is done.
func (s store) markCancelled(ctx context.Context, id string) error {
	return s.exec(ctx, `
		UPDATE chart.imports SET state = 'cancelled', revision = revision + 1, changed_at = now(),
			answers = '{}', plan = NULL, problem = ''
		WHERE id = $1 AND state <> 'done'`, id)
}

// deletePreview deletes the import id if it is a preview.
func (s store) deletePreview(ctx context.Context, id string) error {
	return s.exec(ctx, `DELETE FROM chart.imports WHERE id = $1 AND state = 'preview'`, id)
}
