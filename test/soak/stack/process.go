//go:build unix

package stack

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// waitTimeout bounds every wait. It is long enough for a slow machine.
const waitTimeout = 100 * time.Second

// WaitUntil polls done until it reports true. After waitTimeout it returns an error that names the condition.
func WaitUntil(ctx context.Context, what string, done func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, waitTimeout)
	defer cancel()
	for !done() {
		select {
		case <-ctx.Done():
			return fmt.Errorf("timed out waiting until %s: %w", what, context.Cause(ctx))
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil
}

// A process is a server that the stack started.
type process struct {
	cmd   *exec.Cmd
	ended chan struct{}
	err   error // set once it has ended
}

// newCommand inherits only PATH, so that no program can reach a real database.
func (s *Stack) newCommand(env []string, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = s.Dir, append([]string{"PATH=" + os.Getenv("PATH")}, env...)
	return cmd
}

// startProcess starts a program with its output in name.log, and waits until it is ready.
func (s *Stack) startProcess(ctx context.Context, name string, ready func() bool, env []string, program string,
	args ...string) (*process, error) {
	log, err := os.OpenFile(filepath.Join(s.Dir, name+".log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	p := &process{cmd: s.newCommand(env, program, args...), ended: make(chan struct{})}
	p.cmd.Stdout, p.cmd.Stderr = log, log
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	ctx, exited := context.WithCancelCause(ctx)
	go func() {
		p.err = p.cmd.Wait()
		exited(fmt.Errorf("it exited, and %s says why", log.Name()))
		close(p.ended)
	}()
	return p, WaitUntil(ctx, name+" is ready", ready)
}

// signalAndWait signals p, if it is not nil, and returns its exit error.
func (p *process) signalAndWait(signal syscall.Signal) error {
	if p == nil {
		return nil
	}
	_ = p.cmd.Process.Signal(signal) // it may have ended already
	defer time.AfterFunc(waitTimeout, func() { _ = p.cmd.Process.Kill() }).Stop()
	<-p.ended
	return p.err
}

func makePortProbe(port int) func() bool {
	return func() bool {
		conn, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port))
		return err == nil && conn.Close() == nil
	}
}
