package chart

import (
	"context"
	"math"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/klauspost/compress/snappy"

	"github.com/porthole-mcp/porthole/apps/chart/imports"
	"github.com/porthole-mcp/porthole/data"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/limit"
	"github.com/porthole-mcp/porthole/internal/postgres"
	"github.com/porthole-mcp/porthole/internal/table"
)

// A store holds all of the app's SQL on the schema chart, other than that of imports.
type store struct{ db *postgres.DB }

// insertChart stores a new chart and returns its id. If a chart was already created with pressKey,
// it returns that chart's id instead.
func (s *store) insertChart(
	ctx context.Context, userID int64, created chart, rows *table.Snapshot, pressKey *string,
) (id string, err error) {
	state, err := created.encodeState()
	if err != nil {
		return "", err
	}
	var compressed []byte
	if !created.Large {
		compressed = snappy.Encode(nil, rows.Data)
	}
	err = s.db.QueryRow(ctx, `
		INSERT INTO chart.charts (id, owner, title, definition, state, rows, previous, press, lineage)
		VALUES ($1, $2, $3, $4, $5, $6, nullif($7, ''), $8,
			coalesce((SELECT lineage FROM chart.charts WHERE id = $7), $1))
		ON CONFLICT (owner, previous, press) DO UPDATE SET press = excluded.press RETURNING id`,
		created.ID, userID, created.Title, created.definition, state, compressed, created.Previous, pressKey).Scan(&id)
	return id, err
}

// getChart returns a chart, with the user's adjustment and selection if withView is true. It returns
// a NotFound error unless the user owns the chart or it is shared.
func (s *store) getChart(ctx context.Context, userID int64, id string, withView bool) (chart, error) {
	found := chart{ID: id}
	var state []byte
	err := s.db.QueryRow(ctx, `
		SELECT c.definition, coalesce(v.state, c.state), v.state IS NOT NULL, coalesce(v.adjustment, '{}'),
			v.selection, v.selected_values, c.shared, c.owner <> $2,
			coalesce((SELECT id FROM chart.charts WHERE id = c.previous AND (owner = $2 OR shared)), ''),
			(SELECT json_build_object('id', n.id, 'ran_at', n.state #> '{metadata,ran_at}',
					'edited', n.definition->>'sql' <> c.definition->>'sql')
				FROM (SELECT id, definition, state FROM chart.charts n
					WHERE n.lineage = c.lineage AND n.created_at > c.created_at
						AND (n.owner = $2 OR n.shared AND n.owner = c.owner)
					ORDER BY n.created_at DESC LIMIT 1) n) -- so that only the newest chart's state is parsed
		FROM chart.charts c LEFT JOIN chart.views v ON v.chart = c.id AND v.person = $2 AND $3
		WHERE c.id = $1 AND (c.owner = $2 OR c.shared)`, id, userID, withView).
		Scan(&found.definition, &state, &found.hasViewState, &found.adjustment,
			&found.Selection, &found.selectedValues, &found.Shared, &found.IsVisitor, &found.Previous, &found.Newer)
	if err != nil {
		return chart{}, app.OrNotFound(err, "chart", id)
	}
	err = found.decodeState(state)
	return found, err
}

// saveView stores the user's adjustment, state and selection of a chart. Other users do not see them.
func (s *store) saveView(ctx context.Context, userID int64, view chart) (err error) {
	var state []byte
	if view.hasViewState {
		state, err = view.encodeState()
		if err != nil {
			return err
		}
	}
	_, err = s.db.Exec(ctx, `
		INSERT INTO chart.views (chart, person, adjustment, state, selection, selected_values)
		VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (chart, person) DO UPDATE SET adjustment = excluded.adjustment, state = excluded.state,
			selection = excluded.selection, selected_values = excluded.selected_values`,
		view.ID, userID, view.adjustment, state, view.Selection, view.selectedValues)
	return err
}

// saveSelection stores only the user's selection of a chart.
func (s *store) saveSelection(ctx context.Context, userID int64, view chart) error {
	_, err := s.db.Exec(ctx, `
		INSERT INTO chart.views (chart, person, selection, selected_values) VALUES ($1, $2, $3, $4)
		ON CONFLICT (chart, person)
		DO UPDATE SET selection = excluded.selection, selected_values = excluded.selected_values`,
		view.ID, userID, view.Selection, view.selectedValues)
	return err
}

// setShared shares or unshares a chart that ownerID owns. If that changes it, it calls audit in the same transaction.
func (s *store) setShared(ctx context.Context, ownerID int64, id string, shared bool, audit func(pgx.Tx) error) error {
	return pgx.BeginFunc(ctx, s.db, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, `
			UPDATE chart.charts SET shared = $3 WHERE id = $1 AND owner = $2 AND shared <> $3`, id, ownerID, shared)
		if err != nil || tag.RowsAffected() == 0 {
			return err
		}
		return audit(tx)
	})
}

// A listEntry is a chart in a list.
type listEntry struct {
	ID        string
	Title     string
	CreatedAt time.Time
	IsVisitor bool // another user owns it
}

// listCharts returns the newest maxCount charts that the user may read and whose titles contain all of words.
func (s *store) listCharts(ctx context.Context, userID int64, words []string, maxCount int) ([]listEntry, error) {
	rows, _ := s.db.Query(ctx, `
		SELECT id, title, created_at, owner <> $1 FROM chart.charts
		WHERE (owner = $1 OR shared)
			AND NOT EXISTS (SELECT FROM unnest($3::text[]) word WHERE strpos(lower(title), lower(word)) = 0)
		ORDER BY created_at DESC LIMIT $2`, userID, maxCount, words)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[listEntry])
}

// readSnapshot returns the rows of a chart that getChart returned and that is not large.
// It acquires permit before it reads more than 128 KiB of compressed rows.
func (s *store) readSnapshot(ctx context.Context, of chart, permit *limit.LazyPermit) (*table.Snapshot, error) {
	const maxBytesWithoutPermit = 128 << 10
	const rowsSQL = `SELECT CASE WHEN octet_length(rows) <= $2 THEN rows END FROM chart.charts WHERE id = $1`
	var compressed []byte
	err := s.db.QueryRow(ctx, rowsSQL, of.ID, maxBytesWithoutPermit).Scan(&compressed)
	if err != nil {
		return nil, err
	}
	if compressed == nil {
		err = permit.Acquire(ctx)
		if err != nil {
			return nil, err
		}
		err = s.db.QueryRow(ctx, rowsSQL, of.ID, math.MaxInt32).Scan(&compressed)
		if err != nil {
			return nil, err
		}
	}
	encoded, err := snappy.Decode(nil, compressed)
	return &table.Snapshot{Columns: of.RenderData.Columns, Data: encoded, RowCount: of.RowCount}, err
}

var sampleTables = []string{"seattle_weather", "penguins", "gapminder"}

// loadSamples fills each sample table once. A replica that starts concurrently
// blocks on the INSERT, which then returns no names.
func (s *store) loadSamples(ctx context.Context) error {
	return pgx.BeginFunc(ctx, s.db, func(tx pgx.Tx) error {
		rows, _ := tx.Query(ctx, `
			INSERT INTO chart.samples SELECT unnest($1::text[]) ON CONFLICT DO NOTHING RETURNING name`, sampleTables)
		names, err := pgx.CollectRows(rows, pgx.RowTo[string])
		if err != nil {
			return err
		}
		for _, name := range names {
			err = copySample(ctx, tx, name)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// copySample copies an embedded CSV file into the table of the same name.
func copySample(ctx context.Context, tx pgx.Tx, name string) error {
	file, err := data.Files.Open(name + ".csv")
	if err != nil {
		return err
	}
	defer file.Close()
	tableName := pgx.Identifier{imports.Schema, name}.Sanitize()
	_, err = tx.Conn().PgConn().CopyFrom(ctx, file, "COPY "+tableName+" FROM STDIN (FORMAT csv, HEADER match)")
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, "ANALYZE "+tableName)
	return err
}
