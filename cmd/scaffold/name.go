package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/module"
)

var appNamePattern = regexp.MustCompile(`^[a-z][a-z0-9]{0,29}$`)

// postgresKeywords cannot name a schema unless quoted. They are categories R and T of pg_get_keywords().
var postgresKeywords = strings.Fields(`
	all analyse analyze and any array as asc asymmetric authorization binary both case
	cast check collate collation column concurrently constraint create cross default deferrable desc distinct do else
	end except false fetch for foreign freeze from full grant group having ilike in initially inner intersect into is
	isnull join lateral leading left like limit localtime localtimestamp natural not notnull null offset on only or
	order outer overlaps placing primary references returning right select similar some symmetric table tablesample
	then to trailing true union unique user using variadic verbose when where window with`)

// goReservedNames are not keywords, but the go command or the compiler treats them specially.
var goReservedNames = []string{"documentation", "init", "internal", "main", "testdata", "vendor"}

// checkAppName returns an error unless name is valid and unused as a Go package, a Postgres schema,
// a directory and the prefix of the template's tools.
func (p *project) checkAppName(name string) error {
	switch {
	case !appNamePattern.MatchString(name):
		return errors.New("a name is 1 to 30 lower-case letters and digits and starts with a letter, such as leave")
	case token.IsKeyword(name):
		return errors.New("it is a Go keyword")
	case types.Universe.Lookup(name) != nil || slices.Contains(goReservedNames, name):
		return errors.New("it is predeclared or reserved in Go")
	case slices.Contains(postgresKeywords, name):
		return errors.New("it is a reserved word in Postgres")
	case name == "public":
		return errors.New("every Postgres database has a schema of that name")
	case name == "app":
		return errors.New("it is the name of internal/app")
	case module.CheckFilePath(name) != nil:
		return errors.New("it is a reserved file name on Windows")
	}
	return p.checkNameCollisions(name)
}

// checkNameCollisions returns an error if an app called name would collide with a path, a tool or a declaration.
func (p *project) checkNameCollisions(name string) error {
	for _, appPath := range listAppPaths(name) {
		if pathExists(filepath.Join(p.directory, appPath)) {
			return fmt.Errorf("%s exists", appPath)
		}
	}
	toolPattern := regexp.MustCompile(`Tool\{\s*Name:\s*"(` + name + `(_time|_wave)?|load_` + name + `)"`)
	for _, file := range p.files.listPaths() {
		if path.Ext(file) != ".go" {
			continue
		}
		match := toolPattern.FindStringSubmatch(p.files[file])
		if match != nil && isWithin(file, "apps") && !strings.HasSuffix(file, "_test.go") {
			return fmt.Errorf("%s already has a tool called %s", file, match[1])
		}
		if path.Dir(file) == path.Dir(appListPath) && declaresName(p.files[file], name) {
			return fmt.Errorf("%s declares that name, so apps.go could not import it", file)
		}
	}
	return nil
}

// declaresName reports whether the Go source declares name at package level. Syntax errors are ignored.
func declaresName(source, name string) bool {
	file, _ := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	isDeclared := false
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			isDeclared = isDeclared || node.Recv == nil && node.Name.Name == name
		case *ast.TypeSpec:
			isDeclared = isDeclared || node.Name.Name == name
		case *ast.ValueSpec:
			for _, identifier := range node.Names {
				isDeclared = isDeclared || identifier.Name == name
			}
		default:
			return true
		}
		return false
	})
	return isDeclared
}
