package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var licenceFile = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)`)

// addLicences writes into directory the licences of everything in the binary that env builds.
func addLicences(directory string, env []string) error {
	notices, err := collectGoNotices(env)
	if err != nil {
		return err
	}
	files := map[string][]byte{"NOTICES-go.txt": notices}
	for name, source := range map[string]string{"LICENSE": "LICENSE", "NOTICES-views.txt": "views/dist/NOTICES.txt"} {
		files[name], err = os.ReadFile(source)
		if err != nil {
			return err
		}
	}
	// Only some apps bring sample data.
	credits, err := os.ReadFile("data/README.md")
	if err == nil {
		files["NOTICES-data.md"] = credits
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(directory, name), text, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// collectGoNotices joins the licences of Go and of each module that is linked in.
func collectGoNotices(env []string) (notices []byte, err error) {
	const format = "{{if .Standard}}Go\t{{.Root}}" +
		"{{else if not .Module.Main}}{{.Module.Path}} {{.Module.Version}}\t{{.Module.Dir}}{{end}}"
	list, err := runCommand(env, "go", "list", "-deps", "-f", format, "./cmd/porthole")
	if err != nil {
		return nil, err
	}
	for _, line := range slices.Compact(slices.Sorted(strings.SplitSeq(list, "\n"))) {
		module, dir, _ := strings.Cut(line, "\t")
		texts, err := readLicences(dir)
		if module == "Go" && len(texts) == 0 {
			texts, err = readLicences(filepath.Dir(dir)) // where Homebrew keeps it
		}
		if err != nil {
			return nil, err
		}
		if len(texts) == 0 {
			return nil, fmt.Errorf("%s has no licence file in %s, so the archive could not credit it", module, dir)
		}
		notices = fmt.Appendf(notices, "===== %s =====\n\n%s\n\n", module, strings.Join(texts, "\n\n"))
	}
	return notices, nil
}

func readLicences(dir string) (texts []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if !entry.IsDir() && licenceFile.MatchString(entry.Name()) {
			text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				return nil, err
			}
			texts = append(texts, strings.TrimSpace(string(text)))
		}
	}
	return texts, err
}
