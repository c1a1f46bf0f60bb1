// Package reconcile explains the difference between a report of Slurm's sreport and the ledger. It changes nothing.
package reconcile

import (
	"context"
	"errors"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/catalog"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/slurm/sreport"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// Live gives the jobs that were running at a site's latest snapshots, as runs that end there.
type Live func(context.Context, access.Viewer, *site.Site) ([]job.Run, error)

// Store compares reports with a ledger.
type Store struct {
	sites  *catalog.Catalog
	ledger *usage.Ledger
	live   Live
	now    func() time.Time
}

// New returns a store, which holds no state of its own.
func New(sites *catalog.Catalog, ledger *usage.Ledger, live Live, now func() time.Time) *Store {
	return &Store{sites: sites, ledger: ledger, live: live, now: now}
}

// Applies refuses a site whose scheduler has no sreport.
func Applies(s *site.Site) error {
	if s.Scheduler != site.Slurm {
		return errcode.Refuse("", "reconciling is for Slurm, whose sreport keeps totals of its own; %s runs PBS, whose only record is the accounting log that the ledger imports", s.Name)
	}
	return nil
}

// Compare reads a report and explains each account. A refusal's field is a sreport.Input.
func (st *Store) Compare(ctx context.Context, v access.Viewer, s *site.Site, content []byte, given sreport.Given) (Reconciliation, error) {
	if err := v.At(s.ID).MustSeeSite(); err != nil {
		return Reconciliation{}, err
	}
	if err := Applies(s); err != nil {
		return Reconciliation{}, err
	}
	report, err := sreport.Read(content, s, given)
	if fault, unread := errors.AsType[*sreport.Error](err); unread {
		return Reconciliation{}, errcode.Refuse(fault.Input, "%s", fault)
	} else if err != nil {
		return Reconciliation{}, err
	}
	t, err := st.tally(ctx, v, s, report)
	if err != nil {
		return Reconciliation{}, err
	}
	if err := t.addRows(); err != nil {
		return Reconciliation{}, err
	}
	return t.result(), nil
}

// tally reads the snapshot before the ledger, so that a job which ends meanwhile is in one of them at least.
func (st *Store) tally(ctx context.Context, v access.Viewer, s *site.Site, report sreport.Report) (*tally, error) {
	soFar, err := st.live(ctx, v, s)
	if err != nil {
		return nil, err
	}
	running := map[[2]string]*job.Run{}
	for i, r := range soFar {
		running[[...]string{r.Server, r.ID}] = &soFar[i]
	}
	t := newTally(s, st.sites.History(s.ID), report, st.now())
	err = st.ledger.During(ctx, v, s.ID, s.Local(report.Start), s.Local(report.End), func(r *usage.Run) {
		t.addRun(r)
		// What the ledger has of a job is no longer running.
		live := running[[...]string{t.serverOf(&r.Facts), r.Facts.ID}]
		if live != nil && r.Facts.End.After(live.Start) {
			live.Start = r.Facts.End
		}
	})
	for i := range soFar {
		t.addRunning(&soFar[i])
	}
	return t, err
}
