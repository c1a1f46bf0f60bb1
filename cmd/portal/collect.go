package main

import (
	"errors"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gpuportal/internal/collector"
	"gpuportal/internal/job"
)

type collectFlags struct {
	config     collector.Config
	server     serverFlag
	token      tokenFlag
	prometheus prometheusFlags
	since      string
	accounting []string
	once       bool
}

func newCollectCommand() *cobra.Command {
	var f collectFlags
	cmd := &cobra.Command{
		Use:   "collect --server URL --site SITE",
		Short: "Send a cluster's nodes, jobs and finished runs to a portal",
		Long: `Send a cluster's nodes, jobs and finished runs to a portal, every interval or once.

Run it where the scheduler's commands work, as a user who may see every job. It only reads, keeps nothing on the
cluster, and catches up after an outage. Job environments and paths are never sent.

With --prometheus, it also sends what the GPUs of running jobs and finished runs did. At its start, it says what it found there.

It takes a service token from --token-file or PORTAL_TOKEN. Make one on the portal's host:

  portal user token collector --scope collect --site SITE --days 366`,
		Example: `  portal collect --server https://portal.example.org --site SITE --token-file token --once
  portal collect --server https://portal.example.org --site SITE --only pbs1 --accounting /var/spool/pbs/server_priv/accounting
  portal collect --server https://portal.example.org --site SITE --token-file token --prometheus https://prometheus.example.org`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.collect(cmd) },
	}
	flags := cmd.Flags()
	f.server.register(cmd)
	flags.StringVar(&f.config.Portal.Site, "site", "", "the `SITE` that this cluster is")
	f.token.register(cmd)
	flags.BoolVar(&f.once, "once", false, "report once and exit, as from cron")
	flags.DurationVar(&f.config.Interval, "interval", time.Minute, "the `TIME` between reports, also with --once")
	flags.DurationVar(&f.config.Timeout, "timeout", 2*time.Minute, "the `TIME` that one command or query may take")
	flags.StringSliceVar(&f.config.Only, "only", nil, "a PBS server or Slurm cluster to collect, by its `NAME` in the site; all by default")
	flags.StringArrayVar(&f.accounting, "accounting", nil, "PBS's logs, as `[NAME=]DIR` (default "+collector.DefaultAccounting+")")
	flags.BoolVar(&f.config.NoAccounting, "no-accounting", false, "send only nodes and live jobs")
	flags.StringVar(&f.since, "since", "", "read the accounting from this `DAY`, such as 2026-10-01, again if need be")
	f.prometheus.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("no-accounting", "accounting")
	cmd.MarkFlagsMutuallyExclusive("no-accounting", "since")
	return cmd
}

func (f *collectFlags) collect(cmd *cobra.Command) error {
	if err := f.complete(cmd); err != nil {
		return err
	}
	level := slog.LevelInfo
	if f.once && isTerminal(os.Stderr) {
		level = slog.LevelDebug
	}
	f.config.Now = time.Now
	f.config.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: level}))
	if f.once {
		return collector.Once(cmd.Context(), f.config)
	}
	return collector.Watch(cmd.Context(), f.config)
}

func (f *collectFlags) complete(cmd *cobra.Command) error {
	c := &f.config
	portal, err := f.server.remote()
	switch {
	case err != nil:
		return err
	case c.Portal.Site == "":
		return errors.New("give --site, the id that this cluster has in the portal")
	case c.Interval < time.Second || c.Interval > job.Day:
		return errors.New("--interval takes a time from 1s to 24h")
	case c.Timeout <= 0:
		return errors.New("--timeout takes a time such as 2m")
	}
	if f.since != "" {
		c.Since, err = time.ParseInLocation(time.DateOnly, f.since, time.Local)
		if err != nil || c.Since.After(time.Now()) || c.Since.Year() < 2000 {
			return errors.New("--since takes a day from 2000 up to today, such as 2026-10-01")
		}
	}
	c.Accounting = map[string]string{}
	for _, given := range f.accounting {
		name, dir, named := strings.Cut(given, "=")
		if !named || strings.Contains(name, "/") {
			name, dir = "", given
		}
		c.Accounting[name] = dir
	}
	c.Portal.Address = portal.base
	c.Portal.Token, err = f.token.read(cmd)
	if err != nil {
		return err
	}
	c.Prometheus, err = f.prometheus.read(c.Portal.Token, c.Timeout)
	return err
}
