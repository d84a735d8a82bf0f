package explorer

import (
	"testing"

	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

func TestRetention(t *testing.T) {
	t.Parallel()
	s := apptest.StartWith(t, map[string]string{"PORTHOLE_RETENTION": "30d"}, App)
	example := App.Examples[0]
	old, recent := s.Call(example.Tool, example.Arguments).ID(), s.Call(example.Tool, example.Arguments).ID()
	pinned := s.Call(example.Tool, example.Arguments)
	s.Call("pin_exchange", newPressArgs(s, pinned, args{"pinned": true}))
	_, err := s.DB.Exec(t.Context(), `UPDATE explorer.exchanges SET at = now() - interval '31 days' WHERE id <> $1`,
		recent)
	if err != nil {
		t.Fatal(err)
	}
	s.Replica() // which prunes as it starts
	apptest.WaitUntil(t, "the old exchange is gone", func() bool {
		return s.Try("load_explorer", apptest.Args{"id": old}).IsError
	})
	s.Call("load_explorer", apptest.Args{"id": recent})
	s.Call("load_explorer", apptest.Args{"id": pinned.ID()})
}
