package main

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/porthole-mcp/porthole"
	"github.com/porthole-mcp/porthole/internal/config"
	"github.com/porthole-mcp/porthole/internal/diagnostic"
	"github.com/porthole-mcp/porthole/internal/doctor"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

func newDoctorCommand() *cobra.Command {
	d := doctor.Doctor{Settings: config.Load, Files: porthole.Files, EnvExample: porthole.EnvExample, Apps: apps}
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check the set-up, and say how to fix each problem",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			d.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			d.Report = func(f diagnostic.Finding) {
				text := textutil.ToSafeLine(f.Text)
				fmt.Fprintf(cmd.OutOrStdout(), "%-4s  %-15s  %s\n", f.Status, f.Subject, text)
				if f.Status == diagnostic.Fail {
					err = errors.New("fix each line marked FAIL, and run doctor again")
				}
			}
			closeErr := d.Run(cmd.Context())
			return errors.Join(err, closeErr)
		},
	}
	command.Flags().BoolVar(&d.AcceptKey, "accept-key", false,
		"record the current key as this database's, when the old key is lost")
	return command
}
