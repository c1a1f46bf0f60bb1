package demo

import (
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/sample"
	"gpuportal/internal/site"
)

// workload is every sample job of a site, past and future. One round of them repeats, so any stretch of time can be asked
// for, in any order, and the answers fit together.
type workload struct {
	site        *site.Site
	founded     time.Time
	hosts       []*host
	maintenance []*booking
	routines    []*routine
	turns       []*turn
	gpuSource   sample.GPUSource
	withoutUse  bool
	measuredFor time.Duration
}

// played keeps each site's latest workload, since a round takes longer to play than all else that a report needs.
var played = struct {
	sync.Mutex
	bySite map[string]workload
}{bySite: map[string]workload{}}

// workloadOf returns a site's workload, which is made again only when the site has changed.
func workloadOf(s *site.Site, story story, founded time.Time) workload {
	played.Lock()
	defer played.Unlock()
	w := played.bySite[s.ID]
	if !reflect.DeepEqual(w.site, s) {
		w = newWorkload(s, story, founded)
		played.bySite[s.ID] = w
	}
	w.site, w.founded = s, founded
	return w
}

func newWorkload(s *site.Site, story story, founded time.Time) workload {
	w := workload{site: s, founded: founded, hosts: hostsOf(s), gpuSource: story.gpuSource, withoutUse: story.withoutUse, measuredFor: story.measuredFor}
	w.maintenance = w.planMaintenance()
	w.routines = w.routinesOf(story)
	w.turns = w.playRound()
	return w
}

// routinesOf leaves out any habit that the site, as someone may have edited it, would not run or has no room for.
func (w workload) routinesOf(story story) []*routine {
	var routines []*routine
	estimates, empty, number := map[string]estimate.Estimate{}, newCalendar(w.hosts), 0
	for _, p := range slices.Concat(story.strays, story.allProjects()) {
		for _, h := range p.habits {
			number++
			e, known := estimates[h.options]
			if !known {
				e = estimate.Source(w.site, job.Source{Args: strings.Fields(h.options)}, w.founded).Estimate
				estimates[h.options] = e
			}
			if e.Destination.Queue == nil || h.rhythm != hopeless && (!e.OK() || e.Cost == nil) {
				continue
			}
			e.Request.Name, e.Request.Project = h.name, p.code
			r := &routine{habit: h, code: p.code, number: number, estimate: &e, asked: askedOf(&e)}
			if !h.starts() || r.useHosts(w.hosts, empty) {
				routines = append(routines, r)
			}
		}
	}
	return routines
}

// askedOf returns what a listing says that a waiting job asks for.
func askedOf(e *estimate.Estimate) job.Allotment {
	if e.Placement != nil {
		totals := e.Placement.Totals()
		return job.Allotment{Nodes: totals.Nodes, Resources: totals.Asked}
	}
	var asked job.Allotment
	for _, chunk := range e.Request.PBS.Chunks {
		asked.GPUs += chunk.Count * chunk.GPUs.Value
	}
	return asked
}
