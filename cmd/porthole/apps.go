package main

import (
	"github.com/porthole-mcp/porthole/apps/approval"
	"github.com/porthole-mcp/porthole/apps/chart"
	"github.com/porthole-mcp/porthole/apps/explorer"
	"github.com/porthole-mcp/porthole/apps/hello"
	"github.com/porthole-mcp/porthole/internal/app"
)

// apps is the only list of apps, in the order of the gallery.
var apps = []app.App{
	chart.App,
	explorer.App,
	approval.App,
	hello.App,
}
