package chart_test

import (
	"sync"
	"testing"

	"github.com/porthole-mcp/porthole/apps/chart"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

func TestOnlyLargeResultsNeedAHeavySlot(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, chart.App)
	large := apptest.Args{"sql": "SELECT n, md5(n::text) || repeat('.', 200) FROM generate_series(1, 6000) n",
		"type": "table"}
	stored := apptest.Args{"id": s.Call("visualize_data", large).ID()}
	var parallel sync.WaitGroup
	for range 10 { // as a model sends them
		parallel.Go(func() { s.Try("visualize_data", large).Says("6,000 rows") })
	}
	parallel.Wait()

	release := s.ExhaustHeavy()
	s.Refuses("visualize_data", large, "busy with your other large results")
	s.Refuses("fetch_rows", stored, "busy with your other large results")
	small := s.Call("visualize_data", apptest.Args{"sql": "TABLE penguins", "type": "table"})
	s.Call("fetch_rows", apptest.Args{"id": small.ID()})
	release()
	s.Call("fetch_rows", stored)
}
