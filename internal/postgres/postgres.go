// Package postgres opens and migrates the portal's database, and offers transactions and notifications on it.
package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"gpuportal/internal/postgres/private"
	"gpuportal/migrations"
)

// Config says where the database is.
type Config struct {
	// URL names a PostgreSQL server, in either of libpq's forms. The PG* variables fill in what it leaves out.
	URL string
	// DataDir holds the private server, which is used when URL is empty.
	DataDir string
	// Existing makes Open fail with ErrNoDatabase where it would make a new database.
	Existing bool
}

// ErrNoDatabase is wrapped by the error for a directory or a server's database that the portal has never used.
var ErrNoDatabase = private.ErrNoDatabase

// DB is an open database whose schema is current.
type DB struct {
	Pool *pgxpool.Pool

	server *private.Server // nil with an outside server
}

// Open connects to the database, starting or adopting the private server if there is no URL, and migrates it.
func Open(ctx context.Context, cfg Config) (*DB, error) {
	db := &DB{}
	if err := db.connect(ctx, cfg); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	if err := migrateUp(ctx, db.Pool.Config().ConnConfig, migrations.Files); err != nil {
		return nil, errors.Join(fmt.Errorf("migrate the database: %w", err), db.Close())
	}
	return db, nil
}

func (db *DB) connect(ctx context.Context, cfg Config) error {
	url := cfg.URL
	if url == "" && cfg.Existing {
		if err := private.CheckExists(cfg.DataDir); err != nil {
			return err
		}
	}
	if url == "" {
		server, err := private.Start(ctx, cfg.DataDir)
		if err != nil {
			return err
		}
		db.server = server
		url = server.URL()
	}
	poolConfig, err := parseURL(url)
	if err != nil {
		return err
	}
	if db.server != nil {
		poolConfig.ConnConfig.DialFunc = db.server.Dial
	}
	poolConfig.AfterConnect = prepareConnection
	db.Pool, err = pgxpool.NewWithConfig(ctx, poolConfig)
	if err == nil {
		err = db.Pool.Ping(ctx)
	}
	if err != nil {
		return fmt.Errorf("connect to the database: %w", err)
	}
	if cfg.Existing {
		return db.checkMigrated(ctx)
	}
	return nil
}

// prepareConnection turns JIT off. The planner overrates queries that look each live job up in the ledger, and would spend
// a second compiling one that runs in a twentieth of that. It is no startup parameter, since PgBouncer would refuse that.
func prepareConnection(ctx context.Context, conn *pgx.Conn) error {
	if _, err := conn.Exec(ctx, "SET jit = off"); err != nil {
		return err
	}
	return registerAmounts(ctx, conn)
}

// InTx runs fn in a transaction, which commits if fn returns nil and rolls back if it fails or panics.
func (db *DB) InTx(ctx context.Context, fn func(pgx.Tx) error) error {
	return pgx.BeginFunc(ctx, db.Pool, fn)
}

// InSnapshot runs fn in a transaction that changes nothing, and sees the database as of one moment.
func (db *DB) InSnapshot(ctx context.Context, fn func(pgx.Tx) error) error {
	return pgx.BeginTxFunc(ctx, db.Pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, fn)
}

// Close closes the pool, and stops the private server if no other process uses it. Closing twice is harmless.
func (db *DB) Close() error {
	if db.Pool != nil {
		db.Pool.Close()
	}
	if db.server != nil {
		return db.server.Close()
	}
	return nil
}
