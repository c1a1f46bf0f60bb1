package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/slurm"
	"gpuportal/web/api"
)

type estimateFlags struct {
	site     siteFlags
	listings listingFiles
	user     string
	asJSON   bool
	query    estimate.Query
}

func newEstimateCommand() *cobra.Command {
	var f estimateFlags
	cmd := &cobra.Command{
		Use:   "estimate --site SITE [flags] [SCRIPT | -] [-- QSUB_OR_SBATCH_ARGS…]",
		Short: "Check a job, and say what it will cost and when it would start",
		Long: `Check a job as its scheduler would read it, and say what it gets and what it costs.

SCRIPT holds a job script, or a whole qsub, sbatch, salloc or srun command; - is standard input. Nothing in it is run.
Arguments after -- override the script, as they do for qsub and sbatch. On Slurm, variables such as SBATCH_PARTITION
count too, and a note names each that was used.

` + whosePrices + `

With a token that may read the project's balance, a portal also weighs the job against it.

A portal whose site has a collector also says where and when the job would start, and what would start at once.
With --cluster the same is worked out here. The nodes show whether there is room, and the jobs and reservations when it would start.

` + whichListings + `

Exit status: 0 the job would run, 1 some finding is an error, 2 the call is wrong or the work could not be done.`,
		Example: `  portal estimate --site SITE job.sh
  portal estimate --site SITE job.sh -- -l walltime=8:00:00
  portal estimate --site my-site.yaml --json -- --gres=gpu:2 --time=4:00:00
  portal estimate --site SITE --fix job.sh > fixed.sh
  portal estimate --site SITE --cluster nodes.json --cluster jobs.json job.sh
  portal estimate --site SITE --server https://portal.example.org job.sh`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	f.site.register(cmd)
	f.listings.register(cmd)
	flags.StringVar(&f.user, "user", "", "with --cluster, the `USER` whose other jobs count against the limits for each user (default $USER)")
	flags.BoolVar(&f.asJSON, "json", false, "print JSON")
	flags.BoolVar(&f.query.Advise, "advise", false, "add each finding's fix, each sharing's price and advice to the JSON; the text always has them")
	flags.BoolVar(&f.query.Fix, "fix", false, "print the script with its faults fixed; the file is not changed")
	flags.StringVar(&f.query.At, "at", "", "the `TIME` of submission, such as \"2027-03-04 09:00\" on the site's clocks (default now)")
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w; options for qsub or sbatch go after --, see portal estimate --help", err)
	})
	return cmd
}

func (f *estimateFlags) run(cmd *cobra.Command, args []string) error {
	if f.site.name == "" {
		return fmt.Errorf("--site is required: %s", siteChoices())
	}
	if f.user != "" && len(f.listings) == 0 {
		return errors.New("--user goes with --cluster; a portal knows you by the token in PORTAL_TOKEN")
	}
	collectLessOften()
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args, f.query.Args = args[:dash], args[dash:]
	}
	f.query.Env = slurm.Environment(os.Environ())
	at, err := f.site.choose()
	if err != nil {
		return err
	}
	f.query.Script, err = f.readScript(cmd.Context(), args)
	if err != nil {
		return err
	}
	if !f.asJSON && !f.query.Fix {
		f.query.Advise = true
	}
	report, err := f.answer(cmd, at)
	if err != nil {
		return err
	}
	ok := report.OK
	switch {
	case f.asJSON:
		err = printJSON(os.Stdout, struct {
			api.Report
			PricesFrom source `json:"prices_from"`
		}{report, at.source})
	case f.query.Fix:
		ok = report.Fixed != nil && report.Fixed.OK
		err = printFixed(os.Stdout, os.Stderr, report.Report, f.query)
		cmd.PrintErr(escapeControls(at.source.pricesLine()))
	default:
		_, err = io.WriteString(os.Stdout, escapeControls(reportText(report, f.query.Script)+at.source.pricesLine()))
	}
	if err == nil && !ok {
		return errInputFault
	}
	return err
}

// readScript reads the named script. Like qsub and sbatch, it takes standard input when it is given nothing else.
func (f *estimateFlags) readScript(ctx context.Context, names []string) (string, error) {
	switch {
	case len(names) > 1:
		return "", fmt.Errorf("give one script, not %d; options for qsub or sbatch go after --", len(names))
	case len(names) == 0 && len(f.query.Args) > 0:
		return "", nil
	case slices.Contains(f.listings, "-") && (len(names) == 0 || names[0] == "-"):
		return "", errors.New("standard input cannot hold both the script and a listing: give one of them as a file")
	case len(names) == 0 && isTerminal(os.Stdin):
		return "", errors.New("give a script, or options for qsub or sbatch after --; see portal estimate --help")
	}
	in := os.Stdin
	if len(names) == 1 && names[0] != "-" {
		var err error
		in, err = os.Open(names[0])
		if err != nil {
			return "", err
		}
		defer in.Close()
	}
	// One byte past the limit is enough for the engine to refuse the script.
	var script bytes.Buffer
	if err := readUntilStopped(ctx, &script, io.LimitReader(in, int64(job.MaxScriptSize)+1)); err != nil {
		return "", err
	}
	return script.String(), nil
}

// readUntilStopped leaves the read behind when ctx ends, since one from a terminal does not end on a signal.
// After an error the buffer must not be used.
func readUntilStopped(ctx context.Context, into *bytes.Buffer, from io.Reader) error {
	done := make(chan error, 1)
	go func() {
		_, err := into.ReadFrom(from)
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (f *estimateFlags) answer(cmd *cobra.Command, at chosenSite) (api.Report, error) {
	if at.local == nil && len(f.listings) == 0 {
		return askPortal(cmd.Context(), at.portal, at.id, f.query)
	}
	if at.local == nil {
		return api.Report{}, errListingsNeedSite(at.portal)
	}
	submitted, err := f.query.Moment(at.local, time.Now())
	if err != nil {
		return api.Report{}, fmt.Errorf("--at: %w", err)
	}
	var report api.Report
	report.Report, err = f.query.Answer(at.local, submitted, builtinSites)
	if err == nil && len(f.listings) > 0 {
		report.Now, err = f.onListings(cmd, at.local, submitted)
	}
	return report, err
}

func printJSON[T any](w io.Writer, report T) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(report); err != nil {
		return err
	}
	_, err := io.WriteString(w, escapeControls(text.String()))
	return err
}
