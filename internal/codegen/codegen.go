// Package codegen generates an app's TypeScript types and tool reference from its tools' Go types.
package codegen

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/schema"
)

// WriteFiles writes views/NAME/tools.gen.ts and apps/NAME/TOOLS.md under projectRoot. It returns an error if the app's
// setup fails or either directory is missing.
func WriteFiles(projectRoot string, a app.App) error {
	tools, err := app.ListTools(a)
	if err != nil {
		return err
	}
	err = writeIfChanged(filepath.Join(projectRoot, "views", a.Name, "tools.gen.ts"), renderTypeScript(a, tools))
	if err != nil {
		return err
	}
	return writeIfChanged(filepath.Join(projectRoot, "apps", a.Name, "TOOLS.md"), renderReference(a, tools))
}

// renderTypeScript returns the input and output types of the tools that the app's views call or display.
func renderTypeScript(a app.App, tools []app.Signature) string {
	var types schema.TypeScript
	var members strings.Builder
	for _, tool := range tools {
		if tool.AppOnly || tool.ShowsCard {
			input := types.Type(tool.Input)
			output := types.Type(tool.Output)
			fmt.Fprintf(&members, "  %s: { input: %s; output: %s };\n", tool.Name, input, output)
		}
	}
	header := fmt.Sprintf("// Code generated from apps/%s by `make generate`. DO NOT EDIT.\n\n", a.Name)
	return fmt.Sprintf("%s%sexport type Tools = {\n%s};\n", header, types.Declarations(), &members)
}

// writeIfChanged leaves an up-to-date file untouched, so that the watcher of `make dev` does not rebuild its view.
func writeIfChanged(path, content string) error {
	current, err := os.ReadFile(path)
	if err == nil && string(current) == content {
		return nil
	}
	return os.WriteFile(path, []byte(content), 0o644)
}
