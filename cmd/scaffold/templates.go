package main

import (
	"embed"
	"io/fs"
	"strings"
	"text/template"
)

//go:embed all:templates
var templateFiles embed.FS

// templateData holds the values that a file under templates can use.
type templateData struct {
	Module string            // the new project's Go module path
	App    string            // the forked app
	Commit string            // Porthole's commit, or "" if unknown
	NPM    map[string]string // the version that Porthole uses of each npm package
}

// addTemplates renders each templates/SET/PATH.tmpl into the tree as PATH.
func (t fileTree) addTemplates(set string, data templateData) error {
	root := "templates/" + set
	return fs.WalkDir(templateFiles, root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		parsed, err := template.ParseFS(templateFiles, name)
		if err != nil {
			return err
		}
		var text strings.Builder
		err = parsed.Execute(&text, data)
		t[strings.TrimSuffix(strings.TrimPrefix(name, root+"/"), ".tmpl")] = text.String()
		return err
	})
}
