package main

import (
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/porthole-mcp/porthole/internal/config"
	"github.com/porthole-mcp/porthole/internal/server"
)

func serveStdio(cmd *cobra.Command, _ []string) error {
	cfg, err := config.Load()
	if err != nil {
		return err
	}
	if cfg.Team() {
		return fmt.Errorf("stdio has no sign-in, so it is for local mode only: "+
			"unset PORTHOLE_URL, or connect to %s/mcp", cfg.URL)
	}
	return server.RunStdio(cmd.Context(), newServerOptions(cmd, cfg, apps), &mcp.StdioTransport{})
}
