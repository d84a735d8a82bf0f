package admin

import (
	"context"
	"encoding/csv"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/porthole-mcp/porthole/internal/audit"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/textutil"
	"github.com/porthole-mcp/porthole/internal/usererr"
	"github.com/porthole-mcp/porthole/internal/web"
)

const (
	searchTimeBudget = 500 * time.Millisecond // after it, a page shows partial results and a link to continue
	pageSize         = 50
	exportBatchSize  = 1000
)

var auditPage = web.MustParse(templates, "audit.html")

// parseFilter returns the filter in query, and its non-empty fields for the form and links. It
// returns a user error for an invalid field.
func parseFilter(query url.Values) (f audit.Filter, form url.Values, err error) {
	form = url.Values{}
	for _, name := range []string{"person", "action", "client", "text", "from", "to"} {
		value := strings.TrimSpace(query.Get(name))
		if len(value) > 1000 || !utf8.ValidString(value) || strings.ContainsRune(value, 0) {
			return f, form, usererr.Errorf("The filter %q must be plain text of at most 1,000 bytes.", name)
		}
		if value != "" {
			form.Set(name, value)
		}
	}
	f = audit.Filter{Action: form.Get("action"), Client: form.Get("client"), Text: form.Get("text")}
	if form.Has("person") {
		id, err := strconv.ParseInt(form.Get("person"), 10, 64)
		if err != nil {
			return f, form, usererr.Errorf("Choose the person from the list.")
		}
		f.Person = &id
	}
	for name, day := range map[string]*time.Time{"from": &f.From, "to": &f.Until} {
		if !form.Has(name) {
			continue
		}
		*day, err = time.Parse(time.DateOnly, form.Get(name))
		if err != nil {
			return f, form, usererr.Errorf(
				"%.40q is not a date. Write it as year-month-day, such as 2027-01-31.", form.Get(name))
		}
	}
	if form.Has("to") {
		if f.Until.Before(f.From) {
			return f, form, usererr.Errorf("The From date is after the To date.")
		}
		f.Until = f.Until.AddDate(0, 0, 1)
	}
	return f, form, nil
}

type auditView struct {
	Form    url.Values
	Actors  []audit.Actor
	Records []audit.Record
	Before  audit.Cursor // where this page starts
	Next    audit.Cursor
}

// Link returns the URL of the page that starts at before, with the same filter.
func (v auditView) Link(before audit.Cursor) string {
	query := maps.Clone(v.Form)
	if !before.IsZero() {
		query.Set("before", before.String())
	}
	return "/admin/audit?" + query.Encode()
}

// Newest returns the URL of the first page, with the same filter.
func (v auditView) Newest() string { return v.Link(audit.Cursor{}) }

// IsPartial reports whether the search stopped before it filled the page or reached the end.
func (v auditView) IsPartial() bool { return len(v.Records) < pageSize && !v.Next.IsZero() }

func (s pages) showAudit(w http.ResponseWriter, r *http.Request, _ identity.Caller) (err error) {
	var v auditView
	v.Actors, err = audit.ListActors(r.Context(), s.DB.Pool)
	if err != nil {
		return err
	}
	err = s.searchAudit(r.Context(), r.URL.Query(), &v)
	return notices.Render(w, r, auditPage, "Audit log", v, err)
}

// searchAudit fills v with the page of entries that query selects, within searchTimeBudget.
func (s pages) searchAudit(ctx context.Context, query url.Values, v *auditView) (err error) {
	var f audit.Filter
	f, v.Form, err = parseFilter(query)
	if err != nil {
		return err
	}
	if query.Has("before") {
		v.Before, err = audit.ParseCursor(query.Get("before"))
		if err != nil {
			return usererr.Errorf(
				"The link to this page of the log is damaged. Press Filter to start from the newest entry.")
		}
	}
	v.Next = v.Before
	start := time.Now()
	for {
		records, next, err := audit.Search(ctx, s.DB.Pool, f, v.Next, pageSize-len(v.Records))
		v.Records = append(v.Records, records...)
		v.Next = next
		if err != nil || !v.IsPartial() || time.Since(start) > searchTimeBudget {
			return err
		}
	}
}

// exportAudit streams the matching entries as CSV. It reads in batches, so that a slow download
// holds neither much memory nor a Postgres connection.
func (s pages) exportAudit(w http.ResponseWriter, r *http.Request, c identity.Caller) error {
	ctx := r.Context()
	f, form, err := parseFilter(r.URL.Query())
	if err != nil {
		return err
	}
	if err := audit.Write(ctx, s.DB, audit.NewEntry(c, "audit.export", "", form.Encode())); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="porthole-audit.csv"`)
	w.Header().Set("Cache-Control", "no-store")
	if err := s.writeCSV(ctx, w, f); err != nil {
		s.Log.Warn("an export of the audit log stopped early", "error", err)
		panic(http.ErrAbortHandler) // fail the download, so that a partial export does not look complete
	}
	return nil
}

func (s pages) writeCSV(ctx context.Context, w io.Writer, f audit.Filter) error {
	// Without the byte-order mark, Excel does not read the file as UTF-8.
	if _, err := io.WriteString(w, "\uFEFFtime,person,client,action,object,detail\n"); err != nil {
		return err
	}
	out := csv.NewWriter(w)
	var before audit.Cursor
	for {
		records, next, err := audit.Search(ctx, s.DB.Pool, f, before, exportBatchSize)
		if err != nil {
			return err
		}
		lines := make([][]string, len(records))
		for i, e := range records {
			timestamp := e.At.UTC().Format("2006-01-02T15:04:05.000000Z")
			for _, value := range []string{timestamp, e.ActorName, e.Client, e.Action, e.Object, e.Detail} {
				lines[i] = append(lines[i], textutil.EscapeFormula(value))
			}
		}
		if err := out.WriteAll(lines); err != nil || next.IsZero() {
			return err
		}
		before = next
	}
}
