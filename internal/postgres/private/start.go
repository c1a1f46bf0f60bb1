package private

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"time"
)

// ensureRunning returns once a server takes connections, whoever started it. The caller holds the control lock.
func (s *Server) ensureRunning(ctx context.Context) error {
	launched := false
	lastAnswer := time.Now()
	for {
		sock, recorded := s.dir.recordedSocket()
		if recorded && sock.answers(ctx) {
			// Recovery from a crash takes as long as it takes, so a server that answers is given time.
			lastAnswer = time.Now()
			if ready, err := sock.ready(ctx); ready || err != nil {
				s.socket.Store(&sock)
				return err
			}
		} else if ctx.Err() == nil {
			running, err := tryLock(s.dir.runningLock(), exclusive)
			switch {
			case err == nil && launched:
				running.release()
				s.dir.removeStaleFiles()
				return fmt.Errorf("postgres exited; %s ends:\n%s", s.dir.log(), s.dir.logTail())
			case err == nil:
				if err := s.launch(ctx, running); err != nil {
					return err
				}
				launched = true
				lastAnswer = time.Now()
			case !errors.Is(err, errLockHeld):
				return err
			case time.Since(lastAnswer) > waitTimeout:
				return fmt.Errorf("PostgreSQL processes are using %s but do not answer; they may be on another machine "+
					"that shares the directory, or left from a crash (`lsof %s` lists those)", s.dir, s.dir.runningLock())
			}
		}
		if err := pause(ctx); err != nil {
			return err
		}
	}
}

// launch starts postgres and hands it the running lock.
func (s *Server) launch(ctx context.Context, running *fileLock) error {
	defer running.leaveToChildren()

	s.dir.removeStaleFiles()
	if err := s.ensureCluster(ctx, running); err != nil {
		return err
	}
	log, err := s.dir.newLog()
	if err != nil {
		return err
	}
	defer log.Close()
	sock, err := newSocket(s.dir, s.account)
	if err != nil {
		return err
	}

	// The server outlives this call, and this process too if others are using it.
	postgres := s.command(context.WithoutCancel(ctx), "postgres", "-D", s.dir.cluster(),
		"-c", "listen_addresses=",
		"-c", "unix_socket_directories="+sock.dir,
		"-c", "unix_socket_permissions=0700",
		"-c", "port="+sock.port,
		"-c", "fsync="+strconv.FormatBool(!s.disposable),
	)
	postgres.Stdout, postgres.Stderr = log, log
	postgres.ExtraFiles = []*os.File{running.file}
	if err := postgres.Start(); err != nil {
		sock.remove()
		return s.explain(err)
	}
	s.launched.Store(true)
	go func() {
		// How it ended is in its log. A directory made for its socket is empty unless it was killed.
		_ = postgres.Wait()
		sock.removeTempDir()
	}()
	return nil
}

func (s *Server) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	return s.account.command(ctx, s.programs.path(program), args...)
}

// explain adds the likely cause to a failure to run one of PostgreSQL's programs.
func (s *Server) explain(err error) error {
	if errors.Is(err, os.ErrPermission) {
		return fmt.Errorf("%w: the user %s must be able to run the programs in %s", err, s.account, s.programs.dir)
	}
	return err
}
