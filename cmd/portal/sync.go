package main

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"gpuportal/internal/collector"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/slurm/slurmsync"
	"gpuportal/internal/site"
	"gpuportal/web/api"
)

// slurmTimeout is how long one of Slurm's commands may take.
const slurmTimeout = 5 * time.Minute

type syncFlags struct {
	server  serverFlag
	token   tokenFlag
	site    string
	options slurmsync.Options
	apply   bool
}

func newSyncCommand() *cobra.Command {
	var f syncFlags
	cmd := &cobra.Command{
		Use:   "sync --site SITE [--apply]",
		Short: "Make Slurm's accounts and members follow a portal's projects",
		Long: `Print the sacctmgr commands that make Slurm's accounts and members follow a portal's projects, or run them.

It adds accounts and members, and removes members who have left. If the site refuses exhausted projects, it stops them,
and starts them again after a top-up. It touches only this cluster and the portal's own accounts, and never ends a job.

Without --force, it removes no member if those to be removed are ` + slurmsync.LargeChange + `.
The same holds for the accounts to be stopped.

Run it on the cluster, as an operator or administrator of Slurm, with a service token from --token-file or
PORTAL_TOKEN. Make one on the portal's host:

  portal user token sync --scope projects:read --site SITE --days 366`,
		Example: `  portal sync --server https://portal.example.org --site SITE --token-file token
  portal sync --server https://portal.example.org --site SITE --parent projects --apply`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.sync(cmd) },
	}
	flags := cmd.Flags()
	f.server.register(cmd)
	f.token.register(cmd)
	flags.StringVar(&f.site, "site", "", "the `SITE` that this cluster is")
	flags.StringVar(&f.options.Parent, "parent", "root", "the `ACCOUNT` under which new accounts are made")
	flags.BoolVar(&f.apply, "apply", false, "run the commands")
	flags.BoolVar(&f.options.Force, "force", false, "go on with a change however large it is")
	return cmd
}

func (f *syncFlags) sync(cmd *cobra.Command) error {
	ctx, run := cmd.Context(), collector.Runner(slurmTimeout)
	roster, err := f.roster(cmd)
	if err != nil {
		return err
	}
	cluster, err := slurmsync.Inspect(ctx, run)
	if err != nil {
		return err
	}
	plan, err := slurmsync.Make(roster, cluster, f.options)
	if err != nil {
		return err
	}
	// Standard output holds only what a shell could run.
	show := func(c slurmsync.Command) {
		for _, reason := range c.Reasons {
			fmt.Fprintln(cmd.OutOrStdout(), "#", escapeControls(reason))
		}
		fmt.Fprintln(cmd.OutOrStdout(), c)
	}
	for _, warning := range plan.Warnings {
		cmd.PrintErrln(escapeControls(warning))
	}
	switch {
	case plan.Commands == nil && plan.HeldBack == nil:
		cmd.PrintErrf("Nothing to change on %s, for %s.\n", cluster.Name, job.Count(len(roster.Projects), "project"))
	case f.apply:
		err = slurmsync.Apply(ctx, run, plan.Commands, show)
	default:
		for _, c := range plan.Commands {
			show(c)
		}
		cmd.PrintErrln("Nothing was changed. Add --apply to run the commands.")
	}
	if plan.HeldBack != nil {
		return errors.Join(err, fmt.Errorf("held back %s, since that is %s; check the portal, and go on with --force",
			job.List(plan.HeldBack, "and"), slurmsync.LargeChange))
	}
	return err
}

func (f *syncFlags) roster(cmd *cobra.Command) (none slurmsync.Roster, _ error) {
	if f.site == "" {
		return none, errors.New("give --site, the id that this cluster has in the portal")
	}
	portal, err := f.server.remote()
	if err != nil {
		return none, err
	}
	if portal.token, err = f.token.read(cmd); err != nil {
		return none, err
	}
	answer, err := callRemote[api.Roster](cmd.Context(), portal, http.MethodGet, portal.siteRoute(f.site, "roster"), nil)
	switch {
	case err != nil:
		return none, err
	case answer.Projects == nil:
		return none, portal.errNoPortal("with no projects")
	case answer.Scheduler != site.Slurm:
		return none, fmt.Errorf("%s runs PBS, where the submit hook checks members and funds, so there is nothing to sync; see portal hook pbs --help", f.site)
	}
	return answer.ForSync(), nil
}
