// The race detector needs more memory than the limit allows, so `make test` runs this apart.
//go:build !race

package jq

import (
	"errors"
	"syscall"
	"testing"
)

func TestNoFilterOccupiesMuchMoreThanTheLimit(t *testing.T) {
	for _, filter := range []string{`"x" * 1e9`, `"x" * 1e8`, `reduce range(40) as $i ("x"; . + .)`} {
		if _, err := Run(t.Context(), filter, []byte("1")); !errors.Is(err, errMemory) {
			t.Errorf("%s: got %v", filter, err)
		}
	}
	var usage syscall.Rusage
	err := syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage)
	t.Logf("the peak was %d MiB", usage.Maxrss>>10)
	if err != nil || usage.Maxrss<<10 > maxMemory+80<<20 {
		t.Errorf("that is too much (%v)", err)
	}
}
