//go:build unix

package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

func (u *user) createChart(ctx context.Context) error {
	marker := u.newMarker(private)
	r, err := u.call(ctx, "visualize_data",
		args{"title": marker, "sql": "SELECT '" + marker + " ' || species AS kind, count(*) FROM penguins GROUP BY 1"})
	if err != nil {
		return err
	}
	u.recorder.addExpectation(expectation{"charts", u, "fetch_rows", args{"id": r.Card.ID},
		[]string{marker + " Adelie", "152"}})
	u.recorder.addPrivateID(u, r.Card.ID, "get_chart", "load_chart", "fetch_rows", "export_chart")
	return r.checkContains(marker)
}

// runQuery sleeps in Postgres, so that each failure hits some queries in flight.
func (u *user) runQuery(ctx context.Context) error {
	marker := u.newMarker(private)
	r, err := u.call(ctx, "query_data", args{"sql": "SELECT '" + marker + "', count(*), pg_sleep(0.1) FROM penguins"})
	if err != nil {
		return err
	}
	return r.checkContains(marker + ",344")
}

// A draftTable is an import that awaits finish_import.
type draftTable struct {
	name      string
	rows      int
	pressArgs args
}

func makeCSV(rows int) string {
	var text strings.Builder
	text.WriteString("n,words\n")
	for n := range rows {
		fmt.Fprintf(&text, "%d,%s\n", n+1, strings.Repeat("lorem ", 80)+"ipsum")
	}
	return text.String()
}

func (u *user) importText(ctx context.Context) error {
	t := draftTable{name: u.newMarker(shared), rows: 20}
	card, err := u.openImport(ctx, args{"name": t.name, "text": makeCSV(t.rows)})
	if err != nil {
		return err
	}
	t.pressArgs = card.makePressArgs(nil)
	return u.finishImport(ctx, t)
}

func (u *user) importFile(ctx context.Context) error {
	t, err := u.uploadFile(ctx)
	if err != nil {
		return err
	}
	return u.finishImport(ctx, t)
}

func (u *user) openImport(ctx context.Context, in args) (reply, error) {
	r, err := u.call(ctx, "import_data", in)
	if err != nil {
		return r, err
	}
	u.recorder.addPrivateID(u, r.Card.ID, "load_import")
	return u.call(ctx, "load_import", args{"id": r.Card.ID})
}

// uploadFile sends a file of two chunks, and previews it.
func (u *user) uploadFile(ctx context.Context) (draftTable, error) {
	t := draftTable{name: u.newMarker(shared), rows: 1200}
	file := []byte(makeCSV(t.rows))
	card, err := u.openImport(ctx, args{"name": t.name})
	if err != nil {
		return t, err
	}
	card, err = u.call(ctx, "start_upload", card.makePressArgs(args{"file_name": t.name + ".csv", "size": len(file)}))
	if err != nil {
		return t, err
	}
	view := card.Meta.View
	for i, chunk := range slices.Collect(slices.Chunk(file, view.Limits.Chunk)) {
		_, err := u.call(ctx, "upload_chunk",
			card.makePressArgs(args{"upload": view.File.Upload, "index": i, "data": chunk}))
		if err != nil {
			return t, err
		}
	}
	card, err = u.call(ctx, "preview_import", card.makePressArgs(nil))
	t.pressArgs = card.makePressArgs(nil)
	return t, err
}

func (u *user) finishImport(ctx context.Context, t draftTable) error {
	r, err := u.call(ctx, "finish_import", t.pressArgs)
	if err != nil {
		return err
	}
	u.recorder.addExpectation(expectation{"imports", u, "query_data",
		args{"sql": "SELECT count(*) || ' rows sum to ' || sum(n) || '.' FROM " + t.name},
		[]string{fmt.Sprintf(`\n%d rows sum to %d.`, t.rows, t.rows*(t.rows+1)/2)}})
	return r.checkContains(`"state":"done"`)
}
