package api

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/builder"
	"gpuportal/internal/estimate"
	"gpuportal/internal/hook"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

// submissionTime is longer than a hook waits. By then the job has gone through, and waiting on would only hold a connection.
const submissionTime = 5 * time.Second

type submissionInput struct {
	AtSite
	User string `header:"Scheduler-User" doc:"The user who submits the job." example:"user01"`
	Body hook.Submission
	host string
}

// Resolve keeps the host that was asked, for the links of a portal that has not been told its address.
func (in *submissionInput) Resolve(ctx huma.Context) []error {
	in.host = ctx.Host()
	return nil
}

func (a stored) addSubmissions() {
	routes := a.scoped(tagBalances, account.Hook)
	serve(routes, routes.changing(huma.Operation{
		OperationID: "judge-submission",
		Path:        "/api/v1/sites/{site}/submissions",
		Summary:     "Judge a job as it is submitted",
		Description: "What the hooks of `portal hook` ask. Nothing is submitted. " +
			"At a site that refuses, the price of a job that is let through counts as committed until a snapshot lists the job.",
		RequestBody: example(hook.Submission{Args: []string{"--account=ab123", "--gpus=1", "--time=2:00:00"}}),
	}), opening(a.inForce, a.judgeSubmission))
}

func (a stored) judgeSubmission(ctx context.Context, in *submissionInput, s *site.Site) (hook.Answer, error) {
	ctx, cancel := context.WithTimeout(ctx, submissionTime)
	defer cancel()
	c := a.checkSubmitted(s, in.Body, in.Body.Args)
	sub := allocation.Submission{Job: &c.Estimate, Trial: in.Body.Trial}
	if in.Body.JobID != "" {
		sub.Before = new(a.checkSubmitted(s, in.Body, in.Body.Before).Estimate)
	}
	var admission allocation.Admission
	// Where a job cannot be read, its project may be what was missed.
	if c.Readable || c.Request.Project != "" {
		var err error
		if admission, err = a.Projects.Admit(ctx, viewer(ctx), sub); err != nil {
			return hook.Answer{}, err
		}
	}
	answer := hook.Answer{Refused: admission.Refused() || admission.Barred && in.User != "root"}
	if c.Cost != nil && !c.Has(job.CodeUncertain) {
		answer.Price, answer.Unit = &c.Cost.Max, c.Cost.Unit
	}
	portal := cmp.Or(ui.VisitOf(ctx).PortalURL, "http://"+in.host)
	switch {
	case !answer.Refused:
		answer.Message = priceLine(&c.Estimate, admission)
	case admission.Barred:
		answer.Message = barredLine(&c.Estimate, viewer(ctx).Codes(s.ID)) + " See " + portal + link.Projects
	default:
		answer.Message = refusalLine(&c, admission, portal)
	}
	answer.Message = strings.Join(strings.FieldsFunc(answer.Message, func(r rune) bool { return !unicode.IsPrint(r) }), " ")
	return answer, nil
}

// checkSubmitted estimates a job as the scheduler will have it, with the user's default project if it names none.
func (a stored) checkSubmitted(s *site.Site, sub hook.Submission, args []string) estimate.Check {
	arrival := estimate.Arrival{DefaultProject: s.ProjectCode(sub.Account, sub.Group, ""), Server: sub.Server, Queued: sub.JobID != ""}
	return estimate.Submitted(s, args, arrival, a.now())
}

func barredLine(e *estimate.Estimate, own []string) string {
	const mostListed = 5
	text := fmt.Sprintf("This job is charged to %s, which is not one of your projects at %s.", job.Quote(e.Request.Project), e.Site.Name)
	if e.Request.Project == "" {
		text = "This job names no project, and " + e.Site.Name + " needs one to charge it to."
	}
	switch {
	case len(own) == 0:
		return text + " You are in none yet: ask a PI to add you."
	case len(own) <= mostListed:
		return text + " You can use " + job.List(own, "or") + "."
	}
	return text
}

// refusalLine links to the job in the builder if a smaller one would pass, and otherwise to the project.
func refusalLine(c *estimate.Check, a allocation.Admission, portal string) string {
	var reasons []string
	for _, f := range a.Findings {
		if f.Severity == job.Error {
			reasons = append(reasons, f.Message)
		}
	}
	if exempt := c.Site.Awards.ExemptQueues; len(exempt) > 0 {
		reasons = append(reasons, "It would not be refused in "+job.List(exempt, "or")+".")
	}
	text := strings.Join(reasons, " ")
	if a.Empty || !c.Readable {
		return text + " For more, ask the project's PI, who can see to it at " + portal + link.Project(a.Project.ID)
	}
	return text + " Make the job smaller at " + portal + link.Job(c.Site.ID, builder.Carry(c).Form)
}

// priceLine reads "Up to 302.88 SBU; s1001 has 4,120 left.", and goes on to the best saving.
func priceLine(e *estimate.Estimate, a allocation.Admission) string {
	switch {
	case !e.OK():
		return "The portal expects this job not to run: " + e.Findings[0].Message
	case a.Block != nil && len(a.Findings) == 0:
		return fmt.Sprintf("This job draws nothing inside the prepaid block of %s, from %s.", a.Project.Code, e.Site.Moment(a.Block.Start))
	}
	text := "This job has no price"
	switch {
	case e.Cost == nil && !e.Walltime.Set:
		text = "This job has no time limit, and so no price"
	case e.Cost != nil && e.Has(job.CodeUncertain):
		text = "The portal cannot vouch for a price; it may be about " + e.Cost.Max.DisplayIn(e.Cost.Unit)
	case e.Cost != nil:
		text = "Up to " + e.Cost.Max.DisplayIn(e.Cost.Unit)
	}
	if len(a.Findings) > 0 {
		text += ". Warning: " + a.Findings[0].Message
	} else {
		text += leftClause(e, a) + "."
	}
	if advice := e.Advise(); len(advice) > 0 && advice[0].Saves.Sign() > 0 {
		text += fmt.Sprintf(" To save %s: %s.", advice[0].Saves.DisplayIn(e.Cost.Unit), advice[0].Label)
	}
	return text
}

func leftClause(e *estimate.Estimate, a allocation.Admission) string {
	if a.Project == nil {
		return ""
	}
	b := a.Balance
	available := b.Available().Figure(b.Unit)
	if e.Cost == nil {
		available = b.Available().DisplayIn(b.Unit)
	}
	if b.Available().Equal(b.Left()) {
		return fmt.Sprintf("; %s has %s left", a.Project.Code, available)
	}
	return fmt.Sprintf("; %s has %s left after its other jobs", a.Project.Code, available)
}
