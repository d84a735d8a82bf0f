//go:build limits

package limits

import (
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/porthole-mcp/porthole/internal/postgres/pgtest"
)

// TestLimits starts a server for each trial, so that a memory peak has one cause.
func TestLimits(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "porthole")
	if out, err := exec.Command("go", "build", "-o", binary, "../../cmd/porthole").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	documented := readDocumentedLimits(t)
	for _, id := range slices.Sorted(maps.Keys(trials)) {
		t.Run(id, func(t *testing.T) {
			t.Parallel()
			figures := parseFigures(documented[id])
			r := &trial{T: t, binary: binary, database: pgtest.URL(t), figures: figures, limit: append(figures, 0)[0]}
			r.startAndConnect()
			earlier := r.Call("load_hello", args{"id": r.Call("hello", nil).ID()})
			r.Call("wave", earlier.Press(nil))

			trials[id](r)

			if waves := getField(r.Call("load_hello", args{"id": earlier.ID()}), "waves"); fmt.Sprint(waves) != "1" {
				t.Errorf("after the trial, an earlier card has %v waves, expected 1", waves)
			}
		})
	}
}
