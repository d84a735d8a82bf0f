package explorer

import (
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/porthole-mcp/porthole/apps/explorer/connection"
	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/internal/app"
)

func newCommands(run app.Runner) []*cobra.Command {
	add := &cobra.Command{
		Use:   "add NAME URL",
		Short: "Let the model reach the API under a base URL",
		Example: `  echo "Bearer $TOKEN" | porthole connection add shop https://api.example.com/v1 ` +
			`--secret-header Authorization`,
		Args: cobra.ExactArgs(2),
		RunE: run(runAdd),
	}
	set := &cobra.Command{
		Use:   "set NAME",
		Short: "Change a connection, or rotate a secret",
		Args:  cobra.ExactArgs(1),
		RunE:  run(runSet),
	}
	for _, cmd := range []*cobra.Command{add, set} {
		flags := cmd.Flags()
		flags.String("writes", "", "what a write takes: allow (nothing), confirm (the person presses Send; a new "+
			"connection's rule) or review (other people's approval)")
		flags.Int("approvers", 0, "how many people a review takes")
		flags.StringSlice("users", nil, "who may use it: everyone (as for a new connection), or roles and emails")
		flags.StringArray("secret-header", nil,
			"the `NAME` of a header to add to each request; its value is a line of standard input")
		flags.String("openapi", "", "an OpenAPI document's `FILE`, in JSON or YAML")
	}
	set.Flags().StringArray("drop-header", nil, "the `NAME` of a secret header to stop sending")
	group := &cobra.Command{Use: "connection", Short: "Manage the explorer's API connections",
		Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	group.AddCommand(add, set,
		&cobra.Command{Use: "list", Short: "List the connections", Args: cobra.NoArgs, RunE: run(runList)},
		&cobra.Command{Use: "remove NAME", Short: "Remove a connection, and keep its history",
			Args: cobra.ExactArgs(1), RunE: run(runRemove)},
	)
	return []*cobra.Command{group}
}

func runAdd(cmd *cobra.Command, host *app.Host, caller app.Caller, args []string) error {
	edit, err := parseEditFlags(cmd)
	if err != nil {
		return err
	}
	c, err := connection.NewStore(host).Add(cmd.Context(), caller, args[0], args[1], edit)
	if err == nil {
		fmt.Fprintf(cmd.OutOrStdout(), "Added %s: %s\n", c.Name, c.ToListing())
	}
	return err
}

func runSet(cmd *cobra.Command, host *app.Host, caller app.Caller, args []string) error {
	if cmd.Flags().NFlag() == 0 {
		return app.Errorf("Say what to change: see `porthole connection set --help`.")
	}
	edit, err := parseEditFlags(cmd)
	if err != nil {
		return err
	}
	edit.DroppedSecrets, _ = cmd.Flags().GetStringArray("drop-header")
	c, err := connection.NewStore(host).Update(cmd.Context(), caller, args[0], edit)
	if err == nil {
		fmt.Fprintf(cmd.OutOrStdout(), "Changed %s: %s\n", c.Name, c.ToListing())
	}
	return err
}

func parseEditFlags(cmd *cobra.Command) (edit connection.Edit, err error) {
	flags := cmd.Flags()
	edit.Writes = connection.WriteRule(cmd.Flag("writes").Value.String())
	if n, _ := flags.GetInt("approvers"); flags.Changed("approvers") {
		edit.Approvers = &n
	}
	if users, _ := flags.GetStringSlice("users"); flags.Changed("users") {
		edit.Users = new(strings.Join(users, ","))
	}
	if file, _ := flags.GetString("openapi"); flags.Changed("openapi") {
		edit.OpenAPI, err = os.ReadFile(file)
		if err != nil {
			return edit, err
		}
	}
	if names, _ := flags.GetStringArray("secret-header"); len(names) > 0 {
		edit.Secrets, err = readSecrets(cmd, names)
	}
	return edit, err
}

// readSecrets reads one value for each name from standard input, which unlike an argument appears in no process
// list or shell history.
func readSecrets(cmd *cobra.Command, names []string) (secrets []httpmsg.Header, _ error) {
	if in, ok := cmd.InOrStdin().(*os.File); ok && term.IsTerminal(int(in.Fd())) {
		for _, name := range names {
			cmd.PrintErrf("Value of %s (not shown): ", name)
			value, err := term.ReadPassword(int(in.Fd()))
			cmd.PrintErrln()
			if err != nil {
				return nil, err
			}
			secrets = append(secrets, httpmsg.Header{Name: name, Value: string(value)})
		}
		return secrets, nil
	}
	text, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), 1<<20))
	if err != nil {
		return nil, err
	}
	values := strings.FieldsFunc(strings.TrimPrefix(string(text), "\uFEFF"), func(c rune) bool {
		return c == '\n' || c == '\r'
	})
	if len(values) != len(names) {
		return nil, app.Errorf("Give one line on standard input for each --secret-header: got %d, expected %d.",
			len(values), len(names))
	}
	for i, name := range names {
		secrets = append(secrets, httpmsg.Header{Name: name, Value: values[i]})
	}
	return secrets, nil
}

func runList(cmd *cobra.Command, host *app.Host, _ app.Caller, _ []string) error {
	all, err := connection.NewStore(host).List(cmd.Context())
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tURL\tWRITES\tFOR\tSECRET HEADERS")
	for _, c := range all {
		listing := c.ToListing()
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", listing.Name, listing.BaseURL, listing.FormatRule(),
			listing.Users, listing.FormatSecrets())
	}
	return table.Flush()
}

func runRemove(cmd *cobra.Command, host *app.Host, caller app.Caller, args []string) error {
	err := connection.NewStore(host).Remove(cmd.Context(), caller, args[0])
	if err == nil {
		fmt.Fprintf(cmd.OutOrStdout(), "Removed %s\n", args[0])
	}
	return err
}
