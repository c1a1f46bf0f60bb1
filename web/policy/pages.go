// Package policy holds the admins' pages that review, publish and roll back a site. Its folders edit the draft and weigh it.
package policy

import (
	"errors"
	"net/http"

	"gpuportal/internal/allocation"
	"gpuportal/internal/catalog"
	"gpuportal/internal/errcode"
	"gpuportal/internal/policy"
	"gpuportal/internal/policy/drift"
	"gpuportal/internal/policy/impact"
	"gpuportal/internal/policy/reprice"
	"gpuportal/internal/site"
	"gpuportal/internal/site/sitefile"
	"gpuportal/web/policy/edit/parts"
	"gpuportal/web/ui"
)

// Pages are the handlers.
type Pages struct {
	Drafts     *policy.Store
	Projects   *allocation.Store
	Replays    *impact.Store
	Limits     *drift.Store
	Repricings *reprice.Store
}

// formRefusal puts the reasons why a site was not published into the words of its forms.
func formRefusal(next *site.Site, err error) error {
	if clash, clashed := errors.AsType[*catalog.ClashError](err); clashed {
		return errcode.Refuse("", "nothing was published, because revision %d, scheduled for %s, %s", clash.Scheduled.Number,
			clash.Scheduled.Site.Moment(clash.Scheduled.From), clashWords(clash))
	}
	if problems, invalid := errors.AsType[site.FieldErrors](err); invalid {
		return errcode.Refuse("", "nothing was published, because of %s: %s", parts.Label(next, problems[0].Path), problems[0].Message)
	}
	if errors.Is(err, policy.ErrDraftChanged) || errors.Is(err, policy.ErrDraftGone) {
		return errcode.Refuse("", "%s", err) // The page shows the draft as it is now, so its form is only refused.
	}
	return err
}

// clashWords follows the name of the scheduled revision, and gives the ways out.
func clashWords(clash *catalog.ClashError) string {
	const wayOut = "; withdraw it under History, or leave that part as it is"
	s := clash.Renamed
	if len(clash.Conflicts) > 0 {
		return "also changes " + parts.Label(s, clash.Conflicts[0].Path) + wayOut
	}
	problem := clash.Problems[0]
	return "would then contradict itself at " + parts.Label(s, problem.Path) + ": " + problem.Message + wayOut
}

func sendSiteFile(w http.ResponseWriter, r *http.Request, s *site.Site, name string) {
	document, err := sitefile.Marshal(s)
	if ui.Failed(w, r, err) {
		return
	}
	ui.Attach(w, s.ID+"-"+name+".yaml", "application/yaml")
	_, _ = w.Write(document)
}
