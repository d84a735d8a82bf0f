package jq

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/itchyny/gojq"
)

const (
	filterVariable  = "PORTHOLE_JQ_CHILD"
	exitFilterError = 5 // as jq's own
)

// init runs the filter and exits if this process is a child of [Run]. It is not in main, so that every program that
// imports this package, including a test, can be that child.
func init() {
	filter, ok := os.LookupEnv(filterVariable)
	if !ok {
		return
	}
	if err := limitAddressSpace(); err != nil {
		exitWithError(err)
	}
	debug.SetMemoryLimit(maxMemory * 3 / 4)
	debug.SetGCPercent(400) // most allocations from decoding the input stay live
	go enforceLimits()
	if err := applyFilter(filter, os.Stdin, os.Stdout); err != nil {
		exitWithError(err)
	}
	os.Exit(0)
}

func exitWithError(err error) {
	fmt.Fprintf(os.Stderr, "%.300s", err)
	os.Exit(exitFilterError)
}

// enforceLimits exits at the time or memory limit, even if the parent has died. A long copy can delay it, through
// the garbage collector.
func enforceLimits() {
	start := time.Now()
	memory := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for range time.Tick(time.Millisecond) {
		metrics.Read(memory)
		if memory[0].Value.Uint64()-memory[1].Value.Uint64() > maxMemory {
			exitWithError(errMemory)
		}
		if time.Since(start) > timeout {
			exitWithError(errTime)
		}
	}
}

// applyFilter writes one line to out for each result of filter on the JSON values of in.
func applyFilter(filter string, in io.Reader, out io.Writer) error {
	query, err := gojq.Parse(filter)
	if err != nil {
		return err
	}
	code, err := gojq.Compile(query) // with no option, it has no environment, modules or other input
	if err != nil {
		return err
	}
	decoder, w, remainingBytes := newDecoder(in), bufio.NewWriter(out), maxOutput
	for {
		input, err := decoder.readValue()
		if errors.Is(err, io.EOF) {
			return w.Flush()
		} else if err != nil {
			return fmt.Errorf("the body is not whole JSON: %w", err)
		}
		results := code.Run(input)
		for result, ok := results.Next(); ok; result, ok = results.Next() {
			if err, failed := result.(error); failed {
				if halt, ok := errors.AsType[*gojq.HaltError](err); ok && halt.Value() == nil {
					return w.Flush()
				}
				return err
			}
			line, _ := gojq.Marshal(result) // never fails on a result
			remainingBytes -= len(line) + 1
			if remainingBytes < 0 {
				return errOutput
			}
			_, _ = w.Write(append(line, '\n')) // Flush repeats the error
		}
	}
}
