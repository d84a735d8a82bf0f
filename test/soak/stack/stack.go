//go:build unix

// Package stack runs a team's deployment on loopback: nginx before two replicas
// of the real binary, and PgBouncer before a Postgres of its own.
package stack

import (
	"context"
	"crypto/rand"
	"embed"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"text/template"
	"time"
)

// IdleTimeout is how long the pools and the proxy keep an unused connection. The defaults are minutes, which would
// hide a leak.
const IdleTimeout = 2 * time.Second

//go:embed nginx.conf pgbouncer.ini
var configFiles embed.FS

// A Stack is a running deployment. Its exported fields also fill in the
// configuration files.
type Stack struct {
	Dir      string // holds the data, and each program's configuration and log
	URL      string // the public one, which nginx answers
	Replicas [2]*Replica
	Postgres *Postgres

	ProxyPort, BouncerPort int
	Idle                   float64 // in seconds

	binary         string
	env            []string
	proxy, bouncer *process
}

// Start runs everything in dir. The caller must Close the stack, even after an error.
func (s *Stack) Start(ctx context.Context, binary, dir string) error {
	ports, err := findFreePorts(7)
	if err != nil {
		return err
	}
	*s = Stack{Dir: dir, URL: formatLoopbackURL(ports[0]), ProxyPort: ports[0], BouncerPort: ports[1],
		Idle: IdleTimeout.Seconds(), binary: binary}
	for i := range s.Replicas {
		s.Replicas[i] = &Replica{Name: fmt.Sprint("replica-", i+1), Port: ports[3+i], metricsPort: ports[5+i], stack: s}
	}
	s.Postgres, err = startPostgres(ctx, dir, ports[2])
	if err != nil {
		return err
	}
	key := make([]byte, 32)
	_, _ = rand.Read(key) // it never fails
	s.env = []string{
		"PORTHOLE_URL=" + s.URL, "PORTHOLE_DATA_DIR=none", "PORTHOLE_SECRET_KEY=" + hex.EncodeToString(key),
		fmt.Sprintf("DATABASE_URL=%s&pool_max_conn_idle_time=%v&pool_health_check_period=500ms",
			s.bouncerURL("porthole"), IdleTimeout),
	}
	if err := s.writeConfigFiles(); err != nil {
		return err
	}

	bouncer := []string{"pgbouncer.ini"}
	if os.Geteuid() == 0 { // it refuses to run as root
		bouncer = append(bouncer, "--user", "nobody")
	}
	s.bouncer, err = s.startProcess(ctx, "pgbouncer", makePortProbe(s.BouncerPort), nil, "pgbouncer", bouncer...)
	if err != nil {
		return err
	}
	s.proxy, err = s.startProcess(ctx, "nginx", makePortProbe(s.ProxyPort), nil, "nginx", "-p", dir, "-c",
		"nginx.conf", "-e", "stderr")
	if err != nil {
		return err
	}
	return errors.Join(s.Replicas[0].Start(ctx), s.Replicas[1].Start(ctx))
}

func (s *Stack) writeConfigFiles() error {
	files := template.Must(template.ParseFS(configFiles, "*"))
	template.Must(files.New("users.txt").
		Parse(`"porthole" "{{.Postgres.Password}}"` + "\n" + `"postgres" "{{.Postgres.Password}}"` + "\n"))
	for _, file := range files.Templates() {
		var text strings.Builder
		if err := file.Execute(&text, s); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(s.Dir, file.Name()), []byte(text.String()), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func (s *Stack) bouncerURL(database string) string {
	return fmt.Sprintf("postgres://porthole:%s@127.0.0.1:%d/%s?sslmode=disable", s.Postgres.Password, s.BouncerPort,
		database)
}

// RunCommand runs one of porthole's subcommands.
func (s *Stack) RunCommand(args ...string) error {
	if out, err := s.newCommand(s.env, s.binary, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("porthole %s: %w: %s", strings.Join(args, " "), err, out)
	}
	return nil
}

// Close stops whatever was started.
func (s *Stack) Close() error {
	for _, r := range s.Replicas {
		if r != nil {
			r.Kill()
		}
	}
	_, _ = s.proxy.signalAndWait(syscall.SIGKILL), s.bouncer.signalAndWait(syscall.SIGKILL) // each reports the signal
	if s.Postgres == nil {
		return nil
	}
	return s.Postgres.close()
}

func formatLoopbackURL(port int) string { return fmt.Sprint("http://127.0.0.1:", port) }

// findFreePorts returns n ports below the ephemeral range, so that no outgoing connection takes one while its server
// is down.
func findFreePorts(n int) (ports []int, err error) {
	for port := 20000 + os.Getpid()%1000*10; len(ports) < n && port < 32768; port++ {
		if l, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			ports = append(ports, port)
			_ = l.Close()
		}
	}
	if len(ports) < n {
		return nil, errors.New("too few ports are free")
	}
	return ports, nil
}
