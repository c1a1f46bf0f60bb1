package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/spf13/cobra"

	"gpuportal/internal/alert"
	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/private"
	"gpuportal/internal/site"
	"gpuportal/internal/stores"
)

// databaseFlags choose the database for a command that needs one.
type databaseFlags struct {
	dataDir string
	demo    bool
	creates creation
}

// creation says whether a command makes a database where there is none.
type creation int

const (
	never creation = iota
	always
	// unlessForPortal is for a command whose work would be lost in a new default database, while PORTAL_URL names the portal that is meant.
	unlessForPortal
)

// defaultDataDir is replaced in tests, which must keep out of the system's directory.
var defaultDataDir = private.DefaultDir

func (f *databaseFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.dataDir, "data", "", "the `DIR` of the private PostgreSQL server, which is used when DATABASE_URL is not set")
	cmd.Flags().BoolVar(&f.demo, "demo", false, "use the demo, which has a default data directory of its own")
}

func (f *databaseFlags) config() (config postgres.Config, err error) {
	config = postgres.Config{URL: os.Getenv("DATABASE_URL"), DataDir: f.dataDir}
	config.Existing = f.creates == never || f.creates == unlessForPortal && os.Getenv("PORTAL_URL") != "" && !f.named()
	if config.URL == "" && config.DataDir == "" {
		config.DataDir, err = defaultDataDir(f.demo)
	}
	return config, err
}

// named reports whether the user chose a database, and did not leave it to the default.
func (f *databaseFlags) named() bool {
	return f.dataDir != "" || f.demo || os.Getenv("DATABASE_URL") != ""
}

// looksMistyped reports whether --data names a directory that is not there.
func (f *databaseFlags) looksMistyped() bool {
	_, err := os.Stat(f.dataDir)
	return f.dataDir != "" && err != nil
}

// open connects to the database and migrates it. The caller closes it.
func (f *databaseFlags) open(ctx context.Context) (*postgres.DB, error) {
	config, err := f.config()
	if err != nil {
		return nil, err
	}
	if config.URL == "" && !config.Existing && errors.Is(private.CheckExists(config.DataDir), private.ErrNoDatabase) {
		fmt.Fprintf(os.Stderr, "Making a new database in %s\n", escapeControls(config.DataDir))
	}
	database, err := postgres.Open(ctx, config)
	if errors.Is(err, postgres.ErrNoDatabase) && f.creates == unlessForPortal {
		return nil, fmt.Errorf("PORTAL_URL names a portal, but this command writes to its database directly, and %w", err)
	}
	return database, err
}

// withStores runs a command's work on the stores of its database. With --demo it claims that database as the demo's.
func withStores(cmd *cobra.Command, flags *databaseFlags, use func(stores.Stores) error) error {
	ctx := cmd.Context()
	database, err := flags.open(ctx)
	if err != nil {
		return err
	}
	sites, err := catalog.Open(ctx, database, slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)))
	all := stores.New(database, sites, time.Now, alert.Mail{})
	if err == nil && flags.demo {
		err = all.Accounts.Claim(ctx, true)
	}
	if err == nil {
		err = use(all)
	}
	// Joining would hide a bare errInputFault.
	if closeErr := database.Close(); closeErr != nil {
		return errors.Join(err, closeErr)
	}
	return err
}

// withSite is withStores for a command about the site that --site names.
func withSite(cmd *cobra.Command, flags *databaseFlags, siteID string, use func(stores.Stores, *site.Site) error) error {
	if siteID == "" {
		return errors.New("give --site; see portal site list")
	}
	return withStores(cmd, flags, func(all stores.Stores) error {
		s, found := all.Catalog.Site(siteID, all.Now())
		if !found {
			return fmt.Errorf("there is no site %s; see portal site list", job.Quote(siteID))
		}
		return use(all, s)
	})
}
