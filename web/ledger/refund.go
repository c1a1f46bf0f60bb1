package ledger

import (
	"cmp"
	"errors"
	"net/http"
	"strings"
	"time"

	"gpuportal/internal/allocation"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

const formRefund = "refund"

// The fields of a refund, beside those that usage names. Only the button under a preview sends its mark.
const (
	fieldEnding   = "ending"
	fieldQueue    = "queue"
	fieldHardware = "hardware"
	fieldProject  = "project"
	fieldUser     = "user"
	fieldMark     = "mark"
)

// RefundForm asks which jobs to refund.
func RefundForm(w http.ResponseWriter, r *http.Request) {
	ui.Render(w, r, http.StatusOK, refundPage(form.New(formRefund, nil), nil))
}

// Refund previews a selection of jobs, or refunds the one that was previewed.
func (p Pages) Refund(w http.ResponseWriter, r *http.Request) {
	f, ok := form.Read(w, r, formRefund)
	if !ok {
		return
	}
	visit := ui.VisitOf(r.Context())
	claim, err := claimOf(f, visit.Site)
	if err != nil || f.Text(fieldMark) == "" {
		visit.Unchanged = true
		p.previewRefund(w, r, f)
		return
	}
	var done usage.Refunding
	refund := func() (err error) {
		done, err = p.Ledger.Refund(r.Context(), visit.Person, claim, f.Text(fieldMark), f.Reason())
		return err
	}
	if f.Try(w, r, refund, p.previewRefund) {
		ui.Done(w, r, link.Correction(visit.Site.ID, done.Correction), "Refunded "+job.Count(done.Runs, "job")+", and gave back "+done.GivenBack.Exact()+".")
	}
}

func (p Pages) previewRefund(w http.ResponseWriter, r *http.Request, f *form.Form) {
	visit := ui.VisitOf(r.Context())
	var preview usage.Refunding
	claim, err := claimOf(f, visit.Site)
	if err == nil {
		preview, err = p.Ledger.PreviewRefund(r.Context(), visit.Viewer, claim)
	}
	refusal, refused := errors.AsType[*errcode.Error](err)
	if refused {
		f.Fault(allocation.Field(refusal.Field), refusal)
		ui.Render(w, r, f.Status(), refundPage(f, nil))
	} else if !ui.Failed(w, r, err) {
		ui.Render(w, r, f.Status(), refundPage(f, &preview))
	}
}

func claimOf(f *form.Form, s *site.Site) (usage.Claim, error) {
	name := func(field allocation.Field) job.Optional[string] {
		return job.Optional[string]{Value: f.Text(field), Set: f.Text(field) != ""}
	}
	from, fromErr := momentOf(f, usage.FieldEndedFrom, s)
	to, toErr := momentOf(f, usage.FieldEndedTo, s)
	// Lists show a job's end to the minute, so the latest end takes in all of the minute, or the day, that it names.
	switch colons := strings.Count(f.Text(usage.FieldEndedTo), ":"); {
	case to.IsZero():
	case colons == 0:
		to = to.AddDate(0, 0, 1).Add(-time.Second)
	case colons == 1:
		to = to.Add(time.Minute - time.Second)
	}
	filter := usage.Filter{Site: s.ID, Project: name(fieldProject), User: name(fieldUser), Queue: name(fieldQueue), Model: name(fieldHardware)}
	return usage.Claim{
		RunFilter: usage.RunFilter{Filter: filter, EndState: job.EndState(f.Text(fieldEnding))},
		Jobs:      strings.Fields(strings.ReplaceAll(f.Text(usage.FieldJobs), ",", " ")), EndedFrom: from, EndedTo: to,
	}, cmp.Or(fromErr, toErr)
}

func momentOf(f *form.Form, field allocation.Field, s *site.Site) (time.Time, error) {
	if f.Text(field) == "" {
		return time.Time{}, nil
	}
	at, err := s.ParseMoment(f.Text(field))
	if err != nil {
		return at, errcode.Refuse(string(field), "%s", err)
	}
	return at, nil
}
