package embedded

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// runProgram runs a Postgres program on the subdirectory data of home. It cannot be cancelled:
// each program exits within seconds.
//
// The program, and any server that it starts, writes to the log file. It inherits neither this
// process's standard streams nor the secrets in its environment.
func (c *Cluster) runProgram(data, program string, args ...string) error {
	log, err := c.openFile(logFile, os.O_APPEND)
	if err != nil {
		return err
	}
	defer log.Close()

	cmd := exec.Command(filepath.Join(toPortablePath(c.bin.dir), program), args...)
	cmd.Stdout, cmd.Stderr = log, log
	// pg_ctl would pass a -D through a shell, unescaped.
	cmd.Env = []string{"PGDATA=" + c.getServerPath(data), "LC_ALL=C", "TZ=UTC"}
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "COMSPEC"} {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	if err := c.runDetached(cmd); err != nil {
		return c.newStartError(program, err)
	}
	return nil
}

// openFile opens a file in home for writing. Only the server's account can read it.
func (c *Cluster) openFile(name string, flag int) (*os.File, error) {
	f, err := c.home.OpenFile(name, os.O_WRONLY|os.O_CREATE|flag, 0o600)
	if err != nil {
		return nil, err
	}
	if err := c.account.chown(c.home, name); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

const logFile = "server.log"

func (c *Cluster) logPath() string { return filepath.Join(c.home.Name(), logFile) }

var logErrorPattern = regexp.MustCompile(`(?:FATAL|PANIC|error)\b:? +(.+)`)

// newStartError returns an error with the first error message in the log, or else with err.
func (c *Cluster) newStartError(program string, err error) error {
	log, _ := c.home.ReadFile(logFile)
	reason := err.Error()
	if match := logErrorPattern.FindSubmatch(log); match != nil {
		reason = strings.TrimSpace(string(match[1]))
	}
	return fmt.Errorf(
		"the embedded Postgres did not start (%s: %s): see %s, or set DATABASE_URL to use another",
		program, reason, c.logPath())
}
