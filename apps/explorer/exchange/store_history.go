package exchange

import (
	"context"
	"math"
	"net/url"
	"regexp"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/internal/app"
)

// PageSize is the number of exchanges in a page of the history.
const PageSize = 30

// A Filter selects a page of the history.
type Filter struct {
	Search string `json:"search,omitzero" max:"200" doc:"Words of the method, URL or status."`
	Pinned bool   `json:"pinned,omitzero"`
	Before string `json:"before,omitzero" max:"200" doc:"List the history before this id."`
}

// summaryColumns omits the query of a row that is not yet masked.
const summaryColumns = `id, at, ` + currentStateSQL + `, method,
	left(CASE WHEN is_masked THEN url ELSE split_part(url, '?', 1) END, 300),
	coalesce((response->'status')::int, 0), press IS NOT NULL, edited, pinned`

// Each query takes the owner, the seq to list before, the search and a limit.
// A common word fills a page from the latest exchanges, and a rare one has few
// rows in the index of words, so neither reads the whole history.
const (
	searchClause = ` words LIKE ALL (ARRAY(SELECT '% ' || word || '%'
		FROM unnest(string_to_array(explorer.words($3), ' ')) word WHERE word <> ''))
		ORDER BY seq DESC LIMIT $4`
	listPinned = `SELECT ` + summaryColumns + `
		FROM explorer.exchanges WHERE owner = $1 AND seq < $2 AND pinned AND` + searchClause
	listLatest = `SELECT ` + summaryColumns + ` FROM (
		SELECT * FROM explorer.exchanges WHERE owner = $1 AND seq < $2 ORDER BY seq DESC LIMIT 1000) latest
		WHERE` + searchClause
	// OFFSET 0 keeps the planner from scanning by seq instead.
	listIndexed = `SELECT ` + summaryColumns + ` FROM (
		SELECT * FROM explorer.exchanges
		WHERE explorer.word_starts(owner, words) COLLATE "C" @> explorer.word_starts($1, explorer.words($3))
		OFFSET 0) found WHERE owner = $1 AND seq < $2 AND` + searchClause
)

var (
	nonASCII     = regexp.MustCompile(`[^[:ascii:]]+`)
	alphanumeric = regexp.MustCompile(`[[:alnum:]]`)
)

// List returns a page of caller's history, newest first. It returns a NotFound error if in.Before is unknown.
func (s *Store) List(ctx context.Context, caller app.Caller, in Filter) (_ []Summary, hasMore bool, _ error) {
	before := int64(math.MaxInt64)
	if in.Before != "" {
		err := s.host.DB.QueryRow(ctx, `SELECT seq FROM explorer.exchanges WHERE id = $1 AND owner = $2`, in.Before,
			caller.ID).Scan(&before)
		if err != nil {
			return nil, false, app.OrNotFound(err, "exchange", in.Before)
		}
	}
	search := nonASCII.ReplaceAllStringFunc(httpmsg.ReplaceControls(in.Search), url.PathEscape) // as URLs are stored
	queries := []string{listLatest}
	if in.Pinned {
		queries = []string{listPinned}
	} else if alphanumeric.MatchString(search) {
		queries = append(queries, listIndexed)
	}
	var list []Summary
	for _, query := range queries {
		rows, _ := s.host.DB.Query(ctx, query, caller.ID, before, search, PageSize+1)
		var err error
		list, err = pgx.CollectRows(rows, pgx.RowToStructByPos[Summary])
		if err != nil {
			return nil, false, err
		}
		if len(list) > PageSize {
			return list[:PageSize], true, nil
		}
	}
	return list, false, nil
}

// ListResends returns the 5 latest descendants of caller's exchange with that id, newest first.
func (s *Store) ListResends(ctx context.Context, caller app.Caller, id string) ([]Summary, error) {
	rows, _ := s.host.DB.Query(ctx, `
		WITH RECURSIVE family AS (
			SELECT id FROM explorer.exchanges WHERE parent = $2
			UNION ALL SELECT child.id FROM explorer.exchanges child JOIN family ON child.parent = family.id)
		SELECT `+summaryColumns+` FROM explorer.exchanges JOIN family USING (id)
		WHERE owner = $1 ORDER BY seq DESC LIMIT 5`, caller.ID, id)
	return pgx.AppendRows([]Summary(nil), rows, pgx.RowToStructByPos[Summary])
}
