package main

import (
	"encoding/json/v2"
	"fmt"
	"path"
	"strings"

	"github.com/spf13/cobra"
)

// The starter's view is compiled with Porthole's views, so CI's check of views/dist covers it.
// The underscore keeps it out of the server's embedded files, and cannot start an app's name.
const (
	starterViewDirectory = "views/_starter"
	starterCompiledView  = "views/dist/_starter.html"
)

const starterMessage = `Wrote %s: an MCP App server, as the module %s.

Next, in that directory:

  go run .	serves it at http://127.0.0.1:3001/mcp
  go run . -stdio	serves it on standard input and output
  go test .	tests it
`

func buildStarterCommand() *cobra.Command {
	var modulePath string
	cmd := &cobra.Command{
		Use:   "starter DIR",
		Short: "Write the smallest MCP App server, without Porthole's server or Postgres",
		Args:  requireArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := openProject(".")
			if err != nil {
				return err
			}
			if err := p.writeStarter(args[0], modulePath); err != nil {
				return err
			}
			return printAligned(cmd, starterMessage, args[0], modulePath)
		},
	}
	cmd.Flags().StringVar(&modulePath, "module", "example.com/starter", "the new project's Go module `PATH`")
	return cmd
}

// writeStarter writes templates/starter, its view and a copy of mcpapp into directory. On error it writes nothing.
// The starter's Go modules and npm packages have the versions that the project uses.
func (p *project) writeStarter(directory, modulePath string) error {
	if err := checkDestination(directory, modulePath); err != nil {
		return err
	}
	_, script, _ := strings.Cut(p.files[starterCompiledView], "<script>")
	script, _, hasScript := strings.Cut(script, "</script>")
	if !hasScript {
		return fmt.Errorf("%s is missing or has no script: run `make views`", starterCompiledView)
	}
	var manifest npmPackage
	if err := json.Unmarshal([]byte(p.files[manifestPath]), &manifest); err != nil {
		return fmt.Errorf("%s: %w", manifestPath, err)
	}
	files := fileTree{
		"view/main.ts":          p.files[starterViewDirectory+"/main.tsx"],
		"view/dist/main.js":     script,
		"view/dist/NOTICES.txt": selectNotices(p.files[noticesPath], isBundledInStarter),
		"mcpapp/LICENSE":        p.files["LICENSE"],
	}
	for name, text := range p.files {
		isLibraryFile := path.Dir(name) == "mcpapp" && path.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go")
		if isLibraryFile || name == "go.mod" || name == "go.sum" {
			files[name] = strings.ReplaceAll(text, p.modulePath, modulePath)
		}
	}
	err := files.addTemplates("starter", templateData{Module: modulePath, NPM: manifest.mergeDependencies()})
	if err != nil {
		return err
	}
	if err := files.pruneModule("."); err != nil {
		return err
	}
	return files.createProject(directory)
}

// isBundledInStarter reports whether the package named in credit is part of ext-apps' app-with-deps bundle.
func isBundledInStarter(credit string) bool {
	return strings.HasPrefix(credit, "@modelcontextprotocol/") || strings.HasPrefix(credit, "zod ")
}
