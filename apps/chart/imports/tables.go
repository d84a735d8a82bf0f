package imports

import (
	"context"
	"fmt"
	"time"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

type listImportsInput struct{}

func (s *Importer) listImports(ctx context.Context, c app.Caller, _ listImportsInput) (ImportList, error) {
	tables, err := s.store().listTables(ctx, c)
	if err != nil {
		return ImportList{}, err
	}
	limits, err := s.getLimits(ctx, c)
	return ImportList{Tables: truncateItems(app.MaxResult-1000, tables), Total: len(tables), Limits: limits}, err
}

type deleteImportInput struct {
	app.Press
	Table string `json:"table" max:"200" nonempty:"true"`
}

func (s *Importer) deleteImport(ctx context.Context, c app.Caller, in deleteImportInput) (ImportList, error) {
	err := s.semaphore.Run(ctx, c.ID, func() error { // it holds a connection while it waits for readers
		return s.store().runOnce(ctx, c, in.Press, func(tx store) error { return s.deleteTable(ctx, tx, c, in.Table) })
	})
	if err != nil {
		return ImportList{}, err
	}
	return s.listImports(ctx, c, listImportsInput{})
}

// deleteTable drops an imported table. It returns an error unless c is its importer or an admin.
func (s *Importer) deleteTable(ctx context.Context, tx store, c app.Caller, name string) error {
	err := tx.withCatalogLock(ctx, c, name, func(tx store) error {
		table, err := tx.findTable(ctx, c, name)
		switch {
		case err != nil:
			return err
		case table == nil || !table.Imported:
			return &app.Error{Code: "no_table", Message: fmt.Sprintf("There is no imported table %q.", name)}
		case !table.CanReplace:
			return app.Errorf("Only its importer or an admin can delete %q. %s", name, table.describeOrigin())
		}
		detail := textutil.Pluralize(table.Rows, "row") + ", imported by " + table.By
		if err := s.Audit(ctx, tx.db, c, "delete", name, detail); err != nil {
			return err
		}
		return tx.dropTable(ctx, name)
	})
	return translatePostgresError(err)
}

func (t ImportedTable) describeOrigin() string {
	if !t.Imported {
		return "It is a sample, or was not made by an import."
	}
	return fmt.Sprintf("It was imported by %s on %s.", t.By, t.At.Format(time.DateOnly))
}
