package connection

import (
	"context"
	_ "embed"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/apps/explorer/openapi"
	"github.com/porthole-mcp/porthole/internal/app"
)

// An Operation is one endpoint of a connection's OpenAPI document.
type Operation struct {
	Connection string
	Method     string
	Path       string
	Summary    string
	URL        string
	Detail     string
	Start      openapi.Start
}

//go:embed sample.yaml
var sampleDocument []byte

// CountOperations returns the number of operations of each of connections. It first stores the sample's document if
// that is missing, which keeps the work out of the server's start.
func (s *Store) CountOperations(ctx context.Context, connections []Connection) (counts []int, err error) {
	var names []string
	for _, c := range connections {
		names = append(names, c.Name)
	}
	err = s.host.DB.QueryRow(ctx, `
		SELECT array(
			SELECT (SELECT coalesce(max(position) + 1, 0) FROM explorer.operations WHERE connection = name)
			FROM unnest($1::text[]) WITH ORDINALITY AS given (name, n) ORDER BY n)`, names).Scan(&counts)
	if err != nil {
		return nil, err
	}
	sample := slices.IndexFunc(connections, func(c Connection) bool { return c.BaseURL == SampleOrigin })
	if sample < 0 || counts[sample] > 0 {
		return counts, nil
	}
	err = pgx.BeginFunc(ctx, s.host.DB, func(tx pgx.Tx) error {
		return s.saveDocument(ctx, tx, names[sample], sampleDocument)
	})
	if err != nil {
		return nil, err
	}
	return s.CountOperations(ctx, connections)
}

// saveDocument replaces a connection's operations with those of an OpenAPI document. It returns a user error if the
// document is invalid or over [openapi.MaxSize].
func (*Store) saveDocument(ctx context.Context, tx pgx.Tx, connectionName string, document []byte) error {
	operations, err := openapi.Parse(document)
	if err != nil {
		return app.Errorf("The OpenAPI document cannot be used, as %v.", err)
	}
	var origin, base string // the row lock serializes saves
	err = tx.QueryRow(ctx, `SELECT origin, path FROM explorer.connections WHERE name = $1 FOR NO KEY UPDATE`,
		connectionName).Scan(&origin, &base)
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `DELETE FROM explorer.operations WHERE connection = $1`, connectionName)
	if err != nil {
		return err
	}
	_, host, _ := strings.Cut(origin, "://")
	paths := openapi.ResolvePaths(operations, host, base)
	_, err = tx.CopyFrom(ctx, pgx.Identifier{"explorer", "operations"},
		[]string{"connection", "position", "method", "path", "url", "id", "summary", "title", "keywords", "detail",
			"start"},
		pgx.CopyFromSlice(len(operations), func(i int) ([]any, error) {
			o := operations[i]
			title := strings.ToLower(strings.Join([]string{o.Method, o.Path, o.ID, o.Summary}, " "))
			return []any{connectionName, i, o.Method, o.Path, origin + paths[i], o.ID, o.Summary, title,
				strings.ToLower(o.Keywords), o.Detail, o.Start}, nil
		}))
	return err
}

// FindOperations returns up to limit operations with the given id, path or URL, and their total count. A path or
// URL may follow a method.
func (s *Store) FindOperations(
	ctx context.Context, connectionNames []string, name string, limit int,
) ([]Operation, int, error) {
	return s.selectOperations(ctx, `explorer.operations
		WHERE connection = ANY($1) AND $2 IN (nullif(id, ''), path, url,
			method || ' ' || path, lower(method) || ' ' || path, method || ' ' || url)
		ORDER BY connection, position LIMIT $3`, connectionNames, strings.TrimSpace(name), limit)
}

// SearchOperations returns up to limit of the operations that match the most words of search, and their total
// count. Matches in titles rank first, then short paths.
func (s *Store) SearchOperations(
	ctx context.Context, connectionNames []string, search string, limit int,
) ([]Operation, int, error) {
	words := strings.Fields(strings.ToLower(search))
	if len(words) > 1 {
		words = slices.DeleteFunc(words, func(word string) bool {
			return slices.Contains([]string{"a", "an", "the", "of", "to"}, word)
		})
	}
	for i, word := range words {
		if len(word) > 3 {
			words[i] = strings.TrimSuffix(word, "s")
		}
	}
	return s.selectOperations(ctx, `(
			SELECT *, max(hits) OVER () AS best FROM explorer.operations, LATERAL (
				SELECT count(*) FILTER (WHERE strpos(title, word) > 0 OR strpos(keywords, word) > 0) AS hits,
					count(*) FILTER (WHERE strpos(title, word) > 0) AS in_title, count(*) AS words
				FROM unnest($2::text[]) AS word) AS score
			WHERE connection = ANY($1) AND (hits > 0 OR words = 0)) AS scored
		WHERE hits = best
		ORDER BY in_title DESC, least(words, 1) * length(path), connection, position LIMIT $3`,
		connectionNames, words, limit)
}

// selectOperations returns the rows of the FROM clause source, and their count before its LIMIT.
func (s *Store) selectOperations(
	ctx context.Context, source string, args ...any,
) (found []Operation, total int, err error) {
	rows, _ := s.host.DB.Query(ctx,
		`SELECT connection, method, path, summary, url, detail, start, count(*) OVER () FROM `+source, args...)
	found, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (o Operation, err error) {
		err = row.Scan(&o.Connection, &o.Method, &o.Path, &o.Summary, &o.URL, &o.Detail, &o.Start, &total)
		return o, err
	})
	return found, total, err
}
