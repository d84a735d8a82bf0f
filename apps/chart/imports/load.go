package imports

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/tabular"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

// A job is a planned file and its target table.
type job struct {
	importID string
	caller   app.Caller
	fileName string // empty for the model's text
	table    string
	plan     *tabular.Plan

	// replacedVersion is the version of the target table when the job began, or "" if there was none.
	// The job fails if another import has changed it since.
	replacedVersion string

	// beforeSwap, if set, runs in the transaction just before the swap. An error aborts the job.
	beforeSwap func(tx store) error
}

func (j job) describeSource() string {
	if j.plan.Sheet != "" {
		return j.fileName + ", sheet " + textutil.ToSafeLine(j.plan.Sheet)
	}
	return cmp.Or(j.fileName, "the model's text")
}

// loadTable runs j in one transaction. The rows go into a staging table, so readers of the table that it
// replaces wait only for the swap.
func (s *Importer) loadTable(ctx context.Context, j job) error {
	err := s.store().inTransaction(ctx, func(tx store) error {
		staging := "import " + app.NewID()
		if err := tx.createTable(ctx, staging, j.plan.Columns, s.formatTableComment(j)); err != nil {
			return err
		}
		err := tx.copyRows(ctx, staging, func(w io.Writer) error {
			if j.caller != identity.Operator {
				w = &quotaWriter{writer: w, quotaBytes: s.quotaBytes}
			}
			return j.plan.Copy(ctx, w)
		})
		if err != nil {
			return err
		}
		if err := tx.analyzeTable(ctx, staging, len(j.plan.Columns)); err != nil {
			return err
		}
		return tx.withCatalogLock(ctx, j.caller, j.table, func(tx store) error {
			return s.swapTable(ctx, tx, j, staging)
		})
	})
	return translatePostgresError(err)
}

// swapTable makes staging the table j.table. tx must hold the catalog lock.
func (s *Importer) swapTable(ctx context.Context, tx store, j job, staging string) error {
	if j.beforeSwap != nil {
		if err := j.beforeSwap(tx); err != nil {
			return err
		}
	}
	current, err := tx.findTable(ctx, j.caller, j.table)
	if err != nil {
		return err
	}
	if current != nil && current.version != j.replacedVersion {
		return &app.Error{Code: codeNameTaken, Message: fmt.Sprintf(
			"Another import of %q finished first, so this one changed nothing. %s", j.table, current.describeOrigin())}
	}
	bytes, err := tx.getTableSize(ctx, staging)
	if err != nil {
		return err
	}
	if j.caller != identity.Operator {
		if err := s.checkQuota(ctx, tx, j.caller, bytes, j.importID, j.table); err != nil {
			return err
		}
	}
	if err := tx.grantToReaders(ctx, staging); err != nil {
		return err
	}
	if err := tx.saveTableMetadata(ctx, j, bytes); err != nil {
		return err
	}
	action := "import"
	if current != nil {
		action = "replace"
	}
	detail := textutil.Pluralize(j.plan.Rows, "row") + " from " + j.describeSource()
	if err := s.Audit(ctx, tx.db, j.caller, action, j.table, detail); err != nil {
		return err
	}
	return tx.renameTable(ctx, staging, j.table, current != nil) // last: it blocks readers until the commit
}
