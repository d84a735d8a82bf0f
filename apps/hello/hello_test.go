package hello

import (
	"testing"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

func TestGreets(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	s.Call("hello", nil).Says("Hello, world!")
	s.Call("hello", helloInput{Name: "Ada"}).Says("Hello, Ada!", s.URL+"/card/hello/Ada")
	if apptest.As[clock](s.Call("get_time", nil)).Time.IsZero() {
		t.Error("get_time returned no time")
	}
}

func TestEachPressCountsOnce(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	card := s.Call("load_hello", apptest.Args{"id": "Ada"})

	press := card.Press(nil)
	s.Call("wave", press).Says("Waves so far: 1.")
	s.Call("wave", press).Says("Waves so far: 1.")
	s.Call("wave", card.Press(nil)).Says("Waves so far: 2.")

	s.Call("hello", helloInput{Name: "Ada"}).Says("Waves so far: 2.")
	s.Person("sam@example.com", app.Member).Call("hello", helloInput{Name: "Ada"}).Says("Waves so far: 0.")
}
