package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
)

// templateApp is the app that `scaffold new` copies.
const templateApp = "hello"

const newAppMessage = `Added the app %[1]s, with the tools %[1]s, %[1]s_time, %[1]s_wave and load_%[1]s.

  apps/%[1]s/%[1]s.go	its tools
  migrations/%[1]s/	its tables
  views/%[1]s/main.tsx	its view

Next:

  go run ./cmd/porthole	serves it at http://localhost:3001
  go test ./apps/%[1]s	tests it
  make generate	after you change a tool's types
  make views	after you change the view, and before you commit (needs Node)
`

func buildNewCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "new NAME",
		Short: "Add a working app to this project, as a copy of apps/hello",
		Args:  requireArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := openProject(".")
			if err != nil {
				return err
			}
			if err := p.addApp(args[0]); err != nil {
				return err
			}
			return printAligned(cmd, newAppMessage, args[0])
		},
	}
}

// addApp copies templateApp under name and lists it in appListPath. On error it changes nothing.
func (p *project) addApp(name string) error {
	if err := p.checkAppName(name); err != nil {
		return fmt.Errorf("cannot name an app %q: %w", name, err)
	}
	files := fileTree{}
	for file, text := range p.files {
		if isWithin(file, listAppPaths(templateApp)...) {
			files[strings.ReplaceAll(file, templateApp, name)] = renameTemplate(file, text, name)
		}
	}
	if len(files) == 0 {
		return errors.New("a new app is a copy of apps/" + templateApp + ", which this project no longer has")
	}
	list, err := p.parseAppList()
	if err != nil {
		return err
	}
	listFile := fileTree{appListPath: list.renderWith(name)}
	if err := errors.Join(files.formatGo(), listFile.formatGo()); err != nil {
		return err
	}
	err = files.writeFiles(p.directory)
	if err == nil {
		err = listFile.writeFiles(p.directory)
	}
	if err != nil {
		for _, appPath := range listAppPaths(name) {
			os.RemoveAll(filepath.Join(p.directory, appPath))
		}
	}
	return err
}
