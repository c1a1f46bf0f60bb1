package allocation

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/cluster"
	"gpuportal/internal/errcode"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Submission is a job that a cluster's user is about to queue or change.
type Submission struct {
	Job *estimate.Estimate
	// Before is the job as it was, for a change.
	Before *estimate.Estimate
	// Trial says that nothing will be queued.
	Trial bool
}

// Admission is what becomes of a submission.
type Admission struct {
	// Project is nil, and the verdict empty, unless the job is charged to one of the user's projects.
	Project *Project
	Verdict
	// Barred refuses a job that is charged to none of them.
	Barred bool
}

// Admit judges a submission. At a site that refuses, it claims the price of a job that it lets through, so the next job finds less.
func (s *Store) Admit(ctx context.Context, user access.Viewer, sub Submission) (Admission, error) {
	at := sub.Job.Site
	p, err := s.payer(ctx, access.Operator(), sub.Job)
	switch {
	case errors.Is(err, errcode.ErrNotFound):
		// Slurm has accounts of its own, where PBS takes any word for a project.
		return Admission{Barred: at.Scheduler == site.PBS && at.Awards.RefusesIn(sub.Job.Queues()...)}, nil
	case err != nil:
		return Admission{}, err
	case p.Rights(user).Role == "":
		return Admission{Barred: at.Scheduler == site.PBS || at.Awards.Refuses()}, nil
	}
	committed, err := s.committedTo(ctx, sub, p)
	if err != nil {
		return Admission{}, err
	}
	admission := Admission{Project: &p}
	err = s.database.InTx(ctx, func(tx pgx.Tx) (err error) {
		admission.Verdict, err = s.In(tx).judgeAndClaim(ctx, user, sub, p, committed)
		return err
	})
	return admission, err
}

// committedTo returns what a job that is being changed has already committed of a project, in the unit of its new price.
func (s *Store) committedTo(ctx context.Context, sub Submission, p Project) (job.Optional[job.Amount], error) {
	var none job.Optional[job.Amount]
	if sub.Before == nil {
		return none, nil
	}
	payer, err := s.payer(ctx, access.Operator(), sub.Before)
	switch old, now := sub.Before.Cost, sub.Job.Cost; {
	case errors.Is(err, errcode.ErrNotFound):
		return none, nil
	case err != nil || payer.ID != p.ID:
		return none, err
	case old == nil || now == nil || old.Unit != now.Unit || !sub.Before.OK():
		return job.Some(job.Amount{}), nil
	}
	return job.Some(sub.Before.Cost.Max), nil
}

// judgeAndClaim needs a transaction, in which a project's submissions take turns.
func (s *Store) judgeAndClaim(ctx context.Context, user access.Viewer, sub Submission, p Project, committed job.Optional[job.Amount]) (Verdict, error) {
	e, awards := sub.Job, sub.Job.Site.Awards
	claims := awards.Refuses() && !sub.Trial
	if claims {
		if err := s.q.LockFundsOfProject(ctx, p.ID); err != nil {
			return Verdict{}, err
		}
	}
	funds, err := s.fundsInTurn(ctx, user, p, e)
	if err != nil {
		return Verdict{}, err
	}
	v := funds.judge(e, committed.Value)
	// A job that was let in may always be made cheaper, unless only an exempt queue let it in.
	if committed.Set && v.Draws.IsZero() && awards.RefusesIn(sub.Before.Queues()...) {
		v.Findings = nil
	}
	if !claims || v.Refused() || v.Draws.IsZero() {
		return v, nil
	}
	claim := cluster.Claim{
		Project: p.ID, Server: e.Destination.Queue.Server, User: funds.user, Unit: v.Balance.Unit, Amount: v.Draws,
		ForChange: sub.Before != nil, Doubtful: !e.OK(),
	}
	if err := s.live.Claim(ctx, s.tx, e.Site, claim); err != nil {
		return v, fmt.Errorf("set the job's price aside: %w", err)
	}
	return v, nil
}

func (s *Store) fundsInTurn(ctx context.Context, user access.Viewer, p Project, e *estimate.Estimate) (Funds, error) {
	standings := []Standing{{Project: p, Day: s.Today(p)}}
	err := s.fillLive(ctx, standings)
	standing := standings[0]
	if err == nil && !e.OK() {
		standing.Live, err = s.live.WithDoubtful(ctx, s.tx, e.Site, p.Code, standing.Live)
		standing.commit()
	}
	if err != nil {
		return Funds{}, err
	}
	return s.funds(ctx, standing, user.Person)
}
