// Package limits tests the documented limits on the real binary, within 256 MiB of memory. `make limits` runs the
// trials. Without the build tag "limits", it only checks that each limit has a trial or an exemption.
package limits

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

const projectRoot = "../.."

// trials maps a limit's id to a test just inside the limit and far beyond it. A trial reads its figures from the docs,
// so they cannot drift from the server's.
var trials = mergeTrials(
	callTrials, teamTrials, chartTrials, importTrials, explorerTrials, openAPITrials, approvalTrials,
)

func mergeTrials(groups ...map[string]func(*trial)) map[string]func(*trial) {
	merged := map[string]func(*trial){}
	for _, group := range groups {
		maps.Copy(merged, group)
	}
	return merged
}

var (
	tablePattern    = regexp.MustCompile(`\n\|[-|]+\n((?:\|.*\n)+)`)
	rowPattern      = regexp.MustCompile("^\\|[^|]+\\|([^|]+)\\|.*\\| `([a-z-]+)` \\|\n$")
	figurePattern   = regexp.MustCompile(`(\d[\d,]*)( [KM]iB)?`)
	testNamePattern = regexp.MustCompile(`\bTest\w+`)
)

// readDocumentedLimits returns the Value cell of each row in docs/limits.md and apps/*/LIMITS.md, by the row's id.
func readDocumentedLimits(t *testing.T) map[string]string {
	appPages, err := filepath.Glob(projectRoot + "/apps/*/LIMITS.md")
	requireNoError(t, err)
	values := map[string]string{}
	for _, path := range append(appPages, projectRoot+"/docs/limits.md") {
		page, err := os.ReadFile(path)
		requireNoError(t, err)
		for _, table := range tablePattern.FindAllStringSubmatch(string(page), -1) {
			for row := range strings.Lines(table[1]) {
				cells := rowPattern.FindStringSubmatch(row)
				if cells == nil || values[cells[2]] != "" {
					t.Fatalf("%s: the last cell must be a unique id in backticks: %s", path, row)
				}
				values[cells[2]] = cells[1]
			}
		}
	}
	return values
}

// parseFigures returns the integers in value, in order, with sizes converted to bytes.
func parseFigures(value string) []int {
	unitShifts := map[string]int{" KiB": 10, " MiB": 20}
	var figures []int
	for _, match := range figurePattern.FindAllStringSubmatch(value, -1) {
		number, _ := strconv.Atoi(strings.ReplaceAll(match[1], ",", ""))
		figures = append(figures, number<<unitShifts[match[2]])
	}
	return figures
}

func TestEveryLimitHasATrialOrAnExemption(t *testing.T) {
	documented := readDocumentedLimits(t)
	for id := range documented {
		if (trials[id] == nil) == (exemptions[id] == "") {
			t.Errorf("limit %q needs either a trial or an entry in exemptions_test.go", id)
		}
	}
	for id := range trials {
		if documented[id] == "" {
			t.Errorf("trial %q has no row in the docs", id)
		}
	}
	for id := range exemptions {
		if documented[id] == "" {
			t.Errorf("exemption %q has no row in the docs", id)
		}
	}
}

func TestEveryCitedTestExists(t *testing.T) {
	sources := readTestSources(t)
	for id, reason := range exemptions {
		for _, name := range testNamePattern.FindAllString(reason, -1) {
			if !strings.Contains(sources, "func "+name+"(") {
				t.Errorf("exemption %q cites %s, which does not exist", id, name)
			}
		}
	}
}

func readTestSources(t *testing.T) string {
	var sources strings.Builder
	project := os.DirFS(projectRoot)
	for _, directory := range []string{"apps", "cmd", "internal"} {
		requireNoError(t, fs.WalkDir(project, directory, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, "_test.go") {
				return err
			}
			source, err := fs.ReadFile(project, path)
			sources.Write(source)
			return err
		}))
	}
	return sources.String()
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
