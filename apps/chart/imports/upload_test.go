package imports_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/apps/chart"
	"github.com/porthole-mcp/porthole/apps/chart/imports"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

func TestUploadAcrossReplicas(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, chart.App)
	replica := s.Replica()
	var rows strings.Builder
	rows.WriteString("n,words\n")
	for n := range 1200 {
		fmt.Fprintf(&rows, "%d,%s\n", n, strings.Repeat("é", 500))
	}
	file := rows.String()

	c := openCard(s.Client, nil)
	s.Refuses("start_upload", c.Press(args{"file_name": "big.csv", "size": 100<<20 + 1}), "101 MiB", "100 MiB")
	s.Refuses("start_upload", c.Press(args{"file_name": "none.csv", "size": 0}), "empty")
	c.press("start_upload", args{"file_name": "abandoned.csv", "size": len(file)})
	late := c.chunk(0, strings.Repeat("x", chunkSize))
	s.Call("upload_chunk", late)

	start := c.Press(args{"file_name": "Sales Q1 (final).csv", "size": len(file)})
	c.Reply = s.Call("start_upload", start)
	s.Refuses("upload_chunk", late, "gave way to another file")
	s.Refuses("upload_chunk", c.chunk(3, "x"), "from 0 to 2")
	s.Refuses("upload_chunk", c.chunk(1, file[:chunkSize+1]), "must have 524,288")
	replica.Call("upload_chunk", c.chunk(2, file[2*chunkSize:]))
	replica.Call("start_upload", start) // a duplicate delivery keeps that chunk
	s.Refuses("preview_import", c.Press(nil), "have arrived")
	second := callAsync(replica.Client, "upload_chunk", c.chunk(1, file[chunkSize:2*chunkSize]))
	s.Call("upload_chunk", c.chunk(0, file[:chunkSize]))
	s.Call("upload_chunk", c.chunk(0, file[:chunkSize]))
	second().Says("Stored")

	stale := c.press("preview_import", nil).Press(nil)
	change := c.Press(args{"answers": args{"columns": []args{{"column": "n", "type": "text"}}}})
	c.Reply = replica.Call("preview_import", change)
	assertEqual(t, "the revision after a second delivery",
		apptest.As[app.Card](s.Call("preview_import", change)).Revision, c.getImport().Revision)
	s.Refuses("finish_import", stale, "has changed")

	release := blockSwaps(t, s)
	finish := c.Press(nil)
	here, there := callAsync(s.Client, "finish_import", finish), callAsync(replica.Client, "finish_import", finish)
	waitUntilBlocked(t, s, 2)
	release()
	here().Says("table sales_q1_final", "1,200 rows", "n text")
	there().Says("table sales_q1_final")
	assertEqual(t, "audit entries", countRows(t, s, `core.audit WHERE object = 'sales_q1_final'`), 1)
	assertEqual(t, "chunks", countRows(t, s, "chart.chunks"), 0)
	runQuery(s.Client, "SELECT sum(n::int), sum(length(words)) FROM sales_q1_final").Says("719400,600000")
}

func TestChunkInParts(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, chart.App)
	replica := s.Replica()
	const size = 32 << 10
	c := openCard(s.Client, nil).press("start_upload", args{"file_name": "words.csv", "size": 5 * size})
	// Each letter stands for a line of that size.
	part := func(line int, letters string) args {
		var data strings.Builder
		for _, letter := range letters {
			data.WriteString(strings.Repeat(string(letter), size-1) + "\n")
		}
		in := c.chunk(0, data.String())
		in["offset"] = line * size
		return in
	}

	s.Refuses("upload_chunk", part(1, "b"), "0 bytes so far")
	s.Refuses("upload_chunk", c.chunk(0, "a"), "has 1 byte", "at least 32,768")
	s.Call("upload_chunk", part(0, "a"))
	replica.Call("upload_chunk", part(1, "b"))
	s.Refuses("upload_chunk", part(3, "d"), "65,536 bytes so far")
	s.Refuses("upload_chunk", part(-1, "d"), "65,536 bytes so far")
	s.Refuses("upload_chunk", part(2, "cdef"), "would have 196,608 bytes", "must have 163,840")
	s.Refuses("preview_import", c.Press(nil), "Only 65,536 of the file's 163,840 bytes")

	// Parts that repeat or overlap add only what is new.
	s.Call("upload_chunk", part(1, "X"))
	there := callAsync(replica.Client, "upload_chunk", part(1, "Xcd"))
	s.Call("upload_chunk", part(2, "cde"))
	there().Says("Stored")
	c.press("preview_import", args{"answers": args{"header_row": 0}})
	s.Call("upload_chunk", part(0, "XXXXX"))
	c.press("finish_import", nil)
	runQuery(s.Client, "SELECT string_agg(left(column_1, 1), '') FROM words").Says("abcde")
}

func TestNamesAfterFiles(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, chart.App)
	c := openCard(s.Client, nil)
	for file, expected := range map[string]string{
		"gro\u0308ße": "größe", "2026.csv": "data_2026", "order": "data_order", "pg_class.tsv": "data_pg_class",
		"data.csv": "data",
		"(!).csv":  "imported", "売上 3月.xlsx": "売上_3月", strings.Repeat("ö", 40) + ".csv": strings.Repeat("ö", 31),
	} {
		assertEqual(t, file, c.press("start_upload", args{"file_name": file, "size": 1}).getImport().Name, expected)
	}
	assertEqual(t, "the model's name", openCard(s.Client, args{"name": "mine"}).upload("other.csv",
		"n\n1\n").getImport().Name, "mine")

	c.upload(`it's \ here.csv`, "\"a\"\"; --\",b\n1,2\n").press("finish_import", nil)
	s.Call("describe_data", args{"table": "it_s_here"}).Says(`from it's \ here.csv`, `"a""; --"`)
}

func TestAbandonedUploadsExpire(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, chart.App)
	begun := openCard(s.Client, nil).press("start_upload", args{"file_name": "a.csv", "size": 1})
	s.Call("upload_chunk", begun.chunk(0, "a"))
	previewed := openCard(s.Client, nil).upload("b.csv", "n\n1\n")
	after := func(age string, chunks int) {
		_, err := s.DB.Exec(t.Context(), `UPDATE chart.imports SET changed_at = now() - $1::text::interval`, age)
		requireNoError(t, err)
		requireNoError(t, imports.Expire(t.Context(), s.Host("chart")))
		assertEqual(t, "chunks after "+age, countRows(t, s, "chart.chunks"), chunks)
	}
	after("1 hour", 2)
	after("3 hours", 1)
	after("25 hours", 0)
	s.Refuses("finish_import", previewed.Press(nil), "expired")
	previewed.upload("b.csv", "n\n1\n").press("finish_import", nil).Says("table b ")
}

func TestWaitingImportsLeaveThePoolToOthers(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, chart.App)
	const admitted = 11 // one running, and a full queue
	release, replies := blockSwaps(t, s), make(chan apptest.Reply, admitted+1)
	for range cap(replies) {
		go func() { replies <- s.Try("import_data", args{"text": "n\n1\n"}) }()
	}
	(<-replies).Says("busy with your other imports")
	waitUntilBlocked(t, s, 1)
	release()
	for range admitted {
		if reply := <-replies; reply.IsError {
			t.Error(reply.Text)
		}
	}
}

func TestQuota(t *testing.T) {
	t.Parallel()
	s := apptest.StartWith(t, map[string]string{"PORTHOLE_URL": apptest.OwnURL, "PORTHOLE_IMPORT_QUOTA_MIB": "3"},
		chart.App)
	// Each file counts as 1 MiB, and its table takes between 1 and 2.
	file := "n\n" + strings.Repeat("7\n", 45_000)
	a, b := openCard(s.Client, nil).upload("a.csv", file), openCard(s.Client, nil).upload("b.csv", file)
	third := openCard(s.Client, nil)
	s.Refuses("start_upload", third.Press(args{"file_name": "c.csv", "size": 1<<20 + 1}), "needs 2 MiB",
		"take 2 MiB of your quota of 3 MiB")
	openCard(s.Person("ann@example.com", app.Member), nil).press("start_upload",
		args{"file_name": "c.csv", "size": 3 << 20})

	release := blockSwaps(t, s)
	first, second := callAsync(s.Client, "finish_import", a.Press(nil)),
		callAsync(s.Replica().Client, "finish_import", b.Press(nil))
	waitUntilBlocked(t, s, 2)
	release()
	assertContains(t, first().Text+second().Text, "Imported", "quota of 3 MiB")
	assertEqual(t, "tables", countRows(t, s, "chart.tables"), 1)

	_, err := s.Run(file, "import", "-", "--name", "operators")
	requireNoError(t, err)
}

func TestPreviewSaysWhatAReplacementLoses(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, chart.App)
	s.Call("import_data", args{"name": "sales", "text": "Sales Rep,qty,total\nAnn,1,5\nBo,2,6\n"})
	c := openCard(s.Client, args{"name": "sales"})
	c.upload("july.csv", "Rep,qty,total\nAnn,1.5,5\nBo,2,6\nCy,3,TBD\n").Says(`refresh: "Sales Rep" is missing, ` +
		`total becomes text.`)
	assertEqual(t, "notes on a file that only adds a column",
		len(c.upload("july.csv", "Sales Rep,qty,total,tax\nAnn,1,5,1\n").getImport().Notes), 0)
}
