package private

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// noData is the major version of a directory that holds no PostgreSQL data yet.
const noData = 0

// dataDir is the absolute path of a data directory.
type dataDir string

func newDataDir(path string) (dataDir, error) {
	if path == "" {
		return "", errors.New("no data directory was given")
	}
	absolute, err := filepath.Abs(path)
	return dataDir(absolute), err
}

// ErrNoDatabase is wrapped by the error of CheckExists.
var ErrNoDatabase = errors.New("holds no database")

// CheckExists refuses a directory in which Start would make a new database.
func CheckExists(path string) error {
	dir, err := newDataDir(path)
	if err != nil {
		return err
	}
	major, err := dir.major()
	if err == nil && major == noData {
		return fmt.Errorf("%s %w; name the portal's directory with --data", dir, ErrNoDatabase)
	}
	return err
}

func (d dataDir) cluster() string     { return filepath.Join(string(d), "postgres") }
func (d dataDir) staging() string     { return d.cluster() + ".new" }
func (d dataDir) restoring() dataDir  { return dataDir(d.cluster() + ".restoring") }
func (d dataDir) log() string         { return d.cluster() + ".log" }
func (d dataDir) controlLock() string { return d.cluster() + ".control.lock" }
func (d dataDir) clientsLock() string { return d.cluster() + ".clients.lock" }
func (d dataDir) runningLock() string { return d.cluster() + ".running.lock" }
func (d dataDir) pidFile() string     { return filepath.Join(d.cluster(), "postmaster.pid") }

// create makes the directory if need be, and checks that a server run by owner can use it.
func (d dataDir) create(ctx context.Context, owner account) error {
	if err := makeDir(string(d), owner); err != nil {
		return err
	}
	info, err := os.Stat(string(d))
	if err != nil {
		return err
	}
	// Whoever owns the directory can replace what is in it.
	if other := ownerOf(info); other.uid != 0 && other.uid != owner.uid {
		return fmt.Errorf("%s belongs to %s: run the portal as that user, or choose another directory", d, other)
	}
	if owner.isSelf() {
		return nil
	}
	// Opening up an empty directory, such as mktemp's, gives nothing away. Any other is for its owner to open.
	if entries, err := os.ReadDir(string(d)); err == nil && len(entries) == 0 {
		if err := os.Chmod(string(d), info.Mode()|0o011); err != nil {
			return err
		}
	}
	return owner.checkAccess(ctx, string(d))
}

// makeDir is os.MkdirAll, except that whatever the umask, owner can pass through the directories that it makes.
func makeDir(path string, owner account) error {
	if owner.isSelf() {
		return os.MkdirAll(path, 0o700)
	}
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := makeDir(filepath.Dir(path), owner); err != nil {
		return err
	}
	const passable = 0o711
	if err := os.MkdirAll(path, passable); err != nil {
		return err
	}
	return os.Chmod(path, passable)
}

// major is the version of PostgreSQL that wrote the data.
func (d dataDir) major() (int, error) {
	path := filepath.Join(d.cluster(), "PG_VERSION")
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return noData, nil
	}
	if errors.Is(err, fs.ErrPermission) {
		return 0, fmt.Errorf("%w: run the portal as the user who created %s", err, d)
	}
	if err != nil {
		return 0, err
	}
	major, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || major <= noData {
		return 0, fmt.Errorf("%s does not hold a version number", path)
	}
	return major, nil
}

// recordedSocket reads where the last server listened from postmaster.pid, which a killed server leaves behind.
func (d dataDir) recordedSocket() (socket, bool) {
	const portLine, directoryLine = 3, 4
	text, err := os.ReadFile(d.pidFile())
	lines := strings.Split(string(text), "\n")
	if err != nil || len(lines) <= directoryLine || lines[directoryLine] == "" {
		return socket{}, false
	}
	return socket{dir: lines[directoryLine], port: lines[portLine]}, true
}

// removeStaleFiles removes the lock files of a server known to be dead. postgres would judge them by their process id,
// and refuse to start while a zombie or a stranger has that number.
func (d dataDir) removeStaleFiles() {
	if sock, recorded := d.recordedSocket(); recorded {
		sock.remove()
		_ = os.Remove(d.pidFile())
	} else if info, err := os.Stat(d.pidFile()); err == nil && info.Size() == 0 {
		_ = os.Remove(d.pidFile())
	}
}

// newLog begins a log, keeping the one before it.
func (d dataDir) newLog() (*os.File, error) {
	if err := os.Rename(d.log(), d.log()+".old"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return os.OpenFile(d.log(), os.O_WRONLY|os.O_CREATE|os.O_APPEND|syscall.O_NOFOLLOW, 0o600)
}

func (d dataDir) logTail() string {
	const length = 10
	text, err := os.ReadFile(d.log())
	if err != nil {
		return err.Error()
	}
	lines := slices.Collect(strings.Lines(string(text)))
	return strings.TrimSpace(strings.Join(lines[max(0, len(lines)-length):], ""))
}

// sync makes a rename in the directory survive a loss of power.
func (d dataDir) sync() error {
	dir, err := os.Open(string(d))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
