package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gpuportal/internal/job"
	"gpuportal/internal/reservation"
)

type planFlags struct {
	site             siteFlags
	jobs             []string
	form             reservation.Form
	asJSON, commands bool
}

func newPlanCommand() *cobra.Command {
	var f planFlags
	cmd := &cobra.Command{
		Use:   "plan --site SITE --job nodes=N,hours=H[,count=1] … [flags]",
		Short: "Find the cheapest reservation that holds some work",
		Long: fmt.Sprintf(`Find the cheapest blocks of prepaid nodes that hold some work, at a site that sells them. It needs no database.
The blocks may differ in offer and length, where that is cheaper.

Each --job has nodes=N or gpus=N, and hours=H. It may add count=N, name=TEXT, and spread to let it leave one NVLink domain.
A plan takes up to %d of them, and %d jobs in all.

%s

Exit status: 0 there is a plan, 1 the work cannot fit, 2 the call is wrong or the work could not be done.`, reservation.MaxRows, reservation.MaxJobs, whosePrices),
		Example: `  portal plan --site SITE --job nodes=18,hours=24
  portal plan --site SITE --job gpus=8,hours=6,count=40 --job nodes=27,hours=10,spread --deadline 2027-03-31 --margin 10`,
		Args: cobra.NoArgs,
		RunE: f.run,
	}
	flags := cmd.Flags()
	f.site.register(cmd)
	flags.StringArrayVar(&f.jobs, "job", nil, "one kind of `JOB`; repeat it for each")
	flags.StringVar(&f.form.Start, "start", "", "the earliest `TIME` to start, such as 2027-03-04 (default now)")
	flags.StringVar(&f.form.Deadline, "deadline", "", "the `TIME` by which the work must end; a date alone means the end of that day")
	flags.StringVar(&f.form.Margin, "margin", "", "the `PERCENT` to add to the time of every job")
	flags.BoolVar(&f.asJSON, "json", false, "print JSON")
	flags.BoolVar(&f.commands, "commands", false, "also print the commands that book the recommended blocks")
	return cmd
}

func (f *planFlags) run(cmd *cobra.Command, _ []string) error {
	if f.site.name == "" || len(f.jobs) == 0 {
		return errors.New("--site and --job are required; see portal plan --help")
	}
	at, err := f.site.choose()
	if err != nil {
		return err
	}
	for _, text := range f.jobs {
		row, err := parseJobFlag(text)
		if err != nil {
			return fmt.Errorf("--job %s: %w", job.Quote(text), err)
		}
		f.form.Rows = append(f.form.Rows, row)
	}
	report, err := f.plan(cmd.Context(), at)
	if err != nil {
		return err
	}
	if f.asJSON {
		err = printJSON(os.Stdout, struct {
			reservation.PlanReport
			PricesFrom source `json:"prices_from"`
		}{report, at.source})
	} else {
		_, err = io.WriteString(os.Stdout, escapeControls(planText(report, at.source, f.commands)))
	}
	if err == nil && report.Best == nil {
		return errInputFault
	}
	return err
}

func (f *planFlags) plan(ctx context.Context, at chosenSite) (report reservation.PlanReport, err error) {
	if at.local == nil {
		return f.planAtPortal(ctx, at.portal, at.id)
	}
	if !at.local.SellsBlocks() {
		return report, fmt.Errorf("%s lists no reservation offers, so there is nothing to plan", at.local.Name)
	}
	work, faults := f.form.Read(at.local)
	if faults != nil {
		return report, errors.New(faults.String())
	}
	return reservation.Make(at.local, work, time.Now()).Report(), nil
}

func (f *planFlags) planAtPortal(ctx context.Context, portal remote, siteID string) (report reservation.PlanReport, err error) {
	work, faults := f.form.ForPortal()
	if faults != nil {
		return report, errors.New(faults.String())
	}
	report, err = postRemote[reservation.PlanReport](ctx, portal, portal.siteRoute(siteID, "plan"), work)
	if err == nil && report.Caveats == nil {
		err = fmt.Errorf("%s gave no plan that this program can read: check the address, and that the portal is not an older release", portal)
	}
	return report, err
}

func parseJobFlag(text string) (reservation.Row, error) {
	var row reservation.Row
	fields := map[string]*string{"nodes": &row.Size, "gpus": &row.Size, "hours": &row.Hours, "count": &row.Count, "name": &row.Name}
	for part := range strings.SplitSeq(text, ",") {
		key, value, hasValue := strings.Cut(part, "=")
		key = strings.ToLower(strings.TrimSpace(key))
		switch field := fields[key]; {
		case key == "spread" && !hasValue:
			row.Spread = true
		case field == nil || !hasValue:
			return row, fmt.Errorf("%s is not nodes=N, gpus=N, hours=H, count=N, name=TEXT or spread", job.Quote(part))
		case *field != "":
			return row, fmt.Errorf("%s repeats what is already given", job.Quote(part))
		default:
			*field, row.InGPUs = value, row.InGPUs || key == "gpus"
		}
	}
	return row, nil
}
