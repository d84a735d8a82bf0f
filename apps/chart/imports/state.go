package imports

import (
	"context"
	"errors"
	"fmt"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

// getImport returns an import as its card shows it. It returns a NotFound error unless c owns it.
func (s *Importer) getImport(ctx context.Context, c app.Caller, id string) (Import, error) {
	r, err := s.store().getRecord(ctx, c, id)
	if err != nil {
		return Import{}, err
	}
	result := Import{
		Card: s.view.Card(id), State: r.state, Name: r.name, Options: r.options,
		Problem: r.problem, Importing: r.importing, Team: s.Team,
	}
	result.Revision = r.revision
	if r.file.Size > 0 {
		result.File = &r.file
	}
	if r.plan != nil {
		result.setPlan(r.plan)
	}
	result.Limits, err = s.getLimits(ctx, c)
	if err == nil && r.name != "" {
		err = s.addTableState(ctx, c, r, &result)
	}
	if err != nil {
		return Import{}, err
	}
	result.Status = result.describeState()
	return result, nil
}

// addTableState sets the fields of result that depend on the table named r.name.
func (s *Importer) addTableState(ctx context.Context, c app.Caller, r record, result *Import) (err error) {
	result.Table, err = s.store().quoteIdentifier(ctx, r.name)
	if err != nil {
		return err
	}
	current, err := s.store().findTable(ctx, c, r.name)
	if err != nil {
		return err
	}
	if r.state == stateDone {
		result.File.Received = r.file.Size
		result.Since = describeTableChange(r.id, current)
		return nil
	}
	result.Existing = current
	if r.state == statePreview && current != nil && current.CanReplace {
		result.Notes, err = prependReplacementWarning(ctx, s.store(), r.name, r.plan.Columns, result.Notes)
	}
	return err
}

// recordProblem stores cause, if it is a user error, for get_chart and for a reopened card. It returns cause.
func (s *Importer) recordProblem(ctx context.Context, r record, cause error) error {
	userErr, ok := errors.AsType[*app.Error](cause)
	if !ok {
		return cause
	}
	problem := textutil.ToSafeLine(textutil.Truncate(userErr.Message, 1000))
	return errors.Join(cause, s.store().setProblem(ctx, r, problem))
}

// newStateError returns the error for an operation that r's state or revision does not allow.
func newStateError(r record) error {
	message := "The import has changed since this card showed it. Look at it again."
	switch r.state {
	case stateEmpty:
		message = "Choose a file first."
	case stateUploading:
		if r.file.Received < r.file.Size {
			message = fmt.Sprintf("Only %s of the file's %s have arrived.",
				textutil.FormatInt(int(r.file.Received)), textutil.Pluralize(int(r.file.Size), "byte"))
		}
	case stateDone:
		message = "This import has finished. Start a new one for another file."
	case stateCancelled:
		message = "This import was cancelled."
	case stateExpired:
		message = "The upload has expired. Choose the file again."
	}
	return &app.Error{Code: "changed", Message: message}
}
