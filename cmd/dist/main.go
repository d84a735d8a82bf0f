// Dist builds the release archives. Run it from the repository's root, as `make dist` does.
package main

import (
	"cmp"
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var allPlatforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64"}

// A version goes into file names and the linker's flags.
var validVersion = regexp.MustCompile(`^[\w.+-]+$`)

func main() {
	log.SetFlags(0)
	version := flag.String("version", "", "the version to stamp in (default: from git describe)")
	flag.Parse()
	platforms := allPlatforms
	if flag.NArg() > 0 {
		platforms = flag.Args()
	}
	if *version == "" {
		described, _ := runCommand(nil, "git", "describe", "--tags", "--always", "--dirty")
		*version = cmp.Or(described, "dev")
	}
	if err := writeRelease("dist", *version, platforms); err != nil {
		log.Fatal("dist: ", err)
	}
}

// writeRelease writes an archive for each platform into dir, and their SHA256SUMS.
func writeRelease(dir, version string, platforms []string) error {
	if !validVersion.MatchString(version) {
		return fmt.Errorf("the version %q may hold only letters, digits and . _ + -", version)
	}
	for _, platform := range platforms {
		if !slices.Contains(allPlatforms, platform) {
			return fmt.Errorf("%q is not a platform: choose from %s", platform, strings.Join(allPlatforms, " "))
		}
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, platform := range platforms {
		goos, goarch, _ := strings.Cut(platform, "/")
		name, archive, err := buildArchive(version, goos, goarch)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, name), archive, 0o644); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(dir, name))
	}
	return os.WriteFile(filepath.Join(dir, "SHA256SUMS"), sums, 0o644)
}

// buildArchive returns one platform's archive and its file name.
func buildArchive(version, goos, goarch string) (name string, archive []byte, err error) {
	stagingDirectory, err := os.MkdirTemp("", "porthole-dist-")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(stagingDirectory)
	name = strings.Join([]string{"porthole", version, goos, goarch}, "_")
	directory := filepath.Join(stagingDirectory, name)

	module, err := runCommand(nil, "go", "list", "-m")
	if err != nil {
		return "", nil, err
	}
	env := []string{"CGO_ENABLED=0", "GOOS=" + goos, "GOARCH=" + goarch}
	ldflags := "-s -w -X " + module + "/internal/server.version=" + version
	_, err = runCommand(env, "go", "build", "-trimpath", "-ldflags", ldflags, "-o", directory+"/", "./cmd/porthole")
	if err != nil {
		return "", nil, err
	}
	if err := addLicences(directory, env); err != nil {
		return "", nil, err
	}
	if goos == "windows" {
		archive, err = createZip(os.DirFS(stagingDirectory))
		return name + ".zip", archive, err
	}
	archive, err = createTarGz(os.DirFS(stagingDirectory))
	return name + ".tar.gz", archive, err
}

// runCommand runs a command with env added to the environment, and returns its trimmed standard output.
func runCommand(env []string, name string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command(name, args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}
