package main

import (
	"strings"
	"testing"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func assertErrorContains(t *testing.T, err error, expected string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("got the error %v, expected one that contains %q", err, expected)
	}
}

func readProject(t *testing.T, directory string) *project {
	t.Helper()
	p, err := openProject(directory)
	requireNoError(t, err)
	return p
}

// copyProject returns a copy of this project's source, with no .git.
func copyProject(t *testing.T) *project {
	t.Helper()
	p := readProject(t, ".")
	p.directory = t.TempDir()
	requireNoError(t, p.files.writeFiles(p.directory))
	return p
}
