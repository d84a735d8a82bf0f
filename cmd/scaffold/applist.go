package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"strings"
)

const appListPath = "cmd/porthole/apps.go"

// An appList is the parsed file at appListPath.
type appList struct {
	source     string
	modulePath string
	file       *ast.File
	literal    *ast.CompositeLit // the []app.App value
}

// parseAppList returns an error if the file is not valid Go or has no []app.App literal.
func (p *project) parseAppList() (*appList, error) {
	source := p.files[appListPath]
	file, err := parser.ParseFile(token.NewFileSet(), appListPath, source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	for node := range ast.Preorder(file) {
		literal, ok := node.(*ast.CompositeLit)
		if ok && literal.Type != nil && types.ExprString(literal.Type) == "[]app.App" {
			return &appList{source, p.modulePath, file, literal}, nil
		}
	}
	return nil, errors.New(appListPath + " has no []app.App list")
}

// listNames returns the names of the imported apps.
func (l *appList) listNames() []string {
	var names []string
	for _, spec := range l.file.Imports {
		parent, name := path.Split(strings.Trim(spec.Path.Value, `"`))
		if parent == l.modulePath+"/apps/" {
			names = append(names, name)
		}
	}
	return names
}

// renderWith returns the unformatted source with app appended to the list.
func (l *appList) renderWith(app string) string {
	importOffset := l.getOffset(l.file.Imports[0].Pos())
	elementOffset := l.getOffset(l.literal.Lbrace) + 1
	element := "\n" + app + ".App,"
	if count := len(l.literal.Elts); count > 0 {
		elementOffset = l.getOffset(l.literal.Elts[count-1].End())
		element = ",\n" + app + ".App"
	}
	return fmt.Sprintf("%s%q\n%s%s%s", l.source[:importOffset], l.modulePath+"/apps/"+app,
		l.source[importOffset:elementOffset], element, l.source[elementOffset:])
}

// renderOnly returns the unformatted source with app as the only element and the only imported app.
func (l *appList) renderOnly(app string) string {
	header := l.source[:l.getOffset(l.literal.Lbrace)]
	for _, name := range l.listNames() {
		if name != app {
			header = strings.Replace(header, fmt.Sprintf("\t%q\n", l.modulePath+"/apps/"+name), "", 1)
		}
	}
	return header + "{\n" + app + ".App,\n" + l.source[l.getOffset(l.literal.Rbrace):]
}

func (l *appList) getOffset(position token.Pos) int {
	return int(position - l.file.FileStart)
}
