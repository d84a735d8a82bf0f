package imports

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/tabular"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

// Commands returns `porthole import` and `porthole table`.
func Commands(run app.Runner) []*cobra.Command {
	var flags importFlags
	importCommand := &cobra.Command{
		Use:   "import FILE",
		Short: "Make a data file a table that the whole team can query",
		Long: "Makes a CSV, TSV, xlsx, JSON or JSON Lines file a table that the whole team can query.\n" +
			"FILE may be - for standard input.",
		Example: "  porthole import sales.csv --replace --date-order dmy --type zip=text\n" +
			"  gunzip -c big.csv.gz | porthole import - --name big",
		Args: cobra.ExactArgs(1),
		RunE: run(flags.runImport),
	}
	flags.register(importCommand.Flags())

	tableCommand := &cobra.Command{
		Use: "table", Short: "Manage the imported tables", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	tableCommand.AddCommand(
		&cobra.Command{Use: "list", Short: "List the imported tables", Args: cobra.NoArgs, RunE: run(runList)},
		&cobra.Command{
			Use: "remove NAME", Short: "Delete an imported table", Args: cobra.ExactArgs(1), RunE: run(runRemove),
		},
	)
	return []*cobra.Command{importCommand, tableCommand}
}

func (f *importFlags) runImport(cmd *cobra.Command, h *app.Host, c app.Caller, args []string) error {
	if err := errors.Join(f.errs...); err != nil {
		return err
	}
	ctx, path := cmd.Context(), args[0]
	importer := &Importer{Host: h}
	input := cmd.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		input = file
	}
	j, err := f.newJob(ctx, importer.store(), c, path)
	if err != nil {
		return err
	}
	err = withSeekableFile(ctx, input, func(file tabular.File) (err error) {
		progress := newProgressBar(cmd.ErrOrStderr(), file.Size)
		defer progress.clear()
		file.Progress = progress.setOffset
		file.Unlimited = true

		progress.startPass("Reading")
		j.plan, err = tabular.InferSchema(ctx, file, f.options)
		if err != nil {
			return err
		}
		if len(j.plan.Questions) > 0 {
			return newQuestionError(j.plan.Questions, formatFlag)
		}
		j.plan.Notes, err = prependReplacementWarning(ctx, importer.store(), j.table, j.plan.Columns, j.plan.Notes)
		if err != nil {
			return err
		}
		progress.startPass("Importing")
		return importer.loadTable(ctx, j)
	})
	if err != nil && ctx.Err() != nil {
		return app.Errorf("The import was stopped.")
	}
	if err != nil {
		return err
	}
	return printReport(context.WithoutCancel(ctx), cmd.OutOrStdout(), importer.store(), j)
}

// newJob returns the job for the file at path, without its plan. It returns an error if the name is unavailable.
func (f *importFlags) newJob(ctx context.Context, db store, c app.Caller, path string) (j job, err error) {
	j = job{importID: app.NewID(), caller: c, fileName: textutil.ToSafeLine(filepath.Base(path))}
	if path == "-" {
		j.fileName = "standard input"
	}
	switch {
	case f.name != "":
		j.table, err = parseTableName(f.name)
	case path == "-" || filepath.Dir(path) == "/dev" || filepath.Base(filepath.Dir(path)) == "fd":
		err = app.Errorf("Give --name, as a pipe has no name to call the table by.")
	default:
		j.table, err = deriveTableName(ctx, db, j.fileName)
	}
	if err != nil {
		return job{}, err
	}
	j.replacedVersion, err = checkNameAvailable(ctx, db, c, j.table, f.replace, "give --replace")
	return j, err
}

func printReport(ctx context.Context, out io.Writer, db store, j job) error {
	plan, err := db.newStoredPlan(ctx, j.plan)
	if err != nil {
		return err
	}
	table, err := db.quoteIdentifier(ctx, j.table)
	if err != nil {
		return err
	}
	summary := formatSummary(plan.Rows, len(plan.Columns), plan.Definitions, plan.Notes)
	_, err = fmt.Fprintf(out, "Imported %s as the table %s.\n%s\n", j.describeSource(), table, summary)
	return err
}

// withSeekableFile calls f with input as a file that can be read twice. A pipe is copied to a temporary file.
func withSeekableFile(ctx context.Context, input io.Reader, f func(tabular.File) error) error {
	if file, ok := input.(*os.File); ok && file != os.Stdin { // the offset of stdin may not be 0
		info, err := file.Stat()
		if err == nil && info.IsDir() {
			return app.Errorf("%s is a directory. Give a file.", file.Name())
		}
		if err == nil && info.Mode().IsRegular() {
			return f(tabular.File{ReaderAt: file, Size: info.Size()})
		}
	}
	spool, err := os.CreateTemp("", "porthole-import-")
	if err != nil {
		return fmt.Errorf("a pipe needs a temporary file, so set TMPDIR to a directory with free space: %w", err)
	}
	// Unlink it now, so that a killed process leaves no file. Windows cannot remove an open file.
	if err := os.Remove(spool.Name()); err != nil {
		defer os.Remove(spool.Name())
	}
	defer spool.Close()

	var size int64
	copyResult := make(chan error, 1)
	go func() { // a read of a pipe cannot be cancelled
		var err error
		size, err = io.Copy(spool, input)
		copyResult <- err
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-copyResult:
		if err != nil {
			return err
		}
		return f(tabular.File{ReaderAt: spool, Size: size})
	}
}

func runList(cmd *cobra.Command, h *app.Host, c app.Caller, _ []string) error {
	tables, err := store{h.DB}.listTables(cmd.Context(), c)
	if err != nil {
		return err
	}
	out := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "NAME\tROWS\tSIZE\tIMPORTED\tBY\tFROM")
	for _, t := range tables {
		fmt.Fprintf(out, "%s\t%s\t%s\t%s\t%s\t%s\n", t.Name, textutil.FormatInt(t.Rows), formatMiB(t.Bytes),
			t.At.Format(time.DateOnly), t.By, cmp.Or(t.File, "text"))
	}
	return out.Flush()
}

func runRemove(cmd *cobra.Command, h *app.Host, c app.Caller, args []string) error {
	ctx, name := cmd.Context(), normalizeTableName(args[0])
	importer := &Importer{Host: h}
	err := importer.store().inTransaction(ctx, func(tx store) error { return importer.deleteTable(ctx, tx, c, name) })
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Removed %s\n", name)
	return nil
}
