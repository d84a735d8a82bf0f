package main

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestInvalidArgumentsWriteNothing(t *testing.T) {
	t.Parallel()
	p := readProject(t, ".")
	parent := t.TempDir()
	requireNoError(t, fileTree{"full/.keep": "mine", "file": "mine"}.writeFiles(parent))
	unused := filepath.Join(parent, "unused")
	assertErrorContains(t, p.writeFork("nope", unused, "example.com/x"), "choose from")
	writeFork := func(directory, modulePath string) error { return p.writeFork("hello", directory, modulePath) }
	for _, writeProject := range []func(directory, modulePath string) error{writeFork, p.writeStarter} {
		assertErrorContains(t, writeProject(unused, "https://example.com/x"), "--module")
		assertErrorContains(t, writeProject(filepath.Join(parent, "full"), "example.com/x"), "has files")
		assertErrorContains(t, writeProject(filepath.Join(parent, "file"), "example.com/x"), "as a directory")
	}
	unwritable := fileTree{"a": "", "a/b": "", "c": ""}
	assertErrorContains(t, unwritable.createProject(filepath.Join(unused, "deep")), "directory")
	if entries, _ := os.ReadDir(parent); len(entries) != 2 {
		t.Errorf("the failed commands left %v", entries)
	}
	_, err := openProject(parent)
	assertErrorContains(t, err, "run this in Porthole's directory")
}

func TestLocalFilesAreNotSource(t *testing.T) {
	t.Parallel()
	directory := t.TempDir()
	source := fileTree{appListPath: "", ".env.example": "", ".ci/run": ""}
	local := fileTree{
		".env": "", "cmd/porthole/.env": "", "apps/prod.env": "", "backup.sql": "", ".git/HEAD": "",
		"bin/porthole": "", "views/node_modules/x/index.js": "", "test/rigs.mk": "",
	}
	requireNoError(t, source.writeFiles(directory))
	requireNoError(t, local.writeFiles(directory))
	actual := readProject(t, filepath.Join(directory, "cmd")).files
	if !maps.Equal(actual, source) {
		t.Errorf("read %v", actual.listPaths())
	}
}

func TestPruneModuleKeepsReachablePackages(t *testing.T) {
	t.Parallel()
	const modulePath = "example.com/x"
	files := fileTree{
		"go.mod":                 "module " + modulePath + "\n\ngo 1.27\n",
		"go.sum":                 "",
		"cmd/main.go":            `package main; import _ "example.com/x/parent/used"`,
		"cmd/dev.go":             "//go:build dev\n\n" + `package main; import _ "example.com/x/devonly"`,
		"devonly/a.go":           "package devonly",
		"parent/used/a.go":       "package used",
		"parent/used/a_test.go":  `package used_test; import _ "example.com/x/testonly"`,
		"testonly/a.go":          "package testonly",
		"testonly/testdata/a.go": "package fixture",
		"docs/index.md":          "",
	}
	expected := files.listPaths()
	maps.Copy(files, fileTree{"parent/a.go": "package parent", "parent/README.md": "", "parent/testdata/a.csv": ""})
	requireNoError(t, files.pruneModule("./cmd/..."))
	if !slices.Equal(files.listPaths(), expected) {
		t.Errorf("got %v, expected %v", files.listPaths(), expected)
	}
}

func TestPruneNPMPackages(t *testing.T) {
	t.Parallel()
	files := fileTree{
		"views/a/main.ts": `import "kept";`,
		manifestPath:      `{"dependencies": {"kept": "1", "@a/unused": "1"}}`,
		lockfilePath: `{"packages": {
			"": {"dependencies": {"kept": "1", "@a/unused": "1"}},
			"node_modules/kept": {"dependencies": {"shared": "1"}},
			"node_modules/@a/unused": {"dependencies": {"shared": "2", "transitive": "1"}},
			"node_modules/@a/unused/node_modules/shared": {},
			"node_modules/shared": {},
			"node_modules/transitive": {}}}`,
	}
	requireNoError(t, files.pruneNPMPackages(fileTree{"views/b/main.tsx": `import "kept"; import "@a/unused/core";`}))
	for name, expected := range map[string]string{
		manifestPath: `{"dependencies":{"kept":"1"}}`,
		lockfilePath: `{"packages":{"":{"dependencies":{"kept":"1"}},` +
			`"node_modules/kept":{"dependencies":{"shared":"1"}},"node_modules/shared":{}}}`,
	} {
		if strings.Join(strings.Fields(files[name]), "") != expected {
			t.Errorf("%s is %s, expected %s", name, files[name], expected)
		}
	}
}

func TestUnlinkMissingFiles(t *testing.T) {
	t.Parallel()
	const unchanged = "[a](a.md#x) [b](#x) [c](https://example.com/c.md) [d](../docs) `[e](missing.md)` [f](..)"
	for document, expected := range map[string]string{
		unchanged: unchanged,
		"| [`a`](missing.md#x) | [b\nc](../missing) and [d](a.md) |": "| `a` | b\nc and [d](a.md) |",
		"- ![An image](missing.png), [[1]](missing.md)":              "- An image, [1]",
	} {
		files := fileTree{"docs/a.md": document}
		files.unlinkMissingFiles()
		if files["docs/a.md"] != expected {
			t.Errorf("got %q, expected %q", files["docs/a.md"], expected)
		}
	}
}
