package main

import (
	"fmt"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/config"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/server"
)

func newUserCommand() *cobra.Command {
	var role string
	add := &cobra.Command{
		Use:   "add EMAIL",
		Short: "Add a user, and print their invitation link",
		Args:  cobra.ExactArgs(1),
		RunE: withAuthStore(func(cmd *cobra.Command, store *auth.Store, args []string) error {
			link, err := store.Invite(cmd.Context(), identity.Operator, args[0], app.Role(role))
			return printLink(cmd, link, err)
		}),
	}
	add.Flags().StringVar(&role, "role", string(app.Member), "member, approver or admin")

	user := &cobra.Command{Use: "user", Short: "Manage the team's users"}
	user.AddCommand(
		add,
		&cobra.Command{Use: "list", Short: "List the users", Args: cobra.NoArgs, RunE: withAuthStore(listPeople)},
		&cobra.Command{
			Use:   "link EMAIL",
			Short: "Print a link with which a user sets their password",
			Args:  cobra.ExactArgs(1),
			RunE: withPerson(func(cmd *cobra.Command, store *auth.Store, p auth.Person) error {
				link, err := store.CreateResetLink(cmd.Context(), identity.Operator, p)
				return printLink(cmd, link, err)
			}),
		},
		&cobra.Command{
			Use:   "role EMAIL member|approver|admin",
			Short: "Change a user's role",
			Args:  cobra.ExactArgs(2),
			RunE: withMembershipChange(func(cmd *cobra.Command, store *auth.Store, p auth.Person) error {
				return store.SetRole(cmd.Context(), identity.Operator, p, app.Role(cmd.Flags().Arg(1)))
			}),
		},
		&cobra.Command{
			Use:   "remove EMAIL",
			Short: "Revoke all of a user's access, and keep their data",
			Args:  cobra.ExactArgs(1),
			RunE: withMembershipChange(func(cmd *cobra.Command, store *auth.Store, p auth.Person) error {
				return store.RemovePerson(cmd.Context(), identity.Operator, p)
			}),
		},
	)
	return user
}

func newTokenCommand() *cobra.Command {
	var name string
	var days uint16
	create := &cobra.Command{
		Use:   "create EMAIL",
		Short: "Print a personal token, for Authorization: Bearer",
		Args:  cobra.ExactArgs(1),
		RunE: withPerson(func(cmd *cobra.Command, store *auth.Store, p auth.Person) error {
			lifetime := time.Duration(days) * 24 * time.Hour
			token, err := store.CreatePersonalToken(cmd.Context(), identity.Operator, p.ID, name, lifetime)
			if err == nil {
				fmt.Fprintln(cmd.OutOrStdout(), token)
			}
			return err
		}),
	}
	create.Flags().StringVar(&name, "name", "", "the token's label on the account page and in the audit log")
	create.Flags().Uint16Var(&days, "days", 0, "the token's lifetime (default: until it is revoked)")

	token := &cobra.Command{Use: "token", Short: "Manage tokens for scripts"}
	token.AddCommand(
		create,
		&cobra.Command{
			Use:   "list EMAIL",
			Short: "List a user's tokens, connectors and browser sessions",
			Args:  cobra.ExactArgs(1),
			RunE:  withPerson(listGrants),
		},
		&cobra.Command{
			Use:   "revoke EMAIL ID",
			Short: "Revoke a token, connector or browser session, by its id in the list",
			Args:  cobra.ExactArgs(2),
			RunE:  withPerson(revokeGrant),
		},
	)
	return token
}

func revokeGrant(cmd *cobra.Command, store *auth.Store, p auth.Person) error {
	id, err := strconv.ParseInt(cmd.Flags().Arg(1), 10, 64)
	if err != nil { // the argument may be the token itself, so the error does not quote it
		return app.Errorf("Give the number that `porthole token list %s` shows.", p.Email)
	}
	return store.Revoke(cmd.Context(), identity.Operator, p.ID, id)
}

func listGrants(cmd *cobra.Command, store *auth.Store, p auth.Person) error {
	grants, err := store.ListGrants(cmd.Context(), p.ID)
	if err != nil {
		return err
	}
	formatDate := func(t *time.Time) string {
		if t == nil {
			return "never"
		}
		return t.UTC().Format(time.DateOnly)
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tKIND\tCREATED\tLAST USED\tEXPIRES\tNAME")
	for _, g := range grants {
		fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s\t%s\n",
			g.ID, g.Kind, formatDate(&g.CreatedAt), formatDate(g.LastUsedAt), formatDate(g.ExpiresAt), g.DisplayName())
	}
	return table.Flush()
}

func listPeople(cmd *cobra.Command, store *auth.Store, _ []string) error {
	people, err := store.ListPeople(cmd.Context())
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "EMAIL\tROLE\tSTATUS")
	for _, p := range people {
		status := "invited"
		if p.Joined {
			status = "joined"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", p.Email, p.Role, status)
	}
	return table.Flush()
}

func printLink(cmd *cobra.Command, link string, err error) error {
	if err == nil {
		cmd.PrintErrf("Send them this link. It works once, within %.0f days, on a server in team mode:\n",
			auth.LinkLifetime.Hours()/24)
		fmt.Fprintln(cmd.OutOrStdout(), link)
	}
	return err
}

// withAuthStore returns a RunE function that opens the database without starting any app, and calls f. Without
// PORTHOLE_URL, links use the URL of the server that started last.
func withAuthStore(f func(*cobra.Command, *auth.Store, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		cfg, err := config.Load()
		if err != nil {
			return err
		}
		cfg.Apps = nil
		return withServer(cmd, cfg, nil, func(s *server.Server) error {
			if !cfg.Team() {
				if err := s.Auth.UseRecordedURL(cmd.Context()); err != nil {
					return err
				}
			}
			return f(cmd, s.Auth, args)
		})
	}
}

// withPerson is [withAuthStore] for the user whose email is the first argument.
func withPerson(f func(*cobra.Command, *auth.Store, auth.Person) error) func(*cobra.Command, []string) error {
	return withAuthStore(func(cmd *cobra.Command, store *auth.Store, args []string) error {
		p, err := store.GetPerson(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return f(cmd, store, p)
	})
}

// withMembershipChange is [withPerson] for a removal or a role change. The apps start
// only after change has committed, so an app that fails to start cannot prevent it.
func withMembershipChange(
	change func(*cobra.Command, *auth.Store, auth.Person) error,
) func(*cobra.Command, []string) error {
	return withPerson(func(cmd *cobra.Command, store *auth.Store, p auth.Person) error {
		if err := change(cmd, store, p); err != nil {
			return err
		}
		if err := settleMembershipChanges(cmd); err != nil {
			return fmt.Errorf("the change to %s is stored, but pending requests were not updated: %w", p.Email, err)
		}
		return nil
	})
}

// settleMembershipChanges has the gate update its pending actions. Without PORTHOLE_URL the command
// lacks the server's settings, which those updates depend on, so it leaves them to the server.
func settleMembershipChanges(cmd *cobra.Command) error {
	cfg, err := config.Load()
	if err != nil || !cfg.Team() {
		return err
	}
	return withServer(cmd, cfg, apps, func(s *server.Server) error {
		return s.Runtime.SettleMembershipChanges(cmd.Context())
	})
}
