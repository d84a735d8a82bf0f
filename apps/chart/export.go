package chart

import (
	"cmp"
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/porthole-mcp/porthole/apps/chart/plot"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/table"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

// byteOrderMark starts a downloaded file, which Excel otherwise decodes in the system's legacy encoding.
const byteOrderMark = "\uFEFF"

type exportInput struct {
	ID string `json:"id" max:"200"`
}

// An export is a whole result as CSV, or only its download URL if it is too large for a tool's result.
type export struct {
	Filename    string `json:"filename"`
	CSV         string `json:"csv,omitzero"`
	DownloadURL string `json:"download_url"`
	RowCount    int    `json:"rows"`
	Live        bool   `json:"live,omitzero"`
}

func (e export) Text() string { return "The whole result is at " + e.DownloadURL }

// exportChart implements export_chart. It omits the CSV if the chart is large or the CSV does not fit in a result.
func (s *service) exportChart(ctx context.Context, c app.Caller, in exportInput) (export, error) {
	found, err := s.getChart(ctx, c, in.ID, false)
	if err != nil {
		return export{}, err
	}
	result := export{
		Filename:    found.getFilename(),
		DownloadURL: s.URL + "/chart/" + found.ID + "/export.csv",
		RowCount:    found.RowCount,
		Live:        found.Large,
	}
	columns := found.RenderData.Columns
	if found.Large || found.RowCount*len(columns) > app.MaxResult { // each value takes at least one character
		return result, nil
	}
	var csv limitedBuffer
	err = s.streamRows(ctx, c, found, func(rows table.Rows) error { return writeCSV(&csv, columns, rows) })
	if errors.Is(err, io.ErrShortWrite) || plot.MeasureJSON(string(csv)) > app.MaxResult-2000 {
		return result, nil
	}
	if err != nil {
		return export{}, err
	}
	result.CSV = string(csv)
	return result, s.AuditRead(ctx, c, "export", found.ID, found.Title)
}

// A limitedBuffer returns [io.ErrShortWrite] once it has more bytes than a result could hold.
type limitedBuffer []byte

func (b *limitedBuffer) Write(p []byte) (int, error) {
	if len(*b)+len(p) > utf8.UTFMax*app.MaxResult {
		return 0, io.ErrShortWrite
	}
	*b = append(*b, p...)
	return len(p), nil
}

// downloadCSV serves a chart's whole result as an attachment.
func (s *service) downloadCSV(w http.ResponseWriter, r *http.Request, c app.Caller) error {
	ctx := r.Context()
	found, err := s.getChart(ctx, c, r.PathValue("id"), false)
	if err != nil {
		return err
	}
	err = s.AuditRead(ctx, c, "export", found.ID, found.Title)
	if err != nil {
		return err
	}
	hasStarted := false
	err = s.streamRows(ctx, c, found, func(rows table.Rows) error {
		hasStarted = true
		disposition := mime.FormatMediaType("attachment", map[string]string{"filename": found.getFilename()})
		w.Header().Set("Content-Type", "text/csv; charset=utf-8")
		w.Header().Set("Content-Disposition", disposition)
		w.Header().Set("Cache-Control", "no-store")
		_, err := io.WriteString(w, byteOrderMark)
		if err != nil {
			return err
		}
		return writeCSV(w, found.RenderData.Columns, rows)
	})
	if err != nil && hasStarted {
		s.Log.Warn("an export was interrupted", "chart", found.ID, "error", err)
		panic(http.ErrAbortHandler) // so that the browser does not save a truncated file as complete
	}
	return err
}

// getFilename returns the name of c's CSV file, which is derived from its title.
func (c chart) getFilename() string {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	words := strings.FieldsFunc(strings.ToLower(textutil.Truncate(c.Title, 60)), isSeparator)
	name := cmp.Or(strings.Join(words, "-"), "chart")
	if c.Large {
		name += "-live"
	}
	return name + ".csv"
}
