package private

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
)

// Dump writes the directory's database as of one moment, in pg_dump's custom format. Others may be using it.
func Dump(ctx context.Context, path string, to io.Writer) error {
	if err := CheckExists(path); err != nil {
		return err
	}
	s, err := Start(ctx, path)
	if err != nil {
		return err
	}
	dump := s.command(ctx, "pg_dump", "--format=custom", "--dbname="+s.URL())
	dump.Stdout = to
	return errors.Join(s.runClient(dump), s.Close())
}

// Restore makes a dump the database of a directory that has none. It loads the dump into another directory, calls check
// with that database's URL, and only then moves it into place, so a failure or a kill leaves no database. Others who
// open the directory meanwhile wait.
func Restore(ctx context.Context, path string, dump io.Reader, check func(url string) error) error {
	target, err := prepare(ctx, path)
	if err != nil {
		return err
	}
	control, err := waitForLock(ctx, target.dir.controlLock(), exclusive)
	if err != nil {
		return err
	}
	defer control.release()
	major, err := target.dir.major()
	if err != nil {
		return err
	}
	if major != noData {
		return fmt.Errorf("%s already holds a database, which is never overwritten: stop the portal and move %s away, "+
			"or choose another directory with --data", target.dir, target.dir.cluster())
	}

	aside := target.dir.restoring()
	if err := discard(ctx, aside); err != nil {
		return err
	}
	err = load(ctx, aside, dump, check)
	if err == nil {
		err = os.Rename(aside.cluster(), target.dir.cluster())
	}
	return errors.Join(err, target.dir.sync(), os.RemoveAll(string(aside)))
}

// discard removes what a killed restore left, whose server may still be running.
func discard(ctx context.Context, dir dataDir) error {
	if running, err := tryLock(dir.runningLock(), exclusive); err == nil {
		running.release()
	} else if errors.Is(err, errLockHeld) {
		s, err := Start(ctx, string(dir))
		if err != nil {
			return err
		}
		if err := s.Close(); err != nil {
			return err
		}
	}
	return os.RemoveAll(string(dir))
}

func load(ctx context.Context, dir dataDir, dump io.Reader, check func(url string) error) error {
	s, err := Start(ctx, string(dir))
	if err != nil {
		return err
	}
	// A dump from an outside server names roles and tablespaces that this one lacks.
	restore := s.command(ctx, "pg_restore", "--single-transaction", "--no-owner", "--no-privileges", "--no-tablespaces", "--dbname="+s.URL())
	restore.Stdin = dump
	if err = s.runClient(restore); err == nil {
		err = check(s.URL())
	}
	return errors.Join(err, s.Close())
}

// runClient runs a program such as pg_dump. What it writes to standard error already names it, so that is the whole error.
func (s *Server) runClient(cmd *exec.Cmd) error {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	err := cmd.Run()
	if err != nil && stderr.Len() > 0 {
		return errors.New(string(bytes.TrimSpace(stderr.Bytes())))
	}
	return s.explain(err)
}
