package private

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
)

// account is the system user that the server runs as.
type account struct {
	uid, gid int
}

// accountFor chooses the server's user: the portal's own, unless that is root, which PostgreSQL refuses.
func accountFor(dir dataDir) (account, error) {
	if os.Geteuid() != 0 {
		return account{uid: os.Geteuid(), gid: os.Getegid()}, nil
	}
	if info, err := os.Stat(dir.cluster()); err == nil && ownerOf(info).uid != 0 {
		return ownerOf(info), nil
	}
	for _, name := range []string{"postgres", "_postgres", "nobody"} {
		found, err := user.Lookup(name)
		if err != nil {
			continue
		}
		uid, uidErr := strconv.Atoi(found.Uid)
		gid, gidErr := strconv.Atoi(found.Gid)
		return account{uid: uid, gid: gid}, errors.Join(uidErr, gidErr)
	}
	return account{}, errors.New("PostgreSQL cannot run as root, and there is no user postgres or nobody: " +
		"add one with `useradd --system postgres`, or run the portal as an ordinary user")
}

func ownerOf(info fs.FileInfo) account {
	stat := info.Sys().(*syscall.Stat_t)
	return account{uid: int(stat.Uid), gid: int(stat.Gid)}
}

func (a account) String() string {
	id := strconv.Itoa(a.uid)
	if found, err := user.LookupId(id); err == nil {
		return found.Username
	}
	return id
}

func (a account) isSelf() bool {
	return a.uid == os.Geteuid()
}

// chown makes the account the owner of a file that this process has made.
func (a account) chown(path string) error {
	if a.isSelf() {
		return nil
	}
	return os.Lchown(path, a.uid, a.gid)
}

// command prepares a program to run as the account. It has a session of its own, so that Ctrl-C in one terminal does
// not stop a server that others use, and none of the portal's secrets or PG* settings.
func (a account) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	cmd.Env = []string{"LC_ALL=C", "TZ=UTC"}
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"} {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if !a.isSelf() {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(a.uid), Gid: uint32(a.gid)} //nolint:gosec // ids are 32 bits wide
	}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// checkAccess names the directory that keeps the account out of dir, if one does. It tries for real, since access
// control lists can overrule what the mode says.
func (a account) checkAccess(ctx context.Context, dir string) error {
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return err
	}
	if a.enter(ctx, dir) == nil {
		return nil
	}
	if a.enter(ctx, resolved) == nil {
		resolved = dir // the obstacle is on the way to a link
	}
	if err := a.enter(ctx, "/"); err != nil {
		return fmt.Errorf("PostgreSQL cannot run as root, and running it as %s failed: %w", a, err)
	}
	closed := resolved
	for closed != "/" && a.enter(ctx, filepath.Dir(closed)) != nil {
		closed = filepath.Dir(closed)
	}
	return fmt.Errorf("PostgreSQL cannot run as root, and the user %s cannot reach %s because %s is closed to it: "+
		"choose another directory with --data, such as one under /var/lib, or run `chmod go+x %s`", a, dir, closed, quote(closed))
}

func (a account) enter(ctx context.Context, dir string) error {
	cmd := a.command(ctx, "/bin/sh", "-c", ":")
	cmd.Dir = dir
	return cmd.Run()
}
