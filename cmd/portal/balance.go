package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"gpuportal/internal/job"
	"gpuportal/web/api"
)

type balanceFlags struct {
	server            serverFlag
	site, check, unit string
	json, onDemand    bool
}

func newBalanceCommand() *cobra.Command {
	var flags balanceFlags
	cmd := &cobra.Command{
		Use:   "balance",
		Short: "Show your projects' balances",
		Long: `Show your projects' balances, from a running portal.

On a login node that runs portal hook serve, it needs neither an address nor a token.
Elsewhere it needs an API token with the scope balances:read in PORTAL_TOKEN. Make one in the portal, under your name.
With --check it exits 1 if that project is exhausted, 0 if it is not, and 2 if it cannot tell.
With --ondemand it prints the file that Open OnDemand's balance warnings read, which needs an admin's or a service's token.`,
		Example: `  portal balance --server https://portal.example.org
  PORTAL_URL=https://portal.example.org portal balance --check PROJECT
  portal balance --ondemand --site SITE > balances.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return flags.run(cmd) },
	}
	flags.server.register(cmd)
	cmd.Flags().StringVar(&flags.site, "site", "", "only the projects of this `SITE`")
	cmd.Flags().StringVar(&flags.check, "check", "", "only this `PROJECT`, and exit 1 if it is exhausted")
	cmd.Flags().BoolVar(&flags.json, "json", false, "print JSON")
	cmd.Flags().BoolVar(&flags.onDemand, "ondemand", false, "print every member's balances at --site, for Open OnDemand")
	cmd.Flags().StringVar(&flags.unit, "unit", "", "with --ondemand, the `UNIT` of the balances (default the site's own)")
	cmd.MarkFlagsMutuallyExclusive("ondemand", "check")
	return cmd
}

func (f *balanceFlags) run(cmd *cobra.Command) error {
	checking := cmd.Flags().Changed("check")
	switch {
	case checking && f.check == "":
		return errors.New("--check needs a project's code")
	case f.onDemand && f.site == "":
		return errors.New("--ondemand needs --site")
	case f.unit != "" && !f.onDemand:
		return errors.New("--unit goes with --ondemand")
	}
	portal, err := f.server.remoteOrSocket()
	if err != nil {
		return err
	}
	if f.onDemand {
		return f.export(cmd, portal)
	}
	query := url.Values{"site": {f.site}, "project": {f.check}}
	projects, err := listRemote(cmd.Context(), portal, "balances", query, func(b api.Balances) ([]api.ProjectBalances, api.Page) { return b.Projects, b.Page })
	switch {
	case err != nil:
		return err
	case checking && len(projects) == 0:
		return fmt.Errorf("the token can see no project %s", job.Quote(f.check))
	case checking && len(projects) > 1:
		return fmt.Errorf("%s is a project at both %s and %s: choose with --site", job.Quote(f.check), projects[0].Site, projects[1].Site)
	}
	if f.json {
		err = printJSON(cmd.OutOrStdout(), api.Balances{Projects: projects})
	} else {
		_, err = io.WriteString(cmd.OutOrStdout(), escapeControls(balanceTable(projects)))
	}
	if err == nil && checking && projects[0].Exhausted {
		return errInputFault
	}
	return err
}

func (f *balanceFlags) export(cmd *cobra.Command, portal remote) error {
	route := portal.siteRoute(f.site, "balances/ondemand")
	route.RawQuery = url.Values{"unit": {f.unit}}.Encode()
	file, err := callRemote[api.OnDemandBalances](cmd.Context(), portal, http.MethodGet, route, nil)
	if err != nil {
		return err
	}
	if file.Balances == nil {
		return portal.errNoPortal("with no balances")
	}
	return printJSON(cmd.OutOrStdout(), file)
}

func balanceTable(projects []api.ProjectBalances) string {
	if len(projects) == 0 {
		return "No projects.\n"
	}
	var text strings.Builder
	var notes []string
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SITE\tPROJECT\tUNIT\tAWARDED\tSPENT\tCOMMITTED\tAVAILABLE\tAWARD ENDS\tUSAGE UP TO")
	for _, p := range projects {
		ends, upTo := "no award", "no usage"
		if p.LastDay != 0 {
			ends = p.LastDay.String()
		}
		if !p.UsageUpTo.IsZero() {
			upTo = p.UsageUpTo.Format("2006-01-02 15:04 MST")
		}
		for _, b := range p.Balances {
			committed := "unknown"
			if b.Committed != nil {
				committed = b.Committed.Figure(b.Unit)
			}
			fmt.Fprintln(table, strings.Join([]string{
				p.Site, p.Code, b.Unit, b.Awarded.Figure(b.Unit), b.Spent.Figure(b.Unit), committed, b.Available.Figure(b.Unit), ends, upTo,
			}, "\t"))
			if b.Overdraft.Sign() > 0 {
				notes = append(notes, fmt.Sprintf("%s: It may overdraw its award by %s.\n", p.Code, b.Overdraft.DisplayIn(b.Unit)))
			}
		}
		for _, c := range p.OwnCaps {
			notes = append(notes, fmt.Sprintf("%s: You have spent %s of your cap of %s. Running and waiting jobs count against it too.\n",
				p.Code, c.Spent.Figure(c.Unit), c.Amount.DisplayIn(c.Unit)))
		}
		if p.Caveat != "" {
			notes = append(notes, p.Code+": "+p.Caveat+"\n")
		}
		for _, reason := range p.Reasons {
			notes = append(notes, "Exhausted: "+reason+"\n")
		}
	}
	_ = table.Flush() // A strings.Builder cannot fail.
	return text.String() + strings.Join(notes, "")
}
