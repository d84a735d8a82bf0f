package main

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

const (
	manifestPath = "views/package.json"
	lockfilePath = "views/package-lock.json"
)

// An npmPackage is a package.json, or an entry of package-lock.json.
type npmPackage struct {
	Dependencies         map[string]string `json:"dependencies"`
	DevDependencies      map[string]string `json:"devDependencies"`
	OptionalDependencies map[string]string `json:"optionalDependencies"`
	PeerDependencies     map[string]string `json:"peerDependencies"`
}

// mergeDependencies returns the version of every kind of dependency, by package name.
func (p npmPackage) mergeDependencies() map[string]string {
	versions := map[string]string{}
	maps.Copy(versions, p.PeerDependencies)
	maps.Copy(versions, p.OptionalDependencies)
	maps.Copy(versions, p.DevDependencies)
	maps.Copy(versions, p.Dependencies)
	return versions
}

// A lockfile is a package-lock.json. Packages is keyed by installation directory, and "" is the project.
type lockfile struct {
	Packages map[string]npmPackage `json:"packages"`
}

// markReachable adds the package in directory, and its transitive dependencies, to visited.
func (l lockfile) markReachable(directory string, visited map[string]bool) {
	if visited[directory] {
		return
	}
	visited[directory] = true
	for name := range l.Packages[directory].mergeDependencies() {
		l.markReachable(l.resolvePackage(directory, name), visited)
	}
}

// resolvePackage returns the directory of package name in the node_modules nearest to importer, as Node does.
func (l lockfile) resolvePackage(importer, name string) string {
	for {
		directory := path.Join(importer, "node_modules", name)
		if _, ok := l.Packages[directory]; ok || importer == "" || importer == "." {
			return directory
		}
		importer = path.Dir(importer)
	}
}

// importPattern captures the package name of a TypeScript import.
var importPattern = regexp.MustCompile(`\b(?:from|import)[ (]"((?:@[\w.-]+/)?\w[\w.-]*)["/]`)

// findNPMImports returns the set of npm packages that the views' source imports.
func (t fileTree) findNPMImports() map[string]bool {
	packages := map[string]bool{}
	for name, text := range t {
		if isWithin(name, "views") && strings.HasPrefix(path.Ext(name), ".ts") {
			for _, match := range importPattern.FindAllStringSubmatch(text, -1) {
				packages[match[1]] = true
			}
		}
	}
	return packages
}

// pruneNPMPackages deletes the npm packages that original imports and t does not, and the packages that only they
// depend on. It edits the JSON itself, because a fork must not need Node.
func (t fileTree) pruneNPMPackages(original fileTree) error {
	var lock lockfile
	if err := json.Unmarshal([]byte(t[lockfilePath]), &lock); err != nil {
		return fmt.Errorf("%s: %w", lockfilePath, err)
	}
	var manifestMembers, lockfileMembers []jsontext.Pointer
	imported := t.findNPMImports()
	for name := range original.findNPMImports() {
		if imported[name] {
			continue
		}
		delete(lock.Packages[""].Dependencies, name)
		delete(lock.Packages[""].DevDependencies, name)
		for _, section := range []jsontext.Pointer{"/dependencies", "/devDependencies"} {
			manifestMembers = append(manifestMembers, section.AppendToken(name))
			lockfileMembers = append(lockfileMembers, "/packages/"+section.AppendToken(name))
		}
	}
	reachable := map[string]bool{}
	lock.markReachable("", reachable)
	for directory := range lock.Packages {
		if !reachable[directory] {
			lockfileMembers = append(lockfileMembers, jsontext.Pointer("/packages").AppendToken(directory))
		}
	}
	return errors.Join(
		t.deleteJSONMembers(manifestPath, manifestMembers),
		t.deleteJSONMembers(lockfilePath, lockfileMembers),
	)
}

// deleteJSONMembers deletes object members from the JSON file at name. It keeps npm's order and indentation.
func (t fileTree) deleteJSONMembers(name string, members []jsontext.Pointer) error {
	var output strings.Builder
	decoder := jsontext.NewDecoder(strings.NewReader(t[name]))
	encoder := jsontext.NewEncoder(&output, jsontext.WithIndent("  "))
	for {
		token, err := decoder.ReadToken()
		switch {
		case errors.Is(err, io.EOF):
			t[name] = output.String()
			return nil
		case err == nil && slices.Contains(members, decoder.StackPointer()):
			err = decoder.SkipValue()
		case err == nil:
			err = encoder.WriteToken(token)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
}
