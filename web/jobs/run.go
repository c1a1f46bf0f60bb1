package jobs

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"gpuportal/internal/allocation"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
	"gpuportal/internal/usage/review"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

type runView struct {
	usage.Detail
	review.Comparison
	// projectAddress is empty unless the viewer may open the project, and again if the record does not hold the request.
	projectAddress, again string
	offer                 review.Offer
	flags                 []flag
	refund                *form.Form
}

// Run shows one run to its user, to those who see all of its project, and to its site's admins.
// Anyone else gets the same answer as for an id that no run has.
func (p Pages) Run(w http.ResponseWriter, r *http.Request) { p.drawRun(w, r, nil) }

func (p Pages) drawRun(w http.ResponseWriter, r *http.Request, sent *form.Form) {
	v, err := p.readRun(r.Context(), form.PathID(r, "run"))
	if !ui.Failed(w, r, err) {
		v.refund = sent.Or(formRefund, nil)
		ui.Render(w, r, sent.Status(), runPage(v))
	}
}

func (p Pages) readRun(ctx context.Context, id int64) (*runView, error) {
	detail, err := p.Ledger.Run(ctx, ui.Viewer(ctx), id)
	if err != nil {
		return nil, err
	}
	visit, v := ui.VisitOf(ctx), &runView{Detail: detail}
	owner, err := p.Projects.ByCode(ctx, visit.Viewer, v.Site, v.Project)
	if err == nil {
		v.projectAddress = link.Project(owner.ID)
	} else if !errors.Is(err, errcode.ErrNotFound) {
		return nil, err
	}

	visit.Site = visit.SiteByID(v.Site)
	v.Comparison = review.Compare(&v.Detail)
	others, err := p.Ledger.RunsNamedLike(ctx, visit.Viewer, &v.Run, usage.DayOf(visit.Site.Local(visit.Now)))
	if err != nil {
		return nil, err
	}
	v.offer = review.FindOffer(visit.Site, &v.Run, visit.Now, others...)
	if again, held := review.Again(visit.Site, &v.Run, visit.Now); held {
		v.again = link.Job(v.Site, again)
	}
	if v.projectAddress == "" {
		// What a project knows of its members and periods is not for outsiders, even on their own job.
		v.flags = flagsOf(&v.Run, nil)
		if visit.At(v.Site).SeeSite {
			v.flags = append(v.flags, flag{message: "No project has this job's code, so no balance counts it yet."})
		}
		return v, nil
	}
	v.flags, err = p.projectFlags(ctx, owner, &v.Run)
	return v, err
}

func (p Pages) projectFlags(ctx context.Context, owner allocation.Project, run *usage.Run) ([]flag, error) {
	members, err := p.Projects.Stays(ctx, ui.Viewer(ctx), owner)
	if err != nil {
		return nil, err
	}
	flags := flagsOf(run, &members)
	periods, err := p.Projects.Periods(ctx, ui.Viewer(ctx), owner)
	if !slices.ContainsFunc(periods, func(period allocation.Period) bool { return period.Contains(run.Day) }) {
		flags = append(flags, flag{message: "The job ended outside every award period of " + owner.Code + ", so it is unfunded and no balance counts it."})
	}
	return flags, err
}

// comparedLine is one fact as it was charged and as it is estimated.
type comparedLine struct{ title, charged, estimated string }

func (v *runView) comparedLines() []comparedLine {
	var lines []comparedLine
	add := func(title string, words func(*review.Side) string) {
		line := comparedLine{title: title, charged: words(v.Charged)}
		if v.Estimated != nil {
			line.estimated = words(v.Estimated)
		}
		lines = append(lines, line)
	}
	add("Hardware", func(s *review.Side) string {
		if s == v.Charged && v.Model == "" {
			return Name("")
		}
		return strings.Join(s.Models, " and ")
	})
	add("Nodes", func(s *review.Side) string { return job.Number(s.Nodes) })
	add("GPUs held", func(s *review.Side) string {
		if s == v.Charged {
			return heldGPUs(&v.Run)
		}
		return s.Cards.Display()
	})
	if v.Charged.Shares.Count > 0 {
		add(v.Charged.Shares.Kind.Title()+" held", func(s *review.Side) string { return job.Number(s.Shares.Count) })
	}
	add("CPUs held", func(s *review.Side) string { return job.Number(s.Held.CPUs) })
	add("Memory held", func(s *review.Side) string {
		if s == v.Charged && s.Held.Mem == 0 {
			return Name("")
		}
		return s.Held.Mem.Display()
	})
	add("Each hour", func(s *review.Side) string { return s.Price.PerHour().ExactIn(s.Price.Unit) })
	add("Time billed", func(s *review.Side) string { return job.FormatDuration(max(v.Facts.Duration(), s.Price.MinTime)) })
	add("Total", func(s *review.Side) string { return s.Amount.ExactIn(s.Price.Unit) })
	return lines
}

func (v *runView) verdict() (ui.Tone, string) {
	switch v.Verdict {
	case review.Agrees:
		return ui.Good, "The charge and the estimate agree."
	case review.Differs:
		gap, than := v.Amount.Sub(v.Estimated.Amount), " more"
		if v.Estimated.Price.Unit != v.Unit {
			return ui.Warn, "The charge and the estimate are in different units."
		}
		if gap.Sign() < 0 {
			gap, than = v.Estimated.Amount.Sub(v.Amount), " less"
		}
		return ui.Warn, "The charge is " + gap.ExactIn(v.Unit) + than + " than the estimate."
	case review.NoRequest:
		return ui.Info, "The job's request is not known, so there is no estimate to compare."
	case review.Refused:
		return ui.Warn, "The job ran, but the estimate says that it could not."
	case review.NoEstimate:
		return ui.Info, "The portal cannot price this request, so there is no estimate to compare."
	default:
		if !v.Priced() {
			return ui.Warn, "This job has no price yet, and gets one once an admin has fixed the cause."
		}
		return ui.Info, "There is no charge."
	}
}

// CheaperPrice says what a cheaper request costs, in a unit.
func CheaperPrice(c *review.Cheaper, unit string) string {
	if c.Trial {
		return c.Amount.DisplayIn(unit) + " at most"
	}
	return c.Amount.DisplayIn(unit) + " for the same time"
}
