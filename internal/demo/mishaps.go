package demo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/usage"
)

const (
	outageDaysAgo = 3
	outageLength  = 12 * time.Hour
	// loggedJobs is how many one-hour jobs each sample file holds.
	loggedJobs = 3
)

// mishaps gives a new demo a voided import, runs of another cluster and a refunded outage. What is there already is not made again.
func (c Collector) mishaps(ctx context.Context, work workload) error {
	// It is brief, and an import that was cut short would stay so.
	ctx = context.WithoutCancel(ctx)
	admin, err := c.Accounts.Find(ctx, account.DemoAdmin)
	if err != nil {
		return err
	}
	return c.DB.InTx(ctx, func(tx pgx.Tx) error {
		// The lock only keeps other servers waiting, since the ledger has transactions of its own.
		if _, err := db.New(tx).LockSampleSite(ctx, work.site.ID); err != nil {
			return err
		}
		mistaken, err := c.importOnce(ctx, admin, work, "sample-acceptance-tests.log", work.site.Servers[0].Name)
		if err != nil {
			return err
		}
		_, err = c.Ledger.Void(ctx, admin, work.site.ID, mistaken, "A sample mistake: the acceptance tests are not charged")
		if err := unlessRefused(err); err != nil {
			return err
		}
		if _, err := c.importOnce(ctx, admin, work, "sample-other-cluster.log", "pbstest"); err != nil {
			return err
		}
		outage := usage.Claim{EndedFrom: work.founded.Add(-outageDaysAgo * job.Day)}
		outage.EndedTo = outage.EndedFrom.Add(outageLength)
		outage.Site, outage.EndState = work.site.ID, job.Failed
		_, err = c.Ledger.Refund(ctx, admin, outage, "", "A sample outage of the file system")
		return unlessRefused(err)
	})
}

// unlessRefused passes over the refusal of what has been done before.
func unlessRefused(err error) error {
	if _, refused := errors.AsType[*errcode.Error](err); refused {
		return nil
	}
	return err
}

// importOnce imports a few jobs of a PBS server, and returns the number of the import that has that file.
func (c Collector) importOnce(ctx context.Context, admin *account.Person, work workload, file, server string) (int, error) {
	imports, err := c.Ledger.Imports(ctx, access.Operator(), work.site.ID)
	if err != nil {
		return 0, err
	}
	earlier := job.Find(imports, func(i *usage.ImportRecord) bool { return slices.Contains(i.Files, file) })
	if earlier != nil {
		return earlier.Number, nil
	}
	var log strings.Builder
	for id := 1; id <= loggedJobs; id++ {
		end := work.site.Local(work.founded.Add(-job.Day + time.Duration(id)*time.Hour))
		fmt.Fprintf(&log, "%s;E;%d.%s;user=user003 group=s1002 jobname=acceptance queue=gpu_normal start=%d end=%d Exit_status=0 "+
			"exec_vnode=(cab01[0]:ncpus=16:ngpus=1:mem=64gb) Resource_List.select=1:ncpus=16:ngpus=1:mem=64gb:model=mil_a100 "+
			"Resource_List.ngpus=1 Resource_List.walltime=02:00:00 resources_used.walltime=01:00:00\n",
			end.Format("01/02/2006 15:04:05"), id, server, end.Add(-time.Hour).Unix(), end.Unix())
	}
	importing, err := c.Ledger.Begin(usage.Import{Site: work.site.ID, By: admin})
	if err != nil {
		return 0, err
	}
	_, err = importing.File(ctx, file, strings.NewReader(log.String()))
	return importing.Number, errors.Join(err, importing.Finish(ctx))
}
