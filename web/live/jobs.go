package live

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

// jobKind is one of the tabs that narrow the list.
type jobKind struct {
	only  cluster.Only
	title string
}

var jobKinds = [...]jobKind{{"", "All"}, {cluster.OnlyRunning, "Running"}, {cluster.OnlyWaiting, "Waiting"}, {cluster.OnlyCannotRun, "Can never run"}}

type jobList struct {
	scene
	asked cluster.Filter
	fault error
	page  cluster.Page
}

// Jobs lists a site's running and waiting jobs for someone signed in.
func (p *Pages) Jobs(w http.ResponseWriter, r *http.Request) {
	l := &jobList{scene: p.sceneOf(r)}
	l.asked, l.fault = readFilter(r.URL.Query())
	var err error
	if l.fault == nil {
		l.page, err = p.cluster.Jobs(r.Context(), l.viewer, l.site, l.asked)
	}
	if ui.Failed(w, r, err) {
		return
	}
	ui.Render(w, r, statusOf(l.fault), jobsPage(l))
}

// readFilter reads what link.LiveJobs writes. With a fault, it still returns the rest.
func readFilter(query url.Values) (cluster.Filter, error) {
	typed := func(key string) string { return strings.TrimSpace(query.Get(key)) }
	part := link.PartOf(query)
	page, err := pageOf(query)
	f := cluster.Filter{
		Server: part.Server, Queue: part.Queue, Model: part.Model, Only: cluster.Only(query.Get("show")),
		User: typed("user"), Project: typed("project"), Search: typed("search"), Array: typed("array"),
		Sort: cluster.Sort(query.Get("sort")), Descending: query.Get("order") == "desc", Offset: (page - 1) * cluster.UsualPage,
	}
	if !slices.ContainsFunc(jobKinds[:], func(k jobKind) bool { return k.only == f.Only }) {
		f.Only, err = "", fmt.Errorf("%s is not a kind of job to show", job.Quote(string(f.Only)))
	}
	if !slices.Contains([]cluster.Sort{"", cluster.ByWait, cluster.ByGPUs, cluster.ByCost}, f.Sort) {
		f.Sort, err = "", fmt.Errorf("jobs cannot be sorted by %s", job.Quote(string(f.Sort)))
	}
	return f, err
}

// with is the first page of the list after a change to its filter.
func (l *jobList) with(change func(*cluster.Filter)) string {
	f := l.asked
	f.Offset = 0
	change(&f)
	return link.LiveJobs(l.site.ID, f)
}

// sortedBy puts the most first, then the least, and then goes back to the usual order.
func (l *jobList) sortedBy(sort cluster.Sort) string {
	return l.with(func(f *cluster.Filter) {
		switch {
		case f.Sort != sort:
			f.Sort, f.Descending = sort, true
		case f.Descending:
			f.Descending = false
		default:
			f.Sort = ""
		}
	})
}

func (l *jobList) neighbours() (previous, next string) {
	if l.asked.Offset > 0 {
		previous = l.with(func(f *cluster.Filter) { f.Offset = l.asked.Offset - cluster.UsualPage })
	}
	if l.page.More {
		next = l.with(func(f *cluster.Filter) { f.Offset = l.asked.Offset + cluster.UsualPage })
	}
	return previous, next
}

// ended repeats the search among the viewer's finished jobs, since an alert's link may outlast its job.
func (l *jobList) ended() string {
	return link.Runs(link.MyJobs, usage.RunFilter{Filter: usage.Filter{Site: l.site.ID}, Search: l.asked.Search}, "")
}

// byName reports whether the filter goes by something that only some jobs show.
func (l *jobList) byName() bool { return l.asked.User+l.asked.Project+l.asked.Search != "" }

// count is how many jobs a tab holds, where the totals can tell.
func (l *jobList) count(only cluster.Only) (int, bool) {
	load, known := l.total(link.Part{Server: l.asked.Server, Queue: l.asked.Queue, Model: l.asked.Model})
	known = known && !l.byName() && l.asked.Array == ""
	switch only {
	case cluster.OnlyRunning:
		return load.Running, known
	case cluster.OnlyWaiting:
		return load.Waiting, known
	case cluster.OnlyCannotRun:
		return load.CannotRun, known
	default:
		return 0, false
	}
}

// narrowing is a link to the jobs of the viewer, or of one of their projects.
type narrowing struct{ title, user, project string }

func (l *jobList) narrowings() []narrowing {
	all := []narrowing{{title: "Everyone's"}}
	if user := l.viewer.At(l.site.ID).User; user != "" {
		all = append(all, narrowing{title: "Mine", user: user})
	}
	for _, code := range l.viewer.Codes(l.site.ID) {
		all = append(all, narrowing{title: code, project: code})
	}
	return all
}
