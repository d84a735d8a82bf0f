package embedded

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"unicode"
)

// startWaitFlag makes pg_ctl wait, since isRunning detects a server only once it has a pid file.
const startWaitFlag = "--wait"

// account is empty: on Windows, pg_ctl and initdb drop administrator privileges themselves.
type account struct{}

func chooseAccount(*os.Root) (account, error) { return account{}, nil }

func (account) chown(*os.Root, string) error { return nil }

func (c *Cluster) getServerPath(name string) string {
	return filepath.Join(toPortablePath(c.home.Name()), name)
}

// isPortablePath reports whether path is ASCII. initdb reads its own path in
// the ANSI code page, and puts it into SQL that must be UTF-8.
func isPortablePath(path string) bool {
	return !strings.ContainsFunc(path, func(r rune) bool { return r > unicode.MaxASCII })
}

// toPortablePath returns the 8.3 name of an existing path that is not ASCII, as
// C:\Users\JOS~1 for C:\Users\José. It returns path if there is no such name.
func toPortablePath(path string) string {
	longPath, err := syscall.UTF16PtrFromString(path)
	if err != nil || isPortablePath(path) {
		return path
	}
	shortPath := make([]uint16, syscall.MAX_LONG_PATH)
	_, err = syscall.GetShortPathName(longPath, &shortPath[0], syscall.MAX_LONG_PATH)
	if err != nil {
		return path
	}
	return syscall.UTF16ToString(shortPath)
}

// runDetached runs cmd on its own hidden console, which this process's Ctrl-C does not reach.
func (c *Cluster) runDetached(cmd *exec.Cmd) error {
	const createNoWindow = 0x08000000
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP | createNoWindow}
	return cmd.Run()
}

// isRunning asks pg_ctl, which on Windows checks the server's signal pipe and so is not misled by a
// reused pid.
func (c *Cluster) isRunning() bool {
	if _, err := c.home.Stat(pidFile); err != nil || c.findBinaries(context.Background()) != nil {
		return false
	}
	return exec.Command(filepath.Join(c.bin.dir, "pg_ctl"), "status", "-D", c.getServerPath("data")).Run() == nil
}
