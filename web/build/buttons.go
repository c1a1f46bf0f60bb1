package build

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/builder"
	"gpuportal/internal/cluster"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/web/ui"
)

// The names of the form's buttons. Each is sent with the fields as they stand, so none can act on an older job.
const (
	keyAddRow    = "add"
	keyRemoveRow = "remove"
	keyStarter   = "start"
	keyFix       = "fix"
	keyOffer     = "offer"
	keyCharge    = "charge"
	// keyThen leaves the builder with its job.
	keyThen      = "then"
	thenSave     = "save"
	thenDownload = "download"
)

// submission is a form with the button, if any, that sent it.
type submission struct {
	form   builder.Form
	values url.Values
}

func read(w http.ResponseWriter, r *http.Request, s *site.Site) (submission, error) {
	encoded := r.URL.RawQuery
	if r.Method == http.MethodPost {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, int64(job.MaxScriptSize)))
		if err != nil {
			return submission{}, fmt.Errorf("the form did not arrive whole, or is over the portal's limit of %s", job.MaxScriptSize)
		}
		encoded = string(body)
	}
	values, err := url.ParseQuery(encoded)
	if err != nil {
		return submission{}, fmt.Errorf("it was damaged on the way, or has more than the portal's limit of %s kinds of chunk: %w", job.Number(job.MaxTerms), err)
	}
	form, err := builder.Parse(s, values)
	visit := ui.VisitOf(r.Context())
	return submission{visit.History(s.ID).Follow(s, form, visit.Now), values}, err
}

// pressed is a job after the button that came with it.
type pressed struct {
	*builder.Job
	changed bool
	// refusal says why the button did nothing.
	refusal string
}

func (sent submission) press(s *site.Site, now time.Time, q queues) pressed {
	form, values := sent.form, sent.values
	to := func(form builder.Form) pressed { return pressed{Job: builder.Build(s, form, now), changed: true} }
	if values.Has(keyAddRow) {
		return to(form.WithRow())
	}
	if index, err := strconv.Atoi(values.Get(keyRemoveRow)); err == nil {
		return to(form.WithoutRow(index))
	}
	if values.Has(keyCharge) {
		form.Project = values.Get(keyCharge)
		return to(form)
	}
	var examples []string
	for _, starter := range builder.Starters() {
		if starter.Name == values.Get(keyStarter) {
			return to(starter.Begin(s, form, now))
		}
		examples = append(examples, starter.Name)
	}
	same := pressed{Job: builder.Build(s, form, now)}
	if name := values.Get(keyStarter); name != "" {
		same.refusal = "There is no example called " + job.Quote(name) + ". There are " + job.List(examples, "and") + "."
	}
	if id := values.Get(keyFix); id != "" {
		if want, offered := fixed(same.Estimate, id); offered {
			return to(same.Asking(want))
		}
		_, label, _ := strings.Cut(id, " ")
		same.refusal = job.Quote(label) + " was not applied, since it does not suit the job as it now stands."
	}
	if label := values.Get(keyOffer); label != "" {
		if offer, stands := job.First(q.offersFor(same.Job), func(o cluster.Offer) bool { return o.Label == label }); stands {
			return to(same.Asking(offer.Request))
		}
		same.refusal = job.Quote(label) + " was not applied, since the job or the cluster has changed."
	}
	return same
}

// fixID names a fix or a suggestion by what its button says, and by the kind of chunk that it changes.
func fixID(chunk int, label string) string { return strconv.Itoa(chunk) + " " + label }

// fixed returns the request that a fix or a suggestion leads to, if the estimate has that one.
func fixed(e *estimate.Estimate, id string) (job.Request, bool) {
	if e == nil {
		return job.Request{}, false
	}
	for _, f := range e.Findings {
		for _, fix := range f.Offered() {
			if fixID(f.Chunk, fix.Label) == id {
				return fix.Request, true
			}
		}
	}
	for _, suggestion := range e.Advise() {
		if fixID(0, suggestion.Label) == id {
			return *suggestion.Request, true
		}
	}
	return job.Request{}, false
}
