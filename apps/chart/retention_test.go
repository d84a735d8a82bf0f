package chart

import (
	"testing"

	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

func TestRetention(t *testing.T) {
	t.Parallel()
	s := apptest.StartWith(t, map[string]string{"PORTHOLE_RETENTION": "30d"}, App)
	example := App.Examples[0]
	old, recent := s.Call(example.Tool, example.Arguments).ID(), s.Call(example.Tool, example.Arguments).ID()
	if _, err := s.DB.Exec(t.Context(),
		`UPDATE chart.charts SET created_at = now() - interval '31 days' WHERE id = $1`, old); err != nil {
		t.Fatal(err)
	}
	s.Replica() // which prunes as it starts
	apptest.WaitUntil(t, "the old chart is gone",
		func() bool { return s.Try("load_chart", apptest.Args{"id": old}).IsError })
	s.Call("load_chart", apptest.Args{"id": recent})
}
