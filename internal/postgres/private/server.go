// Package private runs a PostgreSQL server of the portal's own from the machine's binaries, on a Unix socket only.
//
// Processes that share a data directory share its server. They agree through three file locks, which the kernel
// releases however a process ends:
//
//   - control is held by the one process that is starting, adopting or stopping the server.
//   - clients is shared by all who use the server, so whoever can take it alone is the last.
//   - running is inherited by initdb, postgres and their children, so it is free only once all of them are gone.
//     Unlike a process id, it is not fooled by a zombie or by a number that has been reused.
package private

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"
)

const (
	// waitTimeout bounds a wait for processes that show no sign of progress.
	waitTimeout  = time.Minute
	pollInterval = 10 * time.Millisecond
)

// Server is one client's hold on the private server of a data directory.
type Server struct {
	dir        dataDir
	account    account
	programs   installation
	disposable bool
	clients    *fileLock
	socket     atomic.Pointer[socket]
	launched   atomic.Bool
	closed     atomic.Bool
}

// Start adopts the server that is running in the directory, or starts one, creating the directory and its data if need be.
func Start(ctx context.Context, path string) (*Server, error) {
	return open(ctx, path, false)
}

// StartDisposable is Start for test data. A server that it starts never waits for the disk, so a loss of power may ruin the data.
func StartDisposable(ctx context.Context, path string) (*Server, error) {
	return open(ctx, path, true)
}

func open(ctx context.Context, path string, disposable bool) (*Server, error) {
	s, err := prepare(ctx, path)
	if err == nil {
		s.disposable = disposable
		err = s.join(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("start the private PostgreSQL: %w", err)
	}
	return s, nil
}

func prepare(ctx context.Context, path string) (*Server, error) {
	dir, err := newDataDir(path)
	if err != nil {
		return nil, err
	}
	programs, err := installationFor(ctx, dir, searchPath())
	if err != nil {
		return nil, err
	}
	owner, err := accountFor(dir)
	if err != nil {
		return nil, err
	}
	if err := dir.create(ctx, owner); err != nil {
		return nil, err
	}
	return &Server{dir: dir, account: owner, programs: programs}, nil
}

func (s *Server) join(ctx context.Context) error {
	control, err := waitForLock(ctx, s.dir.controlLock(), exclusive)
	if err != nil {
		return err
	}
	defer control.release()

	if s.clients, err = waitForLock(ctx, s.dir.clientsLock(), shared); err != nil {
		return err
	}
	if err = s.ensureRunning(ctx); err == nil {
		return nil
	}
	s.clients.release()
	if s.launched.Load() {
		err = errors.Join(err, s.stopIfUnused(context.WithoutCancel(ctx)))
	}
	return err
}

// URL is the connection string of the server's database.
func (s *Server) URL() string {
	return s.socket.Load().url()
}

// Dial connects to the server, restarting it first if it has died. It ignores the network and address, which are there
// so that it can be pgx's DialFunc.
func (s *Server) Dial(ctx context.Context, _, _ string) (net.Conn, error) {
	if conn, err := s.socket.Load().dial(ctx); err == nil {
		return conn, nil
	}
	control, err := waitForLock(ctx, s.dir.controlLock(), exclusive)
	if err != nil {
		return nil, err
	}
	defer control.release()

	if s.closed.Load() {
		return nil, net.ErrClosed
	}
	if err := s.ensureRunning(ctx); err != nil {
		return nil, fmt.Errorf("restart the private PostgreSQL: %w", err)
	}
	return s.socket.Load().dial(ctx)
}

// Close gives up the hold, and stops the server if it was the last. Closing twice is harmless.
func (s *Server) Close() error {
	if s.closed.Swap(true) {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), waitTimeout)
	defer cancel()

	control, err := waitForLock(ctx, s.dir.controlLock(), exclusive)
	s.clients.release()
	if err == nil {
		defer control.release()
		err = s.stopIfUnused(ctx)
	}
	if err != nil {
		return fmt.Errorf("stop the private PostgreSQL: %w", err)
	}
	return nil
}

// pause waits between two looks at something that gives no notice of a change.
func pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pollInterval):
		return nil
	}
}
