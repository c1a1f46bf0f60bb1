package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"gpuportal/internal/alert"
	"gpuportal/internal/catalog"
	"gpuportal/internal/demo"
	"gpuportal/internal/stores"
	"gpuportal/web"
	"gpuportal/web/alerts"
)

const defaultListen = "127.0.0.1:8080"

type serveFlags struct {
	database      databaseFlags
	listen        string
	metricsListen string
	exposeDemo    bool
}

func newServeCommand() *cobra.Command {
	var flags serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the web portal",
		Long: `Run the web portal.

It migrates the database, loads the built-in sites into a new one, and stops cleanly on SIGTERM.

` + settingsHelp(),
		Example: `  portal serve --demo
  portal serve --listen 0.0.0.0:8080 --data /srv/gpuportal
  DATABASE_URL=postgres://portal@db.example.org/portal portal serve`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return flags.serve(cmd) },
	}
	flags.database.creates = always
	flags.database.register(cmd)
	cmd.Flags().StringVar(&flags.listen, "listen", defaultListen, "the `HOST:PORT` to serve on")
	cmd.Flags().StringVar(&flags.metricsListen, "metrics-listen", "", "the `HOST:PORT` to serve /metrics on, for Prometheus")
	cmd.Flags().BoolVar(&flags.exposeDemo, "expose-demo", false, "let the demo listen beyond loopback, though anyone who reaches it can be its admin")
	return cmd
}

func (f *serveFlags) serve(cmd *cobra.Command) (err error) {
	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	config, err := f.settings(cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	log := config.Log
	slog.SetDefault(log)
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", f.listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()
	db, err := f.database.open(ctx)
	if err != nil {
		return err
	}
	var background sync.WaitGroup
	defer func() {
		stop()
		background.Wait()
		err = errors.Join(err, db.Close())
	}()
	if config.Demo {
		config.Mail = nil // Its news is made up, and anyone may be its admin.
	}
	sites, err := catalog.Open(ctx, db, log)
	if err != nil {
		return err
	}
	alertLink := func(a alert.Alert) string { return config.URL + alerts.Address(a) }
	config.Stores = stores.New(db, sites, time.Now, alert.Mail{Sender: config.Mail, Link: alertLink})
	if err := config.Accounts.Claim(ctx, config.Demo); err != nil {
		return err
	}
	if err := prepareAccounts(ctx, config); err != nil {
		return err
	}
	if err := f.serveMetrics(ctx, &config, &background); err != nil {
		return err
	}
	running, cutOff := context.WithCancel(context.WithoutCancel(ctx))
	defer cutOff()
	config.Running = running
	if config.Demo {
		samples := demo.Collector{Stores: config.Stores}
		if err := fillDemo(ctx, samples); err != nil {
			return err
		}
		background.Go(func() { samples.Watch(ctx, log) })
	}
	startLoops(ctx, config, &background)

	collectLessOften()
	handler := web.New(config)
	fmt.Fprintf(cmd.OutOrStdout(), "GPU Portal is ready at http://%s\n", listener.Addr())
	return serveUntilDone(ctx, listener, handler, log)
}

// startLoops begins the work that every server does in the background, until ctx ends.
func startLoops(ctx context.Context, c web.Config, background *sync.WaitGroup) {
	background.Go(func() { c.Catalog.Watch(ctx) })
	background.Go(func() { c.Accounts.Watch(ctx) })
	background.Go(func() { c.Cluster.Watch(ctx, c.Log) })
	background.Go(func() { c.Cluster.WatchWaits(ctx, c.Log) })
	background.Go(func() { c.Alerts.Watch(ctx, c.Log) })
	background.Go(func() { c.Ledger.Watch(ctx, c.Log) })
	background.Go(func() { c.Accuracy.Watch(ctx, c.Log) })
	background.Go(func() { c.Replays.Watch(ctx, c.Log) })
}

// serveUntilDone gives requests in flight a few seconds to finish once ctx ends.
func serveUntilDone(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       web.RequestTime,
		WriteTimeout:      web.RequestTime,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 8*time.Second)
	defer cancel()
	if err := server.Shutdown(grace); err != nil {
		log.Warn("cutting off requests that did not finish", "error", err)
		return server.Close()
	}
	return nil
}
