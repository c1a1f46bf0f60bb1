package impact

import (
	"context"
	"fmt"
	"net/url"

	"gpuportal/internal/builder"
	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

// checkSaved opens everyone's saved jobs in the builder.
func (w *worker) checkSaved(ctx context.Context) error {
	for after := int64(0); ; {
		rows, err := w.q.WalkSavedJobs(ctx, db.WalkSavedJobsParams{SiteID: w.row.SiteID, ID: after})
		if err != nil || len(rows) == 0 {
			return err
		}
		for _, row := range rows {
			query, err := url.ParseQuery(row.Query)
			var form builder.Form
			if err == nil {
				form, err = builder.Parse(w.evaluator.now, query)
			}
			if err != nil {
				return fmt.Errorf("read saved job %d: %w", row.ID, err)
			}
			after = row.ID
			form = catalog.FollowRenames(w.evaluator.now, form, w.evaluator.past)
			w.tally.Saved.Checked++
			if why := w.evaluator.breaksSaved(form); why != "" {
				form.Setup, form.Command, form.Mail = "", "", ""
				w.tally.Saved.add(BrokenJob{Name: row.Name, Owner: row.Owner, Why: why, Form: &form})
			}
		}
		if err := w.reportIfDue(ctx); err != nil {
			return err
		}
	}
}

// breaksSaved says why a form would no longer give its job, or nothing.
func (e *evaluator) breaksSaved(form builder.Form) string {
	now := builder.Build(e.now, form, e.at)
	if now.Estimate == nil {
		return ""
	}
	renamed := catalog.FollowRenames(e.draft, form, e.renames)
	draft := builder.Build(e.draft, renamed, e.at)
	switch faults := draft.Faults(); {
	case draft.Estimate != nil:
	case faults[0].Key == builder.KeyHardware: // The builder's own words point to a list beside them.
		return fmt.Sprintf("It could no longer use the hardware %s.", job.Quote(form.Hardware))
	default:
		return draft.Reading(faults[0].Key, faults[0].Row).Fault
	}
	if refusals := newRefusals(now.Estimate, draft.Estimate); refusals != nil {
		return refusals[0].Message
	}
	// The builder moves a job whose queue or QoS is gone, and finds no error in that.
	for _, choice := range [...]struct{ noun, saved, now, renamed, draft string }{
		{"queue", form.Queue, now.Form.Queue, renamed.Queue, draft.Form.Queue}, {"QoS", form.QoS, now.Form.QoS, renamed.QoS, draft.Form.QoS},
	} {
		if choice.saved != "" && choice.saved == choice.now && choice.renamed != choice.draft {
			return fmt.Sprintf("It could no longer use the %s %s.", choice.noun, job.Quote(choice.saved))
		}
	}
	return ""
}
