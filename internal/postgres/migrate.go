package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/golang-migrate/migrate/v4"
	"github.com/golang-migrate/migrate/v4/database"
	migratepgx "github.com/golang-migrate/migrate/v4/database/pgx/v5"
	"github.com/golang-migrate/migrate/v4/source"
	"github.com/golang-migrate/migrate/v4/source/iofs"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	queries "gpuportal/internal/postgres/db"
)

// Another process holds the migration lock for as long as its migration takes.
const migrationLockTimeout = 24 * time.Hour

// migrateUp applies the migrations in files that the database lacks. Processes take turns under an advisory lock.
func migrateUp(ctx context.Context, cfg *pgx.ConnConfig, files fs.FS) error {
	src, err := iofs.New(files, ".")
	if err != nil {
		return err
	}
	defer src.Close()
	// The files' numbers are padded with zeros, so the last by name is the newest. The pattern cannot fail.
	names, _ := fs.Glob(files, "*.up.sql")
	newest, err := source.Parse(names[len(names)-1])
	if err != nil {
		return err
	}

	// The driver takes no context, so the only way to interrupt it is to cut its connection.
	running, finish := context.WithCancel(ctx)
	defer finish()
	sqlDB := stdlib.OpenDB(*cfg, stdlib.OptionAfterConnect(func(_ context.Context, conn *pgx.Conn) error {
		socket := conn.PgConn().Conn()
		context.AfterFunc(running, func() { _ = socket.Close() })
		return nil
	}))
	defer sqlDB.Close()

	driver, err := migratepgx.WithInstance(sqlDB, &migratepgx.Config{})
	if err != nil {
		return errors.Join(ctx.Err(), err)
	}
	defer driver.Close()

	migrator, err := migrate.NewWithInstance("iofs", src, "pgx5", &atomicDriver{Driver: driver, newest: newest.Version})
	if err != nil {
		return err
	}
	migrator.LockTimeout = migrationLockTimeout
	if err := migrator.Up(); err != nil && !errors.Is(err, migrate.ErrNoChange) {
		return errors.Join(ctx.Err(), err)
	}
	return nil
}

// checkMigrated refuses a database in which no migration has ever begun.
func (db *DB) checkMigrated(ctx context.Context) error {
	migrated, err := queries.New(db.Pool).TableExists(ctx, migratepgx.DefaultMigrationsTable)
	if err == nil && !migrated {
		return fmt.Errorf("%s %w of the portal's; portal serve makes one", db.Pool.Config().ConnConfig.Database, ErrNoDatabase)
	}
	return err
}

// atomicDriver commits each migration together with its version. Left alone, golang-migrate first commits a "dirty"
// flag, and after a kill refuses the database until someone has repaired it by hand.
type atomicDriver struct {
	database.Driver

	newest uint
	target int
}

func (d *atomicDriver) SetVersion(version int, dirty bool) error {
	if dirty {
		d.target = version
		return nil
	}
	return d.Driver.SetVersion(version, false)
}

// Run relies on PostgreSQL running the statements of one query as one transaction. The version comes first, so that it
// also belongs to a transaction that the file opens itself, and shares the file's first line, to keep its numbering.
func (d *atomicDriver) Run(migration io.Reader) error {
	setVersion := fmt.Sprintf("DELETE FROM %[1]s; INSERT INTO %[1]s (version, dirty) VALUES (%[2]d, false); ",
		migratepgx.DefaultMigrationsTable, d.target)
	err := d.Driver.Run(io.MultiReader(strings.NewReader(setVersion), migration))
	if failed, ok := errors.AsType[database.Error](err); ok {
		// The driver's own message quotes the whole file.
		if failed.Line > 0 {
			return fmt.Errorf("migration %d, line %d: %w", d.target, failed.Line, failed.OrigErr)
		}
		return fmt.Errorf("migration %d: %w", d.target, failed.OrigErr)
	}
	return err
}

// Version refuses a database that a later release has migrated.
func (d *atomicDriver) Version() (int, bool, error) {
	version, dirty, err := d.Driver.Version()
	if err == nil && version > 0 && uint(version) > d.newest {
		return 0, false, fmt.Errorf("the database is newer than this program: its schema is version %d, and the program "+
			"knows up to %d; run the newer release, or restore a backup from before the upgrade", version, d.newest)
	}
	return version, dirty, err
}
