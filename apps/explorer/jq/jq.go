// Package jq runs untrusted jq filters.
//
// One step of a filter can allocate gigabytes, and Go cannot limit or stop a
// goroutine. So each filter runs in a short-lived copy of this program, which
// gets none of the server's environment.
package jq

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime/debug"
	"strings"
	"time"
)

// The limits of one filter.
const (
	timeout   = 5 * time.Second
	maxMemory = 128 << 20
	maxOutput = 10 << 20
)

// An Error is an error in the filter or its input. It may quote either.
type Error string

func (e Error) Error() string { return string(e) }

// runPermit admits one filter at a time, so that maxMemory bounds their total.
var runPermit = make(chan struct{}, 1)

// Run applies filter to each JSON value in input, and returns a line of JSON
// for each result. A number that the filter only passes on keeps its token.
// It returns an [Error] if the filter is invalid, fails or exceeds a limit.
func Run(ctx context.Context, filter string, input []byte) ([]byte, error) {
	select {
	case runPermit <- struct{}{}:
		defer func() { <-runPermit }()
	case <-ctx.Done():
		return nil, Error("other filters are running; try again in a few seconds")
	}
	if strings.ContainsRune(filter, 0) {
		return nil, Error("the filter has a NUL character")
	}
	// The server's garbage and the filter may not both fit in a small container.
	if _, resident := readMemoryUsage(os.Getpid()); resident+maxMemory > uint64(debug.SetMemoryLimit(-1)) {
		debug.FreeOSMemory()
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var output, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, self)
	cmd.Env = []string{filterVariable + "=" + filter, "GOMAXPROCS=2", "TZ=UTC"}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(input), &output, &stderr
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		for tick := time.Tick(time.Millisecond); ctx.Err() == nil; <-tick {
			if _, resident := readMemoryUsage(cmd.Process.Pid); resident > maxMemory {
				stop(errMemory)
				_ = cmd.Process.Kill() // unless it has just ended
			}
		}
	}()
	err = cmd.Wait()
	switch {
	case err == nil:
		return output.Bytes(), nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, errTime
	case cmd.ProcessState.ExitCode() == exitFilterError:
		return nil, Error(stderr.String())
	case errors.Is(context.Cause(ctx), errMemory), outOfMemory.Match(stderr.Bytes()):
		return nil, errMemory
	}
	return nil, fmt.Errorf("running jq: %w", err)
}

// outOfMemory matches the Go runtime's messages after a failed allocation.
var outOfMemory = regexp.MustCompile(`out of memory|cannot allocate memory|pthread_create failed`)

var (
	errTime   = Error(fmt.Sprintf("it ran past the limit of %.0f seconds", timeout.Seconds()))
	errMemory = Error(fmt.Sprintf("it needs more than the limit of %d MiB of memory", maxMemory>>20))
	errOutput = Error(fmt.Sprintf("its output is over the limit of %d MiB", maxOutput>>20))
)
