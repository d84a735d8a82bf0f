package postgres

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// DefaultDataDir returns Porthole's subdirectory of the user's data directory, without creating it.
func DefaultDataDir() (string, error) {
	variable, homeSubdir := "XDG_DATA_HOME", ".local/share"
	switch runtime.GOOS {
	case "darwin":
		homeSubdir = "Library/Application Support"
	case "windows":
		variable, homeSubdir = "LOCALAPPDATA", "AppData/Local"
	}
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Join(dir, "porthole"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("cannot find a data directory (%w): set PORTHOLE_DATA_DIR", err)
	}
	return filepath.Join(home, homeSubdir, "porthole"), nil
}
