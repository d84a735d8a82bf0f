package pgtest

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/porthole-mcp/porthole/internal/postgres/embedded"
)

// Only TestMain can run code after a binary's last test, and not after a panic. So a supervisor
// process, a second copy of the test binary, owns the cluster reference. It releases it when the
// test process exits, which closes the supervisor's standard input.

// supervisorVariable makes a test binary run as the supervisor for the prefix in its value.
const supervisorVariable = "PORTHOLE_PGTEST_SUPERVISOR"

func init() { //nolint:gochecknoinits // the supervisor must start before any test runs
	if prefix := os.Getenv(supervisorVariable); prefix != "" {
		if err := runSupervisor(prefix); err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		os.Exit(0)
	}
}

// runSupervisor prints the cluster's URL and waits for the end of standard input. It then drops the
// databases and logins that start with prefix, and closes the cluster.
func runSupervisor(prefix string) error {
	// Ignore the signals that end the tests.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	ctx := context.Background()
	cluster, err := embedded.Start(ctx, embedded.Options{
		Dir:      filepath.Join(os.TempDir(), fmt.Sprint("porthole-pgtest-", os.Getuid())),
		TCP:      true,
		Settings: []string{"fsync=off", "synchronous_commit=off", "full_page_writes=off", "max_connections=500"},
	})
	if err != nil {
		return err
	}
	fmt.Println(cluster.URL())
	_, _ = io.Copy(io.Discard, os.Stdin)
	return errors.Join(dropByPrefix(ctx, cluster.URL(), prefix), cluster.Close())
}

// supervisorStdin is global so that the garbage collector does not close it.
var supervisorStdin io.Closer

// getClusterURL starts this process's supervisor on the first call, and returns the URL that it
// prints.
var getClusterURL = sync.OnceValues(func() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	supervisor := exec.Command(self)
	supervisor.Env = append(os.Environ(), supervisorVariable+"="+prefix)
	supervisorStdin, err = supervisor.StdinPipe()
	if err != nil {
		return "", err
	}
	output, err := supervisor.StdoutPipe()
	if err != nil {
		return "", err
	}
	if err := supervisor.Start(); err != nil {
		return "", err
	}
	line, _ := bufio.NewReader(output).ReadString('\n')
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "postgres://") {
		return "", errors.Join(fmt.Errorf("no test cluster: %s", line), supervisorStdin.Close(), supervisor.Wait())
	}
	return line, nil
})
