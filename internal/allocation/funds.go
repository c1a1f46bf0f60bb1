package allocation

import (
	"context"
	"fmt"
	"slices"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// What a project's funds mean for a job.
const (
	CodeNotFunded  job.Code = "not_funded"
	CodeNotCovered job.Code = "not_covered"
	CodeOverCap    job.Code = "over_cap"
)

// Funds is what one member can spend in one project today.
type Funds struct {
	Standing
	// Caps are the member's own.
	Caps   []Cap
	Blocks []Block
	// former is the site's, since a job with a former code is paid for by the project that had it.
	former usage.FormerCodes
	at     time.Time
}

// ProjectsOf returns the projects that a person is in at one site.
func (s *Store) ProjectsOf(ctx context.Context, who *account.Person, siteID string) ([]Project, error) {
	v, err := s.Viewer(ctx, who)
	return slices.DeleteFunc(OwnProjects(v), func(p Project) bool { return p.Site != siteID }), err
}

// FundsIn picks the funds of the project with a code, or nil, from those that FundsOf gave.
func FundsIn(all []Funds, code string) *Funds {
	return job.Find(all, func(f *Funds) bool { return f.Project.Code == f.former.Follow(code, f.at) })
}

// FundsOf returns the funds in each of a person's projects at a site.
func (s *Store) FundsOf(ctx context.Context, who *account.Person, siteID string) ([]Funds, error) {
	projects, err := s.ProjectsOf(ctx, who, siteID)
	if err != nil {
		return nil, err
	}
	standings, err := s.Standings(ctx, access.Operator(), projects)
	if err != nil {
		return nil, err
	}
	former, err := s.ledger.FormerCodes(ctx, siteID)
	if err != nil {
		return nil, err
	}
	allFunds := make([]Funds, len(standings))
	for i, standing := range standings {
		caps, err := s.Caps(ctx, access.Operator(), standing.Project, standing.Day)
		if err != nil {
			return nil, err
		}
		blocks, err := s.Blocks(ctx, access.Operator(), standing.Project)
		if err != nil {
			return nil, err
		}
		allFunds[i] = Funds{standing, slices.DeleteFunc(caps, func(c Cap) bool { return c.User != who.Names.At(siteID).KnownAs() }), blocks, former, s.now()}
	}
	return allFunds, nil
}

// Warnings says where the funds fall short of a job. None is an error, since balances only advise.
func (f Funds) Warnings(e *estimate.Estimate) []job.Finding {
	var found []job.Finding
	for _, obstacle := range f.Obstacles(e.Site) {
		found = append(found, job.Warnf(CodeNotFunded, job.FieldProject, "%s", obstacle))
	}
	if b := f.BlockFor(e); b != nil {
		return append(found, f.BlockWarnings(b, e)...)
	}
	if e.Cost == nil {
		return found
	}
	// A busy cluster may charge the top of the range.
	cost, unit, code := e.Cost.Max, e.Cost.Unit, f.Project.Code
	switch available := f.In(unit).Available(); {
	case found != nil || cost.IsZero():
	case f.Period == nil:
		found = append(found, job.Warnf(CodeNotFunded, job.FieldProject, "%s has no award for %s, so this job would be unfunded.", code, Date(f.Day)))
	case available.Sign() < 0:
		found = append(found, job.Warnf(CodeNotCovered, job.FieldProject, "%s is already %s short, and this job may cost %s more.",
			code, available.Neg().DisplayIn(unit), cost.Figure(unit)))
	case cost.Cmp(available) > 0:
		found = append(found, job.Warnf(CodeNotCovered, job.FieldProject, "%s has %s %s available and this job may cost %s, which is %s more.",
			code, available.Figure(unit), unit, cost.Figure(unit), cost.Sub(available).Figure(unit)))
	}
	for _, c := range f.Caps {
		if c.Unit == unit && cost.Cmp(c.Left()) > 0 {
			found = append(found, job.Warnf(CodeOverCap, job.FieldProject, "Your cap in %s is %s %s. You have spent %s, and this job may cost %s.",
				code, c.Limit.Figure(unit), unit, c.Spent.Figure(unit), cost.Figure(unit)))
		}
	}
	return found
}

// Exhaustion says, a sentence each, why the project should start no more jobs: the site's rules, or nothing left in the site's unit.
func (s Standing) Exhaustion(at *site.Site) []string {
	obstacles := s.Obstacles(at)
	switch b := s.In(at.Unit); {
	case obstacles != nil:
		return obstacles
	case s.Period == nil:
		return []string{fmt.Sprintf("%s has no award for %s.", s.Project.Code, Date(s.Day))}
	case b.Left().Sign() <= 0:
		return []string{fmt.Sprintf("%s has spent %s of its %s %s.", s.Project.Code, b.Spent.Figure(b.Unit), b.Awarded.Figure(b.Unit), b.Unit)}
	}
	return nil
}
