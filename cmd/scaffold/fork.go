package main

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// unforkedPaths are the source paths that no fork has: they describe or need the scaffold, test or several apps.
var unforkedPaths = []string{
	"cmd/scaffold", starterViewDirectory, starterCompiledView,
	"docs/guide.md", "docs/images/apps.png", "docs/reliability.md", "docs/speed.md",
}

const forkMessage = `Wrote %[1]s: the app %[2]s and the server, as the module %[3]s.

Next, in that directory:

  git init && git add -A && git commit -m Fork	before any edit: UPSTREAM.md merges later fixes from this commit
  go run ./cmd/porthole	serves it at http://localhost:3001
  make test	runs every test (needs Node)
`

func buildForkCommand() *cobra.Command {
	var modulePath string
	cmd := &cobra.Command{
		Use:   "fork APP DIR",
		Short: "Write a project of its own, with one app and the server",
		Args:  requireArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := openProject(".")
			if err != nil {
				return err
			}
			app, directory := args[0], args[1]
			modulePath = cmp.Or(modulePath, "example.com/"+app)
			if err := p.writeFork(app, directory, modulePath); err != nil {
				return err
			}
			return printAligned(cmd, forkMessage, directory, app, modulePath)
		},
	}
	cmd.Flags().StringVar(&modulePath, "module", "", "the new project's Go module `PATH` (default example.com/APP)")
	return cmd
}

// writeFork writes a project with app and the server into directory. On error it writes nothing.
func (p *project) writeFork(app, directory, modulePath string) error {
	if err := checkDestination(directory, modulePath); err != nil {
		return err
	}
	files, err := p.selectForkFiles(app, modulePath)
	if err != nil {
		return err
	}
	if err := files.pruneModule("./cmd/...", "./apps/..."); err != nil {
		return err
	}
	if err := files.pruneNPMPackages(p.files); err != nil {
		return err
	}
	files[noticesPath] = selectNotices(files[noticesPath], files.isCreditedInView)
	err = files.addTemplates("fork", templateData{Module: modulePath, App: app, Commit: p.getCommit()})
	if err != nil {
		return err
	}
	files.unlinkMissingFiles()
	return files.createProject(directory)
}

// selectForkFiles returns the project's files under modulePath, without unforkedPaths and the other apps' paths.
func (p *project) selectForkFiles(app, modulePath string) (fileTree, error) {
	list, err := p.parseAppList()
	if err != nil {
		return nil, err
	}
	apps := list.listNames()
	if !slices.Contains(apps, app) {
		return nil, fmt.Errorf("there is no app %q: choose from %s", app, strings.Join(apps, ", "))
	}
	files := fileTree{}
	for name, text := range p.files {
		isOtherAppFile := slices.ContainsFunc(apps, func(other string) bool {
			return other != app && belongsToApp(name, other)
		})
		if isOtherAppFile || isWithin(name, unforkedPaths...) {
			continue
		}
		if name == appListPath {
			text = list.renderOnly(app)
		}
		files[name] = strings.ReplaceAll(text, p.modulePath, modulePath)
	}
	return files, files.formatGo()
}

// belongsToApp reports whether the file at name is deleted with app. Besides listAppPaths, those are
// its additional compiled views and its images, which are named APP.SUFFIX or APP-SUFFIX.
func belongsToApp(name, app string) bool {
	directory, base := path.Split(name)
	if directory == "views/dist/" || directory == "docs/images/" {
		return strings.HasPrefix(base, app+".") || strings.HasPrefix(base, app+"-")
	}
	return isWithin(name, listAppPaths(app)...)
}
