package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"gpuportal/internal/account"
	"gpuportal/internal/catalog"
	"gpuportal/internal/cluster"
	"gpuportal/internal/usage"
	"gpuportal/web"
)

const defaultListen = "127.0.0.1:8080"

// heapFloor is a block that is never touched, and makes the collector wait for that much more garbage. A server holds so
// little that it would otherwise collect every few dozen requests. A higher GOGC would also multiply the peak of a large upload.
const heapFloor = 64 << 20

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
	accounts := account.New(db, time.Now)
	if err := accounts.Claim(ctx, config.Demo); err != nil {
		return err
	}
	sites, err := catalog.Open(ctx, db, log)
	if err != nil {
		return err
	}
	config.DB, config.Catalog, config.Accounts, config.Now = db, sites, accounts, time.Now
	config.Cluster = cluster.New(db, sites, time.Now)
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
		config.Mail = nil // Its news is made up, and anyone may be its admin.
		if err := fillDemo(ctx, config); err != nil {
			return err
		}
		background.Go(func() { demoCollector(config).Watch(ctx, log) })
	}
	// The loops read config, so nothing changes it from here on.
	background.Go(func() { sites.Watch(ctx) })
	background.Go(func() { accounts.Watch(ctx) })
	background.Go(func() { config.Cluster.Watch(ctx, log) })
	background.Go(func() { config.Cluster.WatchWaits(ctx, log) })
	background.Go(func() { newAlerts(config).Watch(ctx, log) })
	background.Go(func() { usage.New(db, sites).Watch(ctx, log) })
	background.Go(func() { config.Replays().Watch(ctx, log) })

	handler := web.New(config)
	defer runtime.KeepAlive(make([]byte, heapFloor))
	fmt.Fprintf(cmd.OutOrStdout(), "GPU Portal is ready at http://%s\n", listener.Addr())
	return serveUntilDone(ctx, listener, handler, log)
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
