package embedded

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"time"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres/v2"
)

// installation is a directory with postgres, initdb and pg_ctl in it.
type installation struct {
	dir   string
	major int
}

// releases are the downloads whose checksums embedded-postgres pins, by major
// version. Key 0 is for a new cluster.
var releases = map[int]embeddedpostgres.PostgresVersion{
	0:  embeddedpostgres.V18,
	15: embeddedpostgres.V15,
	16: embeddedpostgres.V16,
	17: embeddedpostgres.V17,
	18: embeddedpostgres.V18,
}

// findBinaries sets c.bin to an installed or downloaded Postgres of the cluster's major version.
func (c *Cluster) findBinaries(ctx context.Context) error {
	if c.bin.dir != "" {
		return nil
	}
	major, err := c.getDataVersion()
	if err != nil {
		return err
	}
	bin, ok := findInstallation(ctx, listSearchDirs(), major)
	if ok {
		c.bin = bin
		return nil
	}
	c.opts.Log.Info("no suitable Postgres is installed; using a downloaded one")
	bin, err = download(ctx, getCacheDir(c.opts.Dir), c.opts.Mirror, major)
	switch {
	case err == nil:
		err = checkRequirements(ctx, bin, runtime.GOOS)
		if err == nil {
			c.bin = bin
		}
		return err
	case major != 0:
		return fmt.Errorf(
			"the data in %s needs Postgres %d, which is not installed (%w): install that version, "+
				"or set PORTHOLE_DATA_DIR to start afresh elsewhere", c.opts.Dir, major, err)
	default:
		return fmt.Errorf(
			"no Postgres is installed (%w): install version %d or later, or set DATABASE_URL", err, MinVersion)
	}
}

// getDataVersion returns the major version that wrote the data, or 0 if there is no data.
func (c *Cluster) getDataVersion() (int, error) {
	if _, err := c.home.Stat("data"); errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	text, err := c.home.ReadFile("data/PG_VERSION")
	major := parseMajorVersion(string(text))
	if err != nil || major == 0 {
		return 0, fmt.Errorf(
			"%s has no readable PG_VERSION: restore it from a backup, or move it away to start afresh", c.socketDir())
	}
	if major < MinVersion {
		return 0, fmt.Errorf(
			"the data in %s is from Postgres %d: bring it to %d or later with pg_upgrade",
			c.socketDir(), major, MinVersion)
	}
	return major, nil
}

// listSearchDirs returns the directories to search for Postgres: PATH, then the standard
// installation directories, newest version first.
func listSearchDirs() []string {
	dirs := filepath.SplitList(os.Getenv("PATH"))
	for _, pattern := range []string{
		"/usr/lib/postgresql/*/bin",         // Debian
		"/usr/pgsql-*/bin",                  // RPM
		"/usr/libexec/postgresql*",          // Alpine
		"/opt/homebrew/opt/postgresql*/bin", // Homebrew
		"/usr/local/opt/postgresql*/bin",
		"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
		"/Applications/Postgres.app/Contents/Versions/*/bin",
		filepath.Join(os.Getenv("ProgramFiles"), "PostgreSQL", "*", "bin"),
	} {
		matches, _ := filepath.Glob(pattern)
		slices.Reverse(matches)
		dirs = append(dirs, matches...)
	}
	return dirs
}

// findInstallation returns the first of dirs that has a server of requiredMajor or, if that is 0,
// of at least MinVersion.
func findInstallation(ctx context.Context, dirs []string, requiredMajor int) (installation, bool) {
	for _, dir := range dirs {
		// Client-only packages may also contain pg_ctl and initdb.
		server, err := exec.LookPath(filepath.Join(dir, "postgres"))
		if err != nil || !filepath.IsAbs(server) {
			continue
		}
		server, err = filepath.EvalSymlinks(server)
		if err != nil {
			continue
		}
		dir = filepath.Dir(server)
		version, err := exec.CommandContext(ctx, filepath.Join(dir, "pg_ctl"), "--version").Output()
		major := parseMajorVersion(string(version))
		if err == nil && major >= MinVersion && (requiredMajor == 0 || requiredMajor == major) {
			return installation{dir, major}, true
		}
	}
	return installation{}, false
}

var numberPattern = regexp.MustCompile(`\d+`)

// parseMajorVersion returns the first number in text, or 0.
func parseMajorVersion(text string) int {
	major, _ := strconv.Atoi(numberPattern.FindString(text))
	return major
}

// getCacheDir returns the directory for downloads. For root, it must be one whose real path the
// server's account can access, since Postgres resolves its own path.
func getCacheDir(dataDir string) string {
	if os.Geteuid() == 0 {
		return "/var/cache/porthole"
	}
	return filepath.Join(dataDir, "downloads")
}

// download fetches and verifies a release, unless it is already in cache.
func download(ctx context.Context, cache, mirror string, major int) (installation, error) {
	release, ok := releases[major]
	if !ok {
		return installation{}, errors.New("there is no download of it")
	}
	provider := embeddedpostgres.DownloadProvider{
		CacheDir: cache,
		BaseURL:  mirror,
		Client:   &http.Client{Timeout: 15 * time.Minute},
	}
	request := embeddedpostgres.BinaryRequest{Version: release, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH}
	lease, err := provider.Acquire(ctx, request)
	if err != nil {
		return installation{}, fmt.Errorf("could not download one: %w", err)
	}
	// The provider makes these two directories private, but the server may run as another account.
	// The lease protects only against pruning, which Porthole never does.
	const mode = 0o755
	err = errors.Join(os.Chmod(cache, mode), os.Chmod(filepath.Dir(lease.Dir), mode), lease.Release())
	return installation{filepath.Join(lease.Dir, "bin"), parseMajorVersion(string(release))}, err
}
