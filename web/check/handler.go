// Package check is the script checker's page.
package check

import (
	"errors"
	"net/http"
	"strings"

	"gpuportal/internal/allocation"
	"gpuportal/internal/builder"
	"gpuportal/internal/cluster"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/site"
	"gpuportal/web/link"
	"gpuportal/web/pricing"
	"gpuportal/web/ui"
)

// Page serves the checker, which reads the balances of those signed in from Projects, and what is free from Cluster.
type Page struct {
	Projects *allocation.Store
	Cluster  *cluster.Store
}

// view is the checker's page. Its check is nil until there is a script.
type view struct {
	site   *site.Site
	script string
	fault  string
	// cautions say what was not done or not checked, and typed that the script came through the text box.
	cautions []string
	typed    bool

	check     *estimate.Check
	elsewhere []*site.Site
	remedy    *remedy
	funds     funds
	outlook   pricing.Outlook
}

// Show draws the empty checker.
func Show(w http.ResponseWriter, r *http.Request) {
	ui.Render(w, r, http.StatusOK, page(view{site: ui.VisitOf(r.Context()).Site}))
}

// Submit checks a script, and shows, takes or sends a remedy if one was asked for.
func (p Page) Submit(w http.ResponseWriter, r *http.Request) {
	visit := ui.VisitOf(r.Context())
	sent, err := submitted(w, r)
	if err == nil && r.PostForm.Has(keyExample) {
		sent = submission{script: builder.Example(visit.Site, visit.Now)}
	}
	if status, fault := refusal(sent.script, err); fault != "" {
		ui.Render(w, r, status, page(view{site: visit.Site, fault: fault}))
		return
	}
	c := estimate.Source(visit.Site, job.Source{Script: sent.script}, visit.Now)
	asked := remedyAskedFor(r)
	v := view{site: visit.Site, check: &c, remedy: findRemedy(&c, asked), typed: sent.typed, cautions: cautions(r, sent)}
	switch {
	case asked == "":
	case v.remedy == nil && asked != asWritten:
		v.cautions = append(v.cautions, "The text has changed, and that fix no longer applies to it. Nothing was fixed.")
	case sent.edited && !r.PostForm.Has(keyShow):
		// What would now be handed over is not what the user was looking at.
		v.cautions = append(v.cautions, "The text has changed, so it was checked again. Look at the result, and press the button once more.")
	case r.PostForm.Has(keyOpen) && opensInBuilder(v.shown()):
		ui.Redirect(w, r, link.Job(visit.Site.ID, builder.Carry(v.shown()).Form))
		return
	case r.PostForm.Has(keyDownload):
		ui.SendScript(w, scheduler.For(visit.Site).Howto(v.shown().Request).File, v.shown().Source.Script)
		return
	case r.PostForm.Has(keyUse):
		v.check, v.remedy = v.shown(), nil
	}
	v.script, v.funds = v.check.Source.Script, p.fundsFor(r.Context(), &v.check.Estimate)
	if !v.funds.verdict.Refused() {
		v.outlook = p.outlookOf(visit, v.check)
	}
	v.elsewhere = v.check.Elsewhere(func() []*site.Site { return visit.Sites })
	ui.Render(w, r, http.StatusOK, page(v))
}

func (p Page) outlookOf(visit *ui.Visit, c *estimate.Check) pricing.Outlook {
	sub := cluster.Submission{Estimate: &c.Estimate, Options: c.Reading.Others}
	if visit.Person != nil {
		sub.User = visit.Person.SchedulerUsers[visit.Site.ID]
	}
	return pricing.OutlookOf(p.Cluster, p.Cluster.View(visit.Site), sub)
}

// shown returns the fixed script while a fix is shown, and otherwise the script itself.
func (v view) shown() *estimate.Check {
	if v.remedy != nil {
		return &v.remedy.after
	}
	return v.check
}

func opensInBuilder(c *estimate.Check) bool { return c.Readable && !c.Has(estimate.CodeOtherScheduler) }

func cautions(r *http.Request, sent submission) []string {
	var texts []string
	if sent.unread != "" {
		texts = append(texts, "This is about the text in the box, and not the file "+job.Quote(sent.unread)+". To check that file, choose it again.")
	}
	if sent.typed && r.PostFormValue(keyPastedCRLF) != "" {
		texts = append(texts, "What you pasted had Windows line ends (CRLF), which the text box drops. If the file on the cluster has them too, "+
			"the scheduler refuses it. Upload the file to check and fix that.")
	}
	return texts
}

func refusal(script string, err error) (status int, fault string) {
	switch {
	case errors.Is(err, errTooLarge), job.Size(len(script)) > job.MaxScriptSize:
		return http.StatusRequestEntityTooLarge, "The script is over the portal's limit of " + job.MaxScriptSize.String() +
			". Its first lines, with the directives, are enough for a price."
	case err != nil:
		return http.StatusBadRequest, "The form did not arrive whole. Send it again."
	case strings.TrimSpace(script) == "":
		return http.StatusUnprocessableEntity, "There is nothing to check. Paste a script or a command, or choose a file that is not empty."
	}
	return http.StatusOK, ""
}
