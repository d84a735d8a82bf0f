package imports

import (
	"context"
	"crypto/sha256"
	"encoding/json/v2"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/tabular"
)

type importInput struct {
	Name    string `json:"name,omitzero" max:"200" doc:"The table's"`
	Text    string `json:"text,omitzero" max:"500000" doc:"Small data, as CSV or JSON."`
	Replace bool   `json:"replace,omitzero"`
	tabular.TableOptions
}

func (in importInput) getOptions() tabular.Options {
	return tabular.Options{TableOptions: in.TableOptions}
}

// importData imports in.Text or, without text, creates an empty import for the card to upload a file to.
func (s *Importer) importData(ctx context.Context, c app.Caller, in importInput) (_ Import, err error) {
	if in.Name != "" {
		in.Name, err = parseTableName(in.Name)
		if err != nil {
			return Import{}, err
		}
	}
	if err := normalizeOptions(&in.TableOptions); err != nil {
		return Import{}, err
	}
	if in.Text != "" {
		return s.importText(ctx, c, in)
	}
	// These options need no knowledge of the file, and apply to the first one that the card uploads.
	presets := tabular.TableOptions{Subtotals: in.Subtotals, Hidden: in.Hidden, Merged: in.Merged}
	if !reflect.DeepEqual(in.TableOptions, presets) {
		return Import{}, app.Errorf("Without text, give only name, subtotals, hidden and merged: " +
			"the card asks the person how to read their file.")
	}
	id, err := s.store().insertEmptyImport(ctx, c, in.Name, in.getOptions())
	if err != nil {
		return Import{}, err
	}
	return s.getImport(ctx, c, id)
}

// importText stores in.Text as a previewed upload. In local mode it also creates the table.
func (s *Importer) importText(ctx context.Context, c app.Caller, in importInput) (Import, error) {
	var id string
	var isRepeat bool
	err := s.semaphore.Run(ctx, c.ID, func() error {
		plan, err := s.planText(ctx, in)
		if err != nil {
			return err
		}
		id, isRepeat, err = s.saveText(ctx, c, in, plan) // it holds a connection while it waits for the catalog lock
		return err
	})
	if err != nil {
		return Import{}, err
	}
	r, err := s.store().getRecord(ctx, c, id)
	if err != nil {
		return Import{}, err
	}
	if !s.Team && r.state == statePreview {
		if err := s.commitImport(ctx, c, r, in.Replace); err != nil {
			return Import{}, errors.Join(err, s.store().deletePreview(ctx, id)) // no card refers to it
		}
	}
	result, err := s.getImport(ctx, c, id)
	if isRepeat {
		result.Status = "This repeats an earlier call, so here is that call's result. " + result.Status
	}
	return result, err
}

// planText returns the plan of in.Text. Open questions are an error that names the arguments to give.
func (s *Importer) planText(ctx context.Context, in importInput) (*storedPlan, error) {
	file := tabular.File{ReaderAt: strings.NewReader(in.Text), Size: int64(len(in.Text))}
	plan, err := tabular.InferSchema(ctx, file, in.getOptions())
	if err != nil {
		return nil, err
	}
	if len(plan.Questions) > 0 {
		return nil, newQuestionError(plan.Questions, formatArgument)
	}
	if in.Replace && !s.Team { // local mode has no preview to show the warning
		plan.Notes, err = prependReplacementWarning(ctx, s.store(), in.Name, plan.Columns, plan.Notes)
		if err != nil {
			return nil, err
		}
	}
	return s.store().newStoredPlan(ctx, plan)
}

// saveText returns the id of a new import or, if in repeats a recent call, that call's import.
func (s *Importer) saveText(
	ctx context.Context, c app.Caller, in importInput, plan *storedPlan,
) (id string, isRepeat bool, err error) {
	arguments, err := json.Marshal(in)
	if err != nil {
		return "", false, err
	}
	callHash := sha256.Sum256(arguments)
	err = s.store().inTransaction(ctx, func(tx store) (err error) {
		if err := tx.lockCatalog(ctx); err != nil {
			return err
		}
		id, err = tx.findRepeatedCall(ctx, c, callHash[:])
		isRepeat = id != ""
		if err != nil || isRepeat {
			return err
		}
		name := in.Name
		if name == "" {
			name, err = tx.findUnusedName(ctx, c)
		} else {
			const replaceHint = "give replace: true if the person wants it overwritten"
			_, err = checkNameAvailable(ctx, tx, c, name, in.Replace, replaceHint)
		}
		if err != nil {
			return err
		}
		if err := s.checkQuota(ctx, tx, c, int64(len(in.Text)), "", name); err != nil {
			return err
		}
		id, err = tx.insertTextImport(ctx, c, in, name, plan, callHash[:])
		return err
	})
	return id, isRepeat, err
}

// formatArgument returns the argument of import_data that answers q with value.
func formatArgument(q tabular.Question, value string) string {
	switch {
	case q.Column != "":
		return fmt.Sprintf(`columns: [{"column": %q, %q: %q}]`, q.Column, q.Argument, value)
	case strings.HasSuffix(q.Argument, "_row"): // a line number
		return q.Argument + ": " + value
	default:
		return fmt.Sprintf("%s: %q", q.Argument, value)
	}
}
