package main

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"
)

// checkDestination returns an error unless a module named modulePath can be created in directory.
func checkDestination(directory, modulePath string) error {
	if err := module.CheckImportPath(modulePath); err != nil {
		return fmt.Errorf("--module needs a path such as github.com/you/name: %w", err)
	}
	return checkEmptyDirectory(directory)
}

// pruneModule deletes the Go packages that the patterns do not reach, directly or through tests,
// and then tidies go.mod and go.sum.
func (t fileTree) pruneModule(patterns ...string) error {
	tempDirectory, err := os.MkdirTemp("", "porthole-scaffold-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(tempDirectory)
	if err := t.writeFiles(tempDirectory); err != nil {
		return err
	}
	reachable, err := listReachablePackages(tempDirectory, patterns)
	if err != nil {
		return err
	}
	for name, packageDirectory := range t.mapFilesToPackages() {
		if slices.Contains(reachable, "./"+packageDirectory+"/") {
			continue
		}
		delete(t, name)
		if err := os.Remove(filepath.Join(tempDirectory, name)); err != nil {
			return err
		}
	}
	if _, err := runGo(tempDirectory, "mod", "tidy"); err != nil {
		return err
	}
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join(tempDirectory, name))
		if err != nil {
			return err
		}
		t[name] = string(content)
	}
	return nil
}

// listReachablePackages returns the main module's packages that patterns depend on, each as "./DIRECTORY/".
// `go list -test` covers only the tests of its arguments, so it is repeated until the result is stable.
func listReachablePackages(directory string, patterns []string) ([]string, error) {
	// Only a package's source directory is printed, since its test variants have import paths of their own.
	const format = `{{if and .Module .Module.Main}}{{slice .Dir (len .Module.Dir)}}/{{end}}`
	for {
		args := append([]string{"list", "-deps", "-test", "-tags=dev", "-f", format}, patterns...)
		output, err := runGo(directory, args...)
		if err != nil {
			return nil, err
		}
		var packages []string
		for suffix := range strings.FieldsSeq(filepath.ToSlash(output)) {
			packages = append(packages, "."+suffix)
		}
		slices.Sort(packages)
		packages = slices.Compact(packages)
		if slices.Equal(packages, patterns) {
			return packages, nil
		}
		patterns = packages
	}
}

// mapFilesToPackages maps each file to its nearest ancestor directory that is a Go package, so a package owns its
// testdata and embedded files. Files that have no such ancestor below the module root are omitted.
func (t fileTree) mapFilesToPackages() map[string]string {
	isPackage := map[string]bool{}
	for name := range t {
		if path.Ext(name) == ".go" && !strings.Contains(name, "/testdata/") {
			isPackage[path.Dir(name)] = true
		}
	}
	packages := map[string]string{}
	for name := range t {
		directory := path.Dir(name)
		for directory != "." && !isPackage[directory] {
			directory = path.Dir(directory)
		}
		if directory != "." {
			packages[name] = directory
		}
	}
	return packages
}

// runGo runs the go command in directory and returns its standard output.
// GOOS is fixed so that the selected packages do not depend on the user's system.
func runGo(directory string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command("go", args...)
	cmd.Dir = directory
	cmd.Env = append(os.Environ(), "GOWORK=off", "GOOS=linux")
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s failed, so nothing was written: %w\n%s", args[0], err, &stderr)
	}
	return string(output), nil
}
