//go:build upgrade

package upgrade

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"text/template"
)

// TestCurrentDocs follows docs/guide.md and GATE.md, and runs the guide's browser test too.
func TestCurrentDocs(t *testing.T) {
	t.Parallel()
	guide, gate := readFile(t, repositoryRoot, "docs/guide.md"), readFile(t, repositoryRoot, "apps/approval/GATE.md")
	project := buildExamples(t, guide, gate)
	views := filepath.Join(project, "views")
	runProgram(t, views, "node", "tools/build.ts", "leave")
	browserTest := exec.CommandContext(t.Context(), "node", "--test", "leave/leave.test.ts")
	browserTest.Dir, browserTest.Env = views, append(os.Environ(), "PORTHOLE_BIN="+buildServer(t, project))
	runProcess(t, browserTest)
}

// TestReleasedDocs follows the release's copies, so it fails if a name that they show is changed.
// It omits their browser test, whose imports need the upgrade step in CHANGELOG.md.
func TestReleasedDocs(t *testing.T) {
	t.Parallel()
	buildExamples(t, readFile(t, releaseDirectory, "guide.md.txt"), readFile(t, releaseDirectory, "GATE.md.txt"))
}

// buildExamples adds the code of guide and gate to a copy of the project, runs its Go tests, which apply
// its SQL, and type-checks its view. It returns the copy's directory.
func buildExamples(t *testing.T, guide, gate string) string {
	t.Helper()
	project := copyProject(t)
	runProgram(t, project, "go", "run", "./cmd/scaffold", "new", "leave")
	writeGuideFiles(t, project, guide)
	writeGateTest(t, project, gate)
	runProgram(t, project, "go", "test", "-count=1", "-ldflags=-s -w", "./apps/leave", "./apps/gate")
	runProgram(t, project, "make", "generate")
	runProgram(t, filepath.Join(project, "views"), "npm", "run", "types")
	return project
}

// A codeBlock is a fenced block of source code in Markdown.
type codeBlock struct {
	introduction string // the paragraph before it
	code         string
}

var (
	codeBlockPattern = regexp.MustCompile("((?:.+\n)+)\n```(?:go|sql|tsx?|css)\n((?s:.*?))```\n")
	codeFencePattern = regexp.MustCompile("```(?:go|sql|tsx?|css)\n")
	filePathPattern  = regexp.MustCompile("`((?:apps|migrations|views)/leave/[^`]+)`")
)

func extractCodeBlocks(t *testing.T, markdown string) (blocks []codeBlock) {
	t.Helper()
	for _, match := range codeBlockPattern.FindAllStringSubmatch(markdown, -1) {
		blocks = append(blocks, codeBlock{introduction: match[1], code: match[2]})
	}
	fenceCount := len(codeFencePattern.FindAllString(markdown, -1))
	if len(blocks) == 0 || len(blocks) != fenceCount {
		t.Fatalf("extracted %d of %d code blocks: each must follow a paragraph", len(blocks), fenceCount)
	}
	return blocks
}

// writeGuideFiles writes each code block of guide to the path that its introduction names.
func writeGuideFiles(t *testing.T, project, guide string) {
	t.Helper()
	for _, block := range extractCodeBlocks(t, guide) {
		match := filePathPattern.FindStringSubmatch(block.introduction)
		if match == nil {
			t.Fatalf("the paragraph before a code block names no file of the app leave: %q", block.introduction)
		}
		writeFile(t, filepath.Join(project, match[1]), block.code)
	}
}

// writeGateTest inserts the code blocks of gate, which are fragments, into a test of a whole app.
func writeGateTest(t *testing.T, project, gate string) {
	t.Helper()
	var fragments []string
	for _, block := range extractCodeBlocks(t, gate) {
		fragments = append(fragments, block.code)
	}
	const templatePath = "testdata/gate_test.go.tmpl"
	if len(fragments) != 2 {
		t.Fatalf("GATE.md has %d code blocks, and %s expects 2", len(fragments), templatePath)
	}
	var source strings.Builder
	requireNoError(t, template.Must(template.ParseFiles(templatePath)).Execute(&source, fragments))
	writeFile(t, filepath.Join(project, "apps/gate/gate_test.go"), source.String())
}

// copyProject copies the working tree to a temporary directory, and links views/node_modules into it.
func copyProject(t *testing.T) string {
	t.Helper()
	project, excludedPaths := t.TempDir(), []string{".git", ".env", "bin", "dist", "test"}
	requireNoError(t, fs.WalkDir(os.DirFS(repositoryRoot), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		isExcluded := slices.Contains(excludedPaths, path) || entry.Name() == "node_modules"
		if isExcluded && entry.IsDir() {
			return fs.SkipDir
		}
		if !isExcluded && entry.Type().IsRegular() {
			writeFile(t, filepath.Join(project, path), readFile(t, repositoryRoot, path))
		}
		return nil
	}))
	packages, err := filepath.Abs(filepath.Join(repositoryRoot, "views/node_modules"))
	requireNoError(t, err)
	requireNoError(t, os.Symlink(packages, filepath.Join(project, "views/node_modules")))
	return project
}
