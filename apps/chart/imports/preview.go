package imports

import (
	"cmp"
	"context"
	"reflect"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/tabular"
)

type previewInput struct {
	app.Press
	Name    string          `json:"name,omitzero" max:"200" doc:"The table's. Default: as it is."`
	Options tabular.Options `json:"answers,omitzero" doc:"All of them, not only the new."`
}

// previewImport plans the table for a complete upload. On an error, the earlier preview is unchanged.
func (s *Importer) previewImport(ctx context.Context, c app.Caller, in previewInput) (Import, error) {
	r, err := s.store().getRecord(ctx, c, in.ID)
	if err != nil {
		return Import{}, err
	}
	if r.state != stateUploading && r.state != statePreview || r.file.Received < r.file.Size {
		return Import{}, newStateError(r)
	}
	name, err := parseTableName(cmp.Or(in.Name, r.name))
	if err != nil {
		return Import{}, err
	}
	if err := normalizeOptions(&in.Options.TableOptions); err != nil {
		return Import{}, err
	}
	plan, err := s.planUpload(ctx, c, r, in.Options)
	if err != nil {
		return Import{}, err
	}
	if err := s.store().savePreview(ctx, r, name, in.Options, plan); err != nil {
		return Import{}, err
	}
	result, err := s.getImport(ctx, c, r.id)
	if err != nil {
		return Import{}, err
	}
	if result.State != statePreview || result.Name != name || !reflect.DeepEqual(result.Options, in.Options) {
		return Import{}, newStateError(record{state: result.State}) // a concurrent call changed the import
	}
	return result, nil
}

// planUpload returns the plan of r's upload, which it reads unless the stored plan has the same options.
// If r has no plan yet, an error is also stored as its problem.
func (s *Importer) planUpload(
	ctx context.Context, c app.Caller, r record, options tabular.Options,
) (*storedPlan, error) {
	if r.plan != nil && reflect.DeepEqual(options, r.options) {
		return r.plan, nil
	}
	var stored *storedPlan
	err := s.withUpload(ctx, c, r, func(file tabular.File) error {
		plan, err := tabular.InferSchema(ctx, file, options)
		if err != nil {
			return err
		}
		stored, err = s.store().newStoredPlan(ctx, plan)
		return err
	})
	if err != nil && r.plan == nil {
		return nil, s.recordProblem(ctx, r, err)
	}
	return stored, err
}

// normalizeOptions makes options equal to their stored form. It returns an error if they would not fit a result.
func normalizeOptions(options *tabular.TableOptions) error {
	if len(options.Columns) == 0 {
		options.Columns = nil
	}
	maxCount := len(truncateItems(maxOptionsChars, options.Columns))
	if maxCount < len(options.Columns) {
		return app.Errorf("Only about %d columns can be corrected one by one. "+
			"Answer for all columns at once, or change the file's header.", maxCount)
	}
	return nil
}

type columnsInput struct {
	ID     string `json:"id" max:"200"`
	Offset int    `json:"offset" max:"1000"`
}

func (s *Importer) fetchColumns(ctx context.Context, c app.Caller, in columnsInput) (ColumnPage, error) {
	r, err := s.store().getRecord(ctx, c, in.ID)
	if err != nil {
		return ColumnPage{}, err
	}
	if r.plan == nil {
		return ColumnPage{}, newStateError(r)
	}
	return r.plan.getPage(in.Offset, app.MaxResult-1000), nil
}
