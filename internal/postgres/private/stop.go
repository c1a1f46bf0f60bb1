package private

import (
	"context"
	"errors"
	"fmt"
)

// stopIfUnused stops the server unless someone holds the clients lock. The caller holds the control lock.
func (s *Server) stopIfUnused(ctx context.Context) error {
	clients, err := tryLock(s.dir.clientsLock(), exclusive)
	if errors.Is(err, errLockHeld) {
		return nil
	}
	if err != nil {
		return err
	}
	defer clients.release()

	ctx, cancel := context.WithTimeout(ctx, waitTimeout)
	defer cancel()
	signalled := false
	var signalErr error
	for {
		running, err := tryLock(s.dir.runningLock(), exclusive)
		if err == nil {
			running.release()
			if sock := s.socket.Load(); sock != nil {
				sock.removeTempDir()
			}
			return nil
		}
		if !errors.Is(err, errLockHeld) {
			return err
		}
		// Only an answer proves that the recorded process id is still the server's.
		if sock, recorded := s.dir.recordedSocket(); !signalled && recorded && sock.answers(ctx) {
			signalled = true
			// A failure of pg_ctl matters only if the server stays: it may just have gone by itself.
			signalErr = s.signalStop(ctx)
		}
		if pause(ctx) != nil {
			return errors.Join(fmt.Errorf("it is still running; see %s", s.dir.log()), signalErr)
		}
	}
}

func (s *Server) signalStop(ctx context.Context) error {
	output, err := s.command(ctx, "pg_ctl", "stop", "-D", s.dir.cluster(), "--mode=fast", "--no-wait").CombinedOutput()
	if err != nil {
		return fmt.Errorf("pg_ctl: %w\n%s", err, output)
	}
	return nil
}
