// Package app is the contract between the server and an app.
//
// An app is an [App] value. Its Mount function adds tools to a [Host] with [AddTool]. The app's name also names
// its view in views/<name>, its migrations in migrations/<name>, and its Postgres schema. apps/hello is the
// smallest example.
//
// [Runtime] is the server's side of the contract. Apps do not use it.
package app

import (
	"github.com/spf13/cobra"

	"github.com/porthole-mcp/porthole/mcpapp"
)

// An App is a set of tools with a view and a Postgres schema.
type App struct {
	// Name is a lower-case identifier, such as "notes".
	Name string `json:"name"`

	// Title, Summary and Examples describe the app in the built-in host.
	Title    string    `json:"title"`
	Summary  string    `json:"summary"`
	Examples []Example `json:"examples"`

	// CSP lists the outside origins that the app's views use, such as "https://tiles.example.com".
	// By default a view has no network access.
	CSP mcpapp.CSP `json:"-"`

	// Permissions are the browser features that the app's views request, in addition to writing to the clipboard.
	// A host may deny them.
	Permissions []mcpapp.Permission `json:"-"`

	// Mount registers the app's tools, pages and workers. It must not use the database: see [Host.OnStart].
	Mount func(*Host) error `json:"-"`

	// Commands, if set, returns subcommands for the porthole command.
	Commands func(Runner) []*cobra.Command `json:"-"`
}

// An Example is a tool call that the built-in host offers with one click.
type Example struct {
	Title       string `json:"title"`
	Description string `json:"description"`
	Tool        string `json:"tool"`
	Arguments   any    `json:"arguments"` // a value of the tool's input type
}

// A Command is the body of a subcommand. c is the operator.
type Command func(cmd *cobra.Command, h *Host, c Caller, args []string) error

// A Runner converts a Command to a cobra RunE function, which first migrates the database and starts the app.
type Runner func(Command) func(cmd *cobra.Command, args []string) error
