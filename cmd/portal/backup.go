package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/private"
)

func newBackupCommand() *cobra.Command {
	var flags databaseFlags
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the private database into a new file",
		Long: `Copy the private database, as of one moment, into a new file, or with - to standard output.

The portal may be running. Nothing is migrated, so a new release can back up an old one's data. The file is in
pg_dump's custom format, and holds password hashes.`,
		Example: `  portal backup --data /var/lib/gpuportal portal-2026-10-01.dump`,
		Args:    takesOne("file, or -"),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, err := flags.onlyPrivate(`pg_dump --format=custom --file=FILE "$DATABASE_URL"`)
			switch {
			case err != nil:
				return err
			case args[0] != "-":
				return backUpToFile(cmd.Context(), dir, args[0])
			case isTerminal(os.Stdout):
				return errors.New("a backup is not text; send it to a file or a pipe")
			}
			return private.Dump(cmd.Context(), dir, cmd.OutOrStdout())
		},
	}
	flags.register(cmd)
	return cmd
}

// backUpToFile gives the file its name only once it is whole.
func backUpToFile(ctx context.Context, dataDir, path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists, and is never overwritten; choose another name", path)
	}
	partial, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".partial-")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	if err := errors.Join(private.Dump(ctx, dataDir, partial), partial.Sync(), partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), path)
}

func newRestoreCommand() *cobra.Command {
	var flags databaseFlags
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Make a private database from a backup",
		Long: `Make a private database from a file of portal backup or pg_dump --format=custom, or with - from standard input.

The directory must hold no database. An older backup is migrated, and one from a newer release is refused.
A restore that fails or is stopped leaves no database, and can be run again.`,
		Example: `  portal restore --data /var/lib/gpuportal portal-2026-10-01.dump`,
		Args:    takesOne("file, or -"),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, err := flags.onlyPrivate(`pg_restore --single-transaction --no-owner --no-privileges --dbname="$DATABASE_URL" FILE`)
			if err != nil {
				return err
			}
			dump := os.Stdin
			if args[0] != "-" {
				if dump, err = os.Open(args[0]); err != nil {
					return err
				}
				defer dump.Close()
			}
			if err := postgres.Restore(cmd.Context(), dir, dump); err != nil {
				return fmt.Errorf("nothing was restored: %w", err)
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Restored into %s.\n", dir)
			return err
		},
	}
	flags.register(cmd)
	return cmd
}

// onlyPrivate returns the data directory, or names the command that does the same for an outside server.
func (f *databaseFlags) onlyPrivate(instead string) (string, error) {
	config, err := f.config()
	if config.URL != "" {
		return "", errors.New("this is for the private database, and DATABASE_URL names another; for that one, run: " + instead)
	}
	return config.DataDir, err
}
