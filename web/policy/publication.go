package policy

import (
	"fmt"
	"net/http"
	"time"

	"gpuportal/internal/catalog"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/policy"
	"gpuportal/internal/site"
	"gpuportal/web/form"
)

// publicationForm holds the reason and the time of a publication, as they were typed.
type publicationForm struct {
	reason, from string
	// base is the revision that was in force when the page was drawn.
	base  int
	fault form.Faults
}

func publicationFormOf(r *http.Request) publicationForm {
	return publicationForm{reason: r.PostForm.Get("reason"), from: r.PostForm.Get("from"), base: int(form.ID(r.PostForm.Get("base")))}
}

// localLayout is what a browser's date and time field sends.
const localLayout = "2006-01-02T15:04"

func (t publicationForm) read(s *site.Site) (policy.Publication, error) {
	if t.from == "" {
		return policy.Publication{Reason: t.reason, Base: t.base}, nil
	}
	from, err := time.ParseInLocation(localLayout, t.from, s.Zone.Location())
	switch {
	case err != nil:
		err = errcode.Refuse("from", "%s is not a date and time such as 2030-03-01T00:00", job.Quote(t.from))
	case from.Format(localLayout) != t.from:
		err = errcode.Refuse("from", "the clocks in %s skip that time", s.Zone)
	}
	return policy.Publication{Reason: t.reason, From: from, Base: t.base}, err
}

func publishedMessage(r catalog.Revision) string {
	if r.From.After(r.PublishedAt) {
		return fmt.Sprintf("Revision %d is scheduled for %s. The queue page announces it.", r.Number, r.Site.Moment(r.From))
	}
	return fmt.Sprintf("Revision %d is published, and in force on every server.", r.Number)
}
