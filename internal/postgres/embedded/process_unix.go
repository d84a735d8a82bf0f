//go:build unix

package embedded

import (
	"errors"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"unicode/utf8"
)

// startWaitFlag keeps pg_ctl from waiting, since it polls only ten times a second.
const startWaitFlag = "--no-wait"

// account is the OS user that the server runs as. Its credential is nil unless this process is
// root, as which Postgres does not run.
type account struct{ credential *syscall.Credential }

// chooseAccount returns, for root, the owner of home. If that is root too, it transfers home to an
// unprivileged account and returns that one.
func chooseAccount(home *os.Root) (account, error) {
	if os.Geteuid() != 0 {
		return account{}, nil
	}
	info, err := home.Stat(".")
	if err != nil {
		return account{}, err
	}
	if owner, ok := info.Sys().(*syscall.Stat_t); ok && owner.Uid != 0 {
		return account{&syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}}, nil
	}
	u, err := user.Lookup("postgres")
	if err != nil {
		u, err = user.Lookup("nobody")
		if err != nil {
			return account{}, errors.New("root needs an account named postgres or nobody to run Postgres as")
		}
	}
	uid, uidErr := strconv.Atoi(u.Uid)
	gid, gidErr := strconv.Atoi(u.Gid)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return account{}, err
	}
	a := account{&syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}} //nolint:gosec // ids have 32 bits
	return a, a.chown(home, ".")
}

func (a account) chown(home *os.Root, name string) error {
	if a.credential == nil {
		return nil
	}
	return home.Lchown(name, int(a.credential.Uid), int(a.credential.Gid))
}

// getServerPath returns the path by which the server opens a file in home. Another account may lack
// access to the parent directories, such as /root, so the path goes through the descriptor that it
// inherits from runDetached.
func (c *Cluster) getServerPath(name string) string {
	if c.account.credential != nil && runtime.GOOS == "linux" {
		return "/proc/self/fd/3/" + name
	}
	return filepath.Join(c.home.Name(), name)
}

// isPortablePath reports whether initdb, which puts its own path into SQL, can run under path.
func isPortablePath(path string) bool { return utf8.ValidString(path) }

// toPortablePath returns path: only Windows has a second name for a file.
func toPortablePath(path string) string { return path }

// runDetached runs cmd in its own session, which the terminal's Ctrl-C does not reach. Every
// process of the server inherits a locked descriptor of home, and holds it until it exits.
func (c *Cluster) runDetached(cmd *exec.Cmd) error {
	home, err := c.home.Open(".")
	if err != nil {
		return err
	}
	defer home.Close()
	if err := syscall.Flock(int(home.Fd()), syscall.LOCK_SH); err != nil {
		return err
	}
	cmd.Dir = "/"
	cmd.ExtraFiles = []*os.File{home}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: c.account.credential}
	return cmd.Run()
}

// isRunning reports whether any process started by runDetached still exists. Unlike a pid, their
// lock cannot become stale. It returns true if the state cannot be determined.
func (c *Cluster) isRunning() bool {
	home, err := c.home.Open(".")
	if err != nil {
		return !errors.Is(err, os.ErrNotExist)
	}
	defer home.Close()
	fd := int(home.Fd())
	return syscall.Flock(fd, syscall.LOCK_EX|syscall.LOCK_NB) != nil || syscall.Flock(fd, syscall.LOCK_UN) != nil
}
