package main

import (
	"errors"
	"fmt"
	"go/format"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A fileTree maps slash-separated paths to file contents. Each command builds one in memory,
// and writes to its destination only after every check has passed.
type fileTree map[string]string

// isWithin reports whether name equals one of roots or is a descendant of one.
func isWithin(name string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(name+"/", root+"/") })
}

func (t fileTree) listPaths() []string {
	return slices.Sorted(maps.Keys(t))
}

// contains reports whether target is a file or a directory in the tree.
func (t fileTree) contains(target string) bool {
	for name := range t {
		if isWithin(name, target) {
			return true
		}
	}
	return target == "."
}

// formatGo applies gofmt to the Go files, which also sorts their imports.
func (t fileTree) formatGo() error {
	for name, text := range t {
		if path.Ext(name) != ".go" {
			continue
		}
		formatted, err := format.Source([]byte(text))
		if err != nil {
			return fmt.Errorf("%s:%w", name, err)
		}
		t[name] = string(formatted)
	}
	return nil
}

// writeFiles writes the tree under directory, overwriting existing files. Scripts are made executable.
func (t fileTree) writeFiles(directory string) error {
	for name, text := range t {
		mode := fs.FileMode(0o644)
		if strings.HasPrefix(text, "#!") {
			mode = 0o755
		}
		target := filepath.Join(directory, name)
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(target, []byte(text), mode); err != nil {
			return err
		}
	}
	return nil
}

// createProject writes the tree into a new or empty directory. On failure it removes everything that it created.
func (t fileTree) createProject(directory string) error {
	directory = filepath.Clean(directory)
	if err := checkEmptyDirectory(directory); err != nil {
		return err
	}
	var createdPaths []string
	for name := range t {
		topLevel, _, _ := strings.Cut(name, "/")
		createdPaths = append(createdPaths, filepath.Join(directory, topLevel))
	}
	for parent := directory; !pathExists(parent) && parent != filepath.Dir(parent); parent = filepath.Dir(parent) {
		createdPaths = append(createdPaths, parent)
	}
	err := t.writeFiles(directory)
	if err != nil {
		for _, name := range createdPaths {
			os.RemoveAll(name)
		}
	}
	return err
}

// checkEmptyDirectory returns an error unless directory is empty or does not exist.
func checkEmptyDirectory(directory string) error {
	entries, err := os.ReadDir(filepath.Clean(directory))
	switch {
	case len(entries) > 0:
		return fmt.Errorf("%s has files in it: name a new or empty directory", directory)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("cannot use %s as a directory: %w", directory, err)
	}
	return nil
}

func pathExists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
