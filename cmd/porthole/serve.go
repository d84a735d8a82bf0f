package main

import (
	"errors"
	"fmt"
	"net"
	"runtime"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/spf13/cobra"

	"github.com/porthole-mcp/porthole/internal/config"
	"github.com/porthole-mcp/porthole/internal/server"
)

func serveHTTP(cmd *cobra.Command, _ []string) error {
	cfg, err := config.Load()
	if err != nil {
		return err
	}
	// Listen first, so that a port in use is reported before Postgres starts.
	listener, err := openListener(cfg.Address(), "PORT")
	if err != nil {
		return err
	}
	defer listener.Close()
	cfg.Port = listener.Addr().(*net.TCPAddr).Port // PORT=0 selects a free port

	var metrics net.Listener
	if cfg.MetricsAddr != "" {
		metrics, err = openListener(cfg.MetricsAddr, "PORTHOLE_METRICS_ADDR")
		if err != nil {
			return err
		}
		defer metrics.Close()
	}

	// Unless GOMEMLIMIT is set, limit the heap to 75% of the cgroup's limit, which leaves room for code and child
	// processes. Without a cgroup this fails, and no limit applies.
	_, _ = memlimit.Set(memlimit.WithRatio(0.75))

	// A heap ballast. The live heap is a few megabytes, so under load the collector would run hundreds of times a
	// second. The ballast is never touched, and so is not resident. Unlike a high GOGC, its cost does not grow with the
	// heap.
	defer runtime.KeepAlive(make([]byte, 10<<20))

	return withServer(cmd, cfg, apps, func(s *server.Server) error {
		if err := s.Auth.RecordServer(cmd.Context(), cfg); err != nil {
			return err
		}
		banner := fmt.Sprintf("Porthole is running.\n  Open     %[1]s/\n  MCP URL  %[1]s/mcp\n", cfg.BaseURL())
		if metrics != nil {
			go s.ServeMetrics(metrics)
			banner += "  Metrics  http://" + cfg.MetricsAddr + "/metrics\n"
		}
		if cfg.Team() {
			link, err := s.Auth.CreateSetupLink(cmd.Context())
			if err != nil {
				return err
			}
			if link != "" {
				banner += "There is no admin yet. This link creates the first, and works once:\n  " + link + "\n"
			}
		}
		fmt.Fprint(cmd.OutOrStdout(), banner)
		go debug.FreeOSMemory() // an idle server would keep the garbage of start-up for minutes
		return s.Serve(cmd.Context(), listener)
	})
}

// openListener listens on address. Its error names the setting that configures the address.
func openListener(address, setting string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s (%w): stop the program that has the port, or set %s to another",
			address, errors.Unwrap(err), setting)
	}
	return listener, nil
}
