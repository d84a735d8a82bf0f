package imports

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/tabular"
)

type finishInput struct {
	app.Press
	Name    string `json:"name,omitzero" max:"200" doc:"The table's. Default: as previewed."`
	Replace bool   `json:"replace,omitzero"`
}

// finishImport creates the previewed table. It returns an error if the preview has changed or has open questions.
func (s *Importer) finishImport(ctx context.Context, c app.Caller, in finishInput) (Import, error) {
	r, err := s.store().getRecord(ctx, c, in.ID)
	switch {
	case err != nil:
		return Import{}, err
	case r.state == stateDone:
		return s.getImport(ctx, c, r.id)
	case r.state != statePreview || r.revision != in.Revision:
		return Import{}, newStateError(r)
	case len(r.plan.Questions) > 0:
		return Import{}, &app.Error{Code: "question", Message: "Answer this first: " + r.plan.Questions[0].Text}
	}
	r.name, err = parseTableName(cmp.Or(in.Name, r.name))
	if err != nil {
		return Import{}, err
	}
	if err := s.commitImport(ctx, c, r, in.Replace); err != nil {
		return Import{}, s.recordProblem(ctx, r, err)
	}
	return s.getImport(ctx, c, r.id)
}

// commitImport creates the table that r previews, and deletes the upload. Duplicate calls on one replica share a
// run; across replicas both run, and one wins [store.markDone]. It returns nil if a concurrent call has finished
// or cancelled the import.
func (s *Importer) commitImport(ctx context.Context, c app.Caller, r record, replace bool) error {
	_, err, _ := s.commits.Do(fmt.Sprint(r.id, r.revision, replace, r.name), func() (any, error) {
		return nil, s.loadUpload(ctx, c, r, replace)
	})
	if err != nil {
		current, _ := s.store().getRecord(ctx, c, r.id)
		if current.state == stateDone || current.state == stateCancelled {
			return nil
		}
		return err
	}
	// Outside the transaction, where it would block readers for longer.
	if err := s.store().deleteUpload(ctx, r.id); err != nil {
		s.Log.Warn("cannot delete an imported upload; the next cleanup will", "error", err)
	}
	return nil
}

func (s *Importer) loadUpload(ctx context.Context, c app.Caller, r record, replace bool) error {
	replacedVersion, err := checkNameAvailable(ctx, s.store(), c, r.name, replace, "replace it")
	if err != nil {
		return err
	}
	s.markImporting(ctx, r.id, readTimeout)
	defer s.markImporting(context.WithoutCancel(ctx), r.id, 0)
	return s.withUpload(ctx, c, r, func(file tabular.File) error {
		return s.loadTable(ctx, job{
			importID: r.id, caller: c, fileName: r.file.Name, table: r.name, replacedVersion: replacedVersion,
			plan:       r.plan.CopyState.Restore(r.plan.Plan, file, r.options),
			beforeSwap: func(tx store) error { return tx.markDone(ctx, r) },
		})
	})
}

// markImporting lets other cards show that the import is running. A failure is only logged.
func (s *Importer) markImporting(ctx context.Context, id string, duration time.Duration) {
	if err := s.store().markImporting(ctx, id, duration); err != nil {
		s.Log.Warn("cannot update an import's running state", "error", err)
	}
}

type cancelImportInput struct{ app.Press }

// cancelImport deletes the upload. That also stops a running import on any replica: it fails to read its next
// chunk, or fails in [store.markDone].
func (s *Importer) cancelImport(ctx context.Context, c app.Caller, in cancelImportInput) (Import, error) {
	err := s.store().runOnce(ctx, c, in.Press, func(tx store) error {
		if err := tx.markCancelled(ctx, in.ID); err != nil {
			return err
		}
		return tx.deleteUpload(ctx, in.ID)
	})
	if err != nil {
		return Import{}, err
	}
	return s.getImport(ctx, c, in.ID)
}
