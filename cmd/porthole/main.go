// Porthole serves interactive apps to Claude and other MCP hosts.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/porthole-mcp/porthole"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/config"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/server"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := newRootCommand().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "porthole:", err)
		os.Exit(1)
	}
}

// devCommands is empty in every build but that of `make dev`.
var devCommands []*cobra.Command

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "porthole",
		Short: "Interactive apps for Claude and other MCP hosts",
		Long: "Porthole serves interactive apps to Claude and other MCP hosts.\n" +
			"With no command, it serves. Settings come from the environment or .env.",
		RunE:              serveHTTP,
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{HiddenDefaultCmd: true},
	}
	addCommand := func(name, description string, run func(*cobra.Command, []string) error) {
		root.AddCommand(&cobra.Command{Use: name, Short: description, Args: cobra.NoArgs, RunE: run})
	}
	addCommand("serve", "Serve MCP at /mcp and the built-in host at /", serveHTTP)
	addCommand("stdio", "Serve the same tools over standard input and output", serveStdio)
	addCommand("version", "Print the version", printVersion)
	addCommand("licenses", "Print the licences of the libraries in the views", printLicenses)
	root.AddCommand(newDoctorCommand(), newUserCommand(), newTokenCommand())
	root.AddCommand(devCommands...)
	for _, a := range apps {
		if a.Commands != nil {
			root.AddCommand(a.Commands(newRunner(a))...)
		}
	}
	return root
}

func printVersion(cmd *cobra.Command, _ []string) error {
	_, err := fmt.Fprintln(cmd.OutOrStdout(), "porthole", server.Version())
	return err
}

func printLicenses(cmd *cobra.Command, _ []string) error {
	notices, err := porthole.Files.ReadFile("views/dist/NOTICES.txt")
	if err == nil {
		_, err = cmd.OutOrStdout().Write(notices)
	}
	return err
}

// newRunner returns a Runner that starts only the app a.
func newRunner(a app.App) app.Runner {
	return func(command app.Command) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, args []string) error {
			cfg, err := config.Load()
			if err != nil {
				return err
			}
			cfg.Apps = []string{a.Name}
			return withServer(cmd, cfg, apps, func(s *server.Server) error {
				return command(cmd, s.Runtime.Host(a.Name), identity.Operator, args)
			})
		}
	}
}

// withServer opens a server, calls f, and closes the server.
func withServer(cmd *cobra.Command, cfg config.Config, apps []app.App, f func(*server.Server) error) error {
	s, err := server.Open(cmd.Context(), newServerOptions(cmd, cfg, apps))
	if err != nil {
		return err
	}
	return errors.Join(f(s), s.Close())
}

func newServerOptions(cmd *cobra.Command, cfg config.Config, apps []app.App) server.Options {
	log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: cfg.LogLevel}))
	return server.Options{Config: cfg, Log: log, Files: porthole.Files, Apps: apps}
}
