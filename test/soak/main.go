//go:build unix

// Soak puts a deployment under load, injects failures in turn, and checks the guarantees of docs/reliability.md. All
// of it runs on loopback.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/porthole-mcp/porthole/test/soak/stack"
)

func main() {
	binary := flag.String("porthole", "bin/porthole", "the binary to run")
	isShort := flag.Bool("short", false, "the same failures in less time, with no check of speed")
	flag.Parse()
	durations := fullTimings
	if *isShort {
		durations = shortTimings
	}
	if err := runSoak(*binary, durations); err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		os.Exit(1)
	}
}

// runSoak runs the simulation. It keeps its directory of logs only after an error.
func runSoak(binary string, durations timings) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP,
		syscall.SIGPIPE)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, 8*time.Minute)
	defer cancel()
	binary, err := filepath.Abs(binary)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "porthole-soak-")
	if err != nil {
		return err
	}

	s := &simulation{timings: durations, stack: &stack.Stack{}, api: startAPI(), recorder: newRecorder(),
		startTime: time.Now()}
	defer s.api.Close()
	err = s.stack.Start(ctx, binary, dir)
	if err == nil {
		s.url = s.stack.URL
		err = s.printReport(s.run(ctx))
	}
	if err := errors.Join(err, s.stack.Close()); err != nil {
		return fmt.Errorf("%w\nThe logs are in %s", err, dir)
	}
	return os.RemoveAll(dir)
}

func (s *simulation) printReport(checks []*check, err error) error {
	if err != nil {
		checks = []*check{s.checkErrors()} // it may show why the run stopped
	}
	fmt.Printf("%4.0f s  done\n\n", time.Since(s.startTime).Seconds())
	for _, c := range checks {
		fmt.Print(c)
		if err == nil && len(c.failures) > 0 {
			err = errors.New("a check failed")
		}
	}
	return err
}
