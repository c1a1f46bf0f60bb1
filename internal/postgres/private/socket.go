package private

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	role     = "portal"
	database = "postgres"
	// With no TCP listener, the port only names the socket's file.
	defaultPort = "5432"
	// macOS allows the least: 104 bytes with the terminator.
	maxSocketPath = 103
	// Not TMPDIR, which may itself be long.
	tempSocketRoot   = "/tmp"
	tempSocketPrefix = "gpuportal-socket-"
	probeTimeout     = 5 * time.Second
)

// PostgreSQL and its clients give commas, quotes and spaces a meaning in a socket's directory.
var plainPath = regexp.MustCompile(`^[\w./-]+$`)

// socket is where a server listens. Its directory is always closed to other users.
type socket struct {
	dir  string
	port string
}

// newSocket prefers a place beside the data, which is the same on every start and is seen by processes with a /tmp of
// their own, as under systemd.
func newSocket(dir dataDir, owner account) (socket, error) {
	beside := socket{dir: dir.cluster(), port: defaultPort}
	if len(beside.path()) <= maxSocketPath && plainPath.MatchString(beside.dir) {
		return beside, nil
	}
	temp, err := os.MkdirTemp(tempSocketRoot, tempSocketPrefix)
	if err != nil {
		return socket{}, err
	}
	return socket{dir: temp, port: defaultPort}, owner.chown(temp)
}

func (s socket) path() string {
	return filepath.Join(s.dir, ".s.PGSQL."+s.port)
}

func (s socket) url() string {
	query := url.Values{"host": {s.dir}, "port": {s.port}, "user": {role}, "sslmode": {"disable"}}
	return "postgres:///" + database + "?" + query.Encode()
}

func (s socket) dial(ctx context.Context) (net.Conn, error) {
	var dialer net.Dialer
	return dialer.DialContext(ctx, "unix", s.path())
}

// answers reports whether a server is listening, even one that is not ready.
func (s socket) answers(ctx context.Context) bool {
	conn, err := s.dial(ctx)
	if err != nil {
		return false
	}
	_ = conn.Close()
	return true
}

// ready reports whether the server takes connections. An error means that waiting will not help.
func (s socket) ready(ctx context.Context) (bool, error) {
	cfg, err := pgconn.ParseConfig(s.url())
	if err != nil {
		return false, err
	}
	cfg.ConnectTimeout = probeTimeout
	conn, err := pgconn.ConnectConfig(ctx, cfg)
	if err == nil {
		_ = conn.Close(ctx)
		return true, nil
	}
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	if refused && !pgerrcode.IsOperatorIntervention(refusal.Code) {
		return false, fmt.Errorf("the server refuses connections: %w", refusal)
	}
	return false, nil
}

// remove deletes the files of a server that is gone. Whatever stays behind, the next server reports.
func (s socket) remove() {
	_ = os.Remove(s.path())
	_ = os.Remove(s.path() + ".lock")
	s.removeTempDir()
}

// removeTempDir deletes the directory if it was made for the socket and is empty.
func (s socket) removeTempDir() {
	if filepath.Dir(s.dir) == tempSocketRoot && strings.HasPrefix(filepath.Base(s.dir), tempSocketPrefix) {
		_ = os.Remove(s.dir)
	}
}
