// Package build is the job builder's page.
package build

import (
	"net/http"

	"github.com/a-h/templ"

	"gpuportal/internal/accuracy"
	"gpuportal/internal/allocation"
	"gpuportal/internal/builder"
	"gpuportal/internal/catalog"
	"gpuportal/internal/cluster"
	"gpuportal/internal/usage"
	"gpuportal/web/link"
	"gpuportal/web/pricing"
	"gpuportal/web/ui"
)

// formID is the element that a live update replaces.
const formID = "builder"

// Page serves the builder.
type Page struct {
	userCache userCache
	earlier   earlierRuns
	sites     *catalog.Catalog
	cluster   *cluster.Store
	accuracy  *accuracy.Store
}

// New returns the builder, which reads the balances and saved jobs of those signed in from projects, and their runs from the ledger.
func New(projects *allocation.Store, ledger *usage.Ledger, sites *catalog.Catalog, live *cluster.Store, readings *accuracy.Store) *Page {
	return &Page{
		userCache: userCache{projects: projects, kept: map[owner]userData{}},
		earlier:   earlierRuns{ledger: ledger, kept: map[owner]*lookup{}},
		sites:     sites, cluster: live, accuracy: readings,
	}
}

// Show draws the builder: all of the page, or only its form for a live update. It changes nothing, though a live update
// comes by POST, which keeps a command that is being typed out of the logs of proxies.
func (p *Page) Show(w http.ResponseWriter, r *http.Request) {
	visit := ui.VisitOf(r.Context())
	s := visit.Site
	sent, err := read(w, r, s)
	if err != nil {
		refuse(w, r, err)
		return
	}
	own := p.userCache.of(r.Context(), visit, isLive(r))
	if len(own.allFunds) > 0 && !sent.values.Has(string(builder.KeyVersion)) && !sent.values.Has(string(builder.KeyProject)) {
		sent.form.Project = own.allFunds[0].Project.Code
	}
	q := queues{live: p.cluster.View(s)}
	if visit.Person != nil {
		q.user = visit.Person.SchedulerUsers[s.ID]
	}
	v := &view{pressed: sent.press(s, visit.Now, q), userData: own, now: visit.Now, queues: q}
	switch then := sent.values.Get(keyThen); {
	case v.Estimate == nil, isLive(r):
	case then == thenDownload:
		ui.SendScript(w, v.Howto().File, v.Script())
		return
	case then == thenSave:
		ui.Redirect(w, r, link.SaveJob(s.ID, v.Form))
		return
	}
	if funds := v.funds(); funds != nil && v.Estimate != nil {
		v.fundsVerdict = funds.Judge(v.Estimate)
	}
	if !v.fundsVerdict.Refused() {
		v.outlook = pricing.OutlookOf(p.cluster, v.live, v.submit(v.Job, v.Estimate))
	}
	if coming, scheduled := p.sites.History(s.ID).Scheduled(visit.Now); scheduled {
		v.coming = coming
	}
	if v.priced() && !own.unavailable {
		v.earlier = p.earlier.named(r.Context(), visit, v.Request.Name, isLive(r))
	}
	v.accuracy = accuracyLine(p.accuracy, s.ID)
	respond(w, r, v, page(v))
}

func isLive(r *http.Request) bool { return r.Header.Get("HX-Target") == formID }

func respond(w http.ResponseWriter, r *http.Request, v *view, wholePage templ.Component) {
	v.address = link.Job(v.Site.ID, v.Form)
	if v.draft != nil {
		v.address = link.DraftJob(v.Site.ID, v.Form)
	}
	v.update = isLive(r)
	w.Header().Add("Vary", "HX-Target")
	// The address bar follows what is typed, and must not reach those logs as the next update's Referer.
	w.Header().Set("Referrer-Policy", "strict-origin")
	switch {
	case v.update:
		// A fix or a starter is a step that Back should undo, and a keystroke is not.
		history := "HX-Replace-Url"
		if v.changed {
			history = "HX-Push-Url"
		}
		if v.fitsAnAddress() {
			w.Header().Set(history, link.To(r.Context(), v.address))
		}
		ui.Render(w, r, http.StatusOK, builderForm(v))
	case v.changed:
		ui.Redirect(w, r, v.address)
	default:
		ui.Render(w, r, http.StatusOK, wholePage)
	}
}

func refuse(w http.ResponseWriter, r *http.Request, err error) {
	ui.Refuse(w, r, http.StatusBadRequest, "The builder cannot read this address", ui.Sentence(err))
}
