//go:build dev

package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/porthole-mcp/porthole/internal/codegen"
)

// The generator is a subcommand of the dev build because only this package can read the list in apps.go.
func init() {
	devCommands = append(devCommands, &cobra.Command{
		Use:   "generate",
		Short: "Write each app's tools.gen.ts and TOOLS.md; run it in the project's root",
		Args:  cobra.NoArgs,
		RunE:  generateFiles,
	})
}

func generateFiles(*cobra.Command, []string) error {
	for _, a := range apps {
		err := codegen.WriteFiles(".", a)
		if err != nil {
			return fmt.Errorf("generate the files of app %q: %w", a.Name, err)
		}
	}
	return nil
}
