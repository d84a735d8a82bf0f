//go:build dev

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/spf13/cobra"

	"github.com/porthole-mcp/porthole/internal/config"
	"github.com/porthole-mcp/porthole/internal/server"
)

func init() {
	devCommands = []*cobra.Command{{Use: "dev serve|hold", Args: cobra.ExactArgs(1), RunE: runDev}}
}

// runDev is the Go side of `make dev`, whose proxy listens on PORT. "serve" serves on a free port, and "hold" only
// keeps Postgres running while servers restart. Each prints a line when it is ready, and exits when its standard input
// closes, so that it cannot outlive the proxy.
func runDev(cmd *cobra.Command, args []string) error {
	cfg, err := config.Load()
	if err != nil {
		return err
	}
	if cfg.Team() {
		return errors.New("make dev is for local mode only: unset PORTHOLE_URL")
	}
	ctx, cancel := context.WithCancel(cmd.Context())
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, cmd.InOrStdin())
		cancel()
	}()

	if args[0] == "hold" {
		cfg.Apps = nil
		return withServer(cmd, cfg, nil, func(*server.Server) error {
			fmt.Fprintln(cmd.OutOrStdout(), "holding")
			<-ctx.Done()
			return nil
		})
	}
	return withServer(cmd, cfg, apps, func(s *server.Server) error {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		defer listener.Close()
		fmt.Fprintln(cmd.OutOrStdout(), listener.Addr().(*net.TCPAddr).Port)
		return s.Serve(ctx, listener)
	})
}
