package main

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// A project is a checkout of Porthole.
type project struct {
	directory  string
	modulePath string
	files      fileTree
}

// sourceRoots are the top-level paths that the scaffold reads. The allowlist keeps other files of a checkout,
// such as .env or a backup, out of a fork. It omits test, which needs every app, and the root documents,
// which a fork gets from templates/fork.
var sourceRoots = []string{
	".ci", "apps", "cmd", "data", "docs", "internal", "mcpapp", "migrations", "views",
	".dockerignore", ".env.example", ".gitattributes", ".gitignore", ".golangci.yml", "Dockerfile",
	"LICENSE", "Makefile", "compose.yaml", "embed.go", "fly.toml", "go.mod", "go.sum",
}

// openProject reads the project that contains directory.
func openProject(directory string) (*project, error) {
	directory, err := filepath.Abs(directory)
	if err != nil {
		return nil, err
	}
	for !pathExists(filepath.Join(directory, appListPath)) {
		if directory == filepath.Dir(directory) {
			return nil, errors.New("run this in Porthole's directory: there is no " + appListPath + " here or above")
		}
		directory = filepath.Dir(directory)
	}
	files := fileTree{}
	root := os.DirFS(directory)
	err = fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case !isSource(name) && entry.IsDir():
			return fs.SkipDir
		case isSource(name) && entry.Type().IsRegular():
			content, err := fs.ReadFile(root, name)
			files[name] = string(content)
			return err
		}
		return nil
	})
	return &project{directory, modfile.ModulePath([]byte(files["go.mod"])), files}, err
}

// isSource reports whether name is under sourceRoots and is not a dependency, build output or local settings.
func isSource(name string) bool {
	topLevel, _, isNested := strings.Cut(name, "/")
	base := path.Base(name)
	isLocal := base == "node_modules" || base == "bin" || strings.HasPrefix(base, ".") || path.Ext(base) == ".env"
	return slices.Contains(sourceRoots, topLevel) && (!isNested || !isLocal)
}

// listAppPaths returns the directories and the compiled view of app.
func listAppPaths(app string) []string {
	return []string{"apps/" + app, "views/" + app, "migrations/" + app, "views/dist/" + app + ".html"}
}

// getCommit returns the hash of the project's HEAD, or "" if the project is not a git repository or git is missing.
func (p *project) getCommit() string {
	// --git-dir stops git from searching the parent directories, which may belong to another repository.
	output, err := exec.Command("git", "--git-dir", filepath.Join(p.directory, ".git"), "rev-parse", "HEAD").Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(output))
}
