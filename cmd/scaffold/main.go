// Scaffold creates an app in this project, forks an app into a new project, or writes a minimal MCP App server.
package main

import (
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/spf13/cobra"
)

func main() {
	if err := buildRootCommand().Execute(); err != nil {
		fmt.Fprintln(os.Stderr, "scaffold:", err)
		os.Exit(1)
	}
}

func buildRootCommand() *cobra.Command {
	root := &cobra.Command{Use: "scaffold", Short: "Start an app of your own", SilenceErrors: true, SilenceUsage: true}
	root.CompletionOptions.DisableDefaultCmd = true
	root.AddCommand(buildNewCommand(), buildForkCommand(), buildStarterCommand())
	return root
}

// requireArgs returns a validator that fails with the command's usage unless there are exactly count arguments.
func requireArgs(count int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != count {
			return fmt.Errorf("usage: go run ./cmd/scaffold %s", cmd.Use)
		}
		return nil
	}
}

// printAligned prints a formatted message, with its tab-separated cells aligned in columns.
func printAligned(cmd *cobra.Command, format string, args ...any) error {
	writer := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 3, ' ', 0)
	fmt.Fprintf(writer, format, args...)
	return writer.Flush()
}
