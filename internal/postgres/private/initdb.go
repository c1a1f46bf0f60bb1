package private

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// ensureCluster creates the server's data if there is none. It is built aside and renamed, so it is whole or absent.
func (s *Server) ensureCluster(ctx context.Context, running *fileLock) error {
	if major, err := s.dir.major(); err != nil || major != noData {
		return err
	}
	if err := os.Remove(s.dir.cluster()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is not PostgreSQL data; move it away, or choose another directory: %w", s.dir.cluster(), err)
	}

	staging := s.dir.staging()
	if err := os.RemoveAll(staging); err != nil {
		return err
	}
	if err := os.Mkdir(staging, 0o700); err != nil {
		return err
	}
	if err := s.account.chown(staging); err != nil {
		return err
	}
	// Trust is safe because only the owner can enter the socket's directory. The C locale sorts the same after any
	// upgrade of the system, so indexes stay valid.
	initdb := s.command(ctx, "initdb", "-D", staging, "--username="+role, "--auth-local=trust", "--auth-host=reject",
		"--encoding=UTF8", "--locale=C", "--data-checksums")
	initdb.ExtraFiles = []*os.File{running.file}
	if output, err := initdb.CombinedOutput(); err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return fmt.Errorf("initdb: %w\n%s", s.explain(err), output)
	}
	if err := os.Rename(staging, s.dir.cluster()); err != nil {
		return err
	}
	return s.dir.sync()
}
