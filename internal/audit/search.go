package audit

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
)

// A Filter selects entries. Its zero value selects all. Its strings match case-insensitive
// substrings.
type Filter struct {
	Person      *int64
	Action      string
	Client      string
	Text        string    // in the object or the detail
	From, Until time.Time // Until is excluded
}

// A Cursor is an entry's position in the log. The zero value means the start or the end.
type Cursor struct {
	At time.Time
	ID int64
}

// String encodes c for [ParseCursor].
func (c Cursor) String() string { return fmt.Sprintf("%d-%d", c.At.UnixMicro(), c.ID) }

// IsZero reports whether c is the zero cursor.
func (c Cursor) IsZero() bool { return c.ID == 0 }

// ParseCursor decodes the result of [Cursor.String].
func ParseCursor(text string) (c Cursor, err error) {
	var micros int64
	_, err = fmt.Sscanf(text, "%17d-%d", &micros, &c.ID)
	c.At = time.UnixMicro(micros)
	return c, err
}

// A Record is a stored entry, with its actor's name.
type Record struct {
	Cursor
	ActorName, Client, Action, Object, Detail string
}

// An Actor is a person, the operator or the server.
type Actor struct {
	ID   int64
	Name string
}

var actorsSQL = fmt.Sprintf(`
	(SELECT id, email FROM core.people UNION ALL VALUES (%d, 'the operator'), (%d, 'Porthole')) actors`,
	Operator, Nobody)

// ListActors returns every possible actor, including removed people.
func ListActors(ctx context.Context, db *pgxpool.Pool) ([]Actor, error) {
	rows, _ := db.Query(ctx, `SELECT id, email FROM `+actorsSQL+` ORDER BY id <= 0, email`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Actor])
}

// scanWindow is the maximum number of entries that one search scans. The log is indexed only by
// time, since each further index would slow every tool call, so a search for a rare value would
// otherwise read the whole log.
const scanWindow = 50_000

// searchSQL also returns the window's last entry if it does not match, as the next cursor.
var searchSQL = fmt.Sprintf(`
	SELECT at, id, coalesce((SELECT email FROM %[1]s WHERE actors.id = person), ''),
		client, action, object, detail, matches, n = %[2]d
	FROM (
		SELECT *, row_number() OVER (ORDER BY at DESC, id DESC ROWS UNBOUNDED PRECEDING) AS n,
			($4::bigint IS NULL OR person = $4)
			AND ($5 = '' OR strpos(lower(action), lower($5)) > 0)
			AND ($6 = '' OR strpos(lower(client), lower($6)) > 0)
			AND ($7 = '' OR strpos(lower(object), lower($7)) > 0 OR strpos(lower(detail), lower($7)) > 0) AS matches
		FROM core.audit
		WHERE at >= $1 AND (at, id) < (coalesce($2::timestamptz, 'infinity'), $3)
		ORDER BY at DESC, id DESC LIMIT %[2]d
	) scanned
	WHERE matches OR n = %[2]d
	ORDER BY at DESC, id DESC LIMIT $8`, actorsSQL, scanWindow)

// Search returns up to limit matching entries older than before, newest first, and the cursor to
// continue from. It scans at most scanWindow entries, so only a zero next means the end of the log.
func Search(
	ctx context.Context, db *pgxpool.Pool, f Filter, before Cursor, limit int,
) (records []Record, next Cursor, err error) {
	if before.IsZero() {
		before.At = f.Until
	}
	beforeTime := pgtype.Timestamptz{Time: before.At, Valid: !before.At.IsZero()}
	// A prepared statement's generic plan would ignore the date range.
	rows, _ := db.Query(ctx, searchSQL, pgx.QueryExecModeCacheDescribe,
		f.From, beforeTime, before.ID, f.Person, f.Action, f.Client, f.Text, limit)
	var r Record
	var matches, endsWindow bool
	columns := []any{&r.At, &r.ID, &r.ActorName, &r.Client, &r.Action, &r.Object, &r.Detail, &matches, &endsWindow}
	_, err = pgx.ForEachRow(rows, columns, func() error {
		if matches {
			records = append(records, r)
		}
		if endsWindow || len(records) == limit {
			next = r.Cursor
		}
		return nil
	})
	return records, next, err
}
