package datasource

import (
	"strings"
	"testing"
)

func TestTeamModeHidesSQLFromOtherSessions(t *testing.T) {
	// A session sees as much of its own query as of any other of the same login.
	const activitySQL = `SELECT a.query || pg_stat_get_backend_activity(id)
		FROM pg_stat_activity a, pg_stat_get_backend_idset() id
		WHERE a.pid = pg_backend_pid() AND pg_stat_get_backend_pid(id) = a.pid`
	for _, team := range []bool{false, true} {
		var seen string
		err := openTestSource(t, team).Read(t.Context(), Query{SQL: activitySQL}, func(rows *Rows) {
			for rows.Next() {
				seen = string(rows.Values()[0])
			}
		})
		if err != nil || strings.Contains(seen, "SELECT") == team ||
			strings.Contains(seen, "hidden by Porthole") != team {
			t.Errorf("in a team: %v; saw %q, %v", team, seen, err)
		}
	}
}

func TestErrorPositionExcludesPadding(t *testing.T) {
	err := openTestSource(t, true).Read(t.Context(), Query{SQL: "SELECT 'größe',\n  nope"}, func(*Rows) {})
	if err == nil || !strings.Contains(err.Error(), "At line 2, column 3: nope") {
		t.Errorf("got %v", err)
	}
}
