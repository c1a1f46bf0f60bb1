package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"gpuportal/internal/job"
	"gpuportal/internal/reservation"
	"gpuportal/internal/site"
)

type planFlags struct {
	site             string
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

Each --job has nodes=N or gpus=N, and hours=H. It may add count=N, name=TEXT, and spread to let it leave one NVLink domain.
A plan takes up to %d of them, and %d jobs in all.

Exit status: 0 there is a plan, 1 the work cannot fit, 2 the call is wrong.`, reservation.MaxRows, reservation.MaxJobs),
		Example: `  portal plan --site SITE --job nodes=18,hours=24
  portal plan --site SITE --job gpus=8,hours=6,count=40 --job nodes=27,hours=10,spread --deadline 2027-03-31 --margin 10`,
		Args: cobra.NoArgs,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.site, "site", "", "a built-in `SITE`, or the path of a site file")
	flags.StringArrayVar(&f.jobs, "job", nil, "one kind of `JOB`; repeat it for each")
	flags.StringVar(&f.form.Start, "start", "", "the earliest `TIME` to start, such as 2027-03-04 (default now)")
	flags.StringVar(&f.form.Deadline, "deadline", "", "the `TIME` by which the work must end; a date alone means the end of that day")
	flags.StringVar(&f.form.Margin, "margin", "", "the `PERCENT` to add to the time of every job")
	flags.BoolVar(&f.asJSON, "json", false, "print JSON")
	flags.BoolVar(&f.commands, "commands", false, "also print the commands that book the recommended blocks")
	return cmd
}

func (f *planFlags) run(*cobra.Command, []string) error {
	if f.site == "" || len(f.jobs) == 0 {
		return errors.New("--site and --job are required; see portal plan --help")
	}
	s, err := loadSite(f.site)
	if err != nil {
		return err
	}
	if !s.SellsBlocks() {
		return fmt.Errorf("%s lists no reservation offers, so there is nothing to plan", s.Name)
	}
	for _, text := range f.jobs {
		row, err := parseJobFlag(text)
		if err != nil {
			return fmt.Errorf("--job %s: %w", job.Quote(text), err)
		}
		f.form.Rows = append(f.form.Rows, row)
	}
	work, faults := f.form.Read(s)
	if faults != nil {
		return errors.New(faults.String())
	}
	p := reservation.Make(s, work, time.Now())
	if f.asJSON {
		err = printJSON(os.Stdout, p.Report())
	} else {
		_, err = io.WriteString(os.Stdout, escapeControls(planText(p, f.commands)))
	}
	if err == nil && p.Best == nil {
		return errInputFault
	}
	return err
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

func planText(p *reservation.Plan, commands bool) string {
	var text strings.Builder
	s := p.Site
	if p.Best == nil {
		text.WriteString("No booking holds this work.\n")
	} else {
		fmt.Fprintf(&text, "Book %s from %s: %s up front.\n", p.Best, s.Moment(p.Start), p.Best.Price().DisplayIn(s.Unit))
	}
	for _, remark := range append([]string{p.Advice(), p.Doubt()}, p.Reasons...) {
		if remark != "" {
			text.WriteString(remark + "\n")
		}
	}
	if len(p.Options) == 0 {
		return text.String()
	}
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\nOption\tPrice (%s)\tUsed\tIdle cost\tPer GPU-hour used\tWork ends\n", s.Unit)
	for _, o := range p.Options {
		finish := s.Moment(o.Finish)
		if o.Late {
			finish += " (late)"
		}
		fmt.Fprintf(table, "%s\t%s\t%s%%\t%s\t%s\t%s\n", o, o.Price().Figure(s.Unit), o.UsedPercent(), o.IdleCost().Figure(s.Unit), o.PerGPUHour().Figure(s.Unit), finish)
	}
	table.Flush()
	for _, o := range s.Reservations.Offers {
		if status := s.Statuses.Of("reservations", "offers", o.Name, "price_per_hour"); status != site.Documented {
			fmt.Fprintf(&text, "\nThe price of %s is %s, not documented.", o.Name, status)
		}
	}
	text.WriteString("\n" + reservation.PriceCaveat + "\n")
	if commands && p.Best != nil {
		for i, step := range p.Steps(p.Best) {
			fmt.Fprintf(&text, "\n# %d. %s. %s\n%s\n", i+1, step.Title, step.Note, step.Command)
		}
	}
	return text.String()
}
