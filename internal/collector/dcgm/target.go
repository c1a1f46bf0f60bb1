package dcgm

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/pbs/acctlog"
	"gpuportal/internal/scheduler/slurm/sacct"
)

// target is one start of a job, and the stretch of it that is asked about.
type target struct {
	// ids are those that its GPUs may be labelled with. On PBS, a dot and the server may follow.
	ids    []string
	isPBS  bool
	server string
	// hosts has the job's own name for each of its hosts, under that name in lower case and without a domain.
	hosts map[string]string
	gpus  int
	// exclusive says that it may hold more GPUs than it was assigned. Slurm assigns them all.
	exclusive bool
	from, to  time.Time
	// cards holds the UUID of each GPU that was found.
	cards map[gpu]string
	// doubt says why what was found cannot be trusted, and stranger is a host, not of this job's, that had its id.
	doubt, stranger string
}

// gpu is a card by its number on its node.
type gpu struct {
	node   string
	device int
}

func compareGPUs(a, b gpu) int {
	return cmp.Or(cmp.Compare(a.node, b.node), cmp.Compare(a.device, b.device))
}

// mostGPUs keeps the answer for the shortest stretch of one job under longestAnswer.
const mostGPUs = 4096

// targetOf returns nil for a run that has no GPU of its own to ask about.
func targetOf(r *job.Run, rawID string) *target {
	t := &target{
		ids: job.AppendNew([]string{r.ID}, cmp.Or(rawID, r.ID)), isPBS: r.ExecVnode != "", server: r.Server, exclusive: strings.Contains(r.Place, "excl"),
		hosts: map[string]string{}, gpus: cmp.Or(r.Assigned.GPUs, r.Asked.GPUs), from: r.Start, to: r.End, cards: map[gpu]string{},
	}
	if t.gpus == 0 || t.gpus > mostGPUs || r.Assigned.Shares != nil || r.Start.IsZero() {
		return nil
	}
	// A list that cannot be read has no hosts, and so matches no series.
	hosts, _ := sacct.Hosts(r.NodeList)
	if t.isPBS {
		vnodes, _ := acctlog.AppendVnodes(nil, r.ExecHost, r.ExecVnode)
		hosts = job.Each(vnodes, func(v acctlog.Vnode) string { return v.Host })
	}
	for _, host := range hosts {
		t.hosts[job.ShortHostName(host)] = host
	}
	return t
}

// pattern is a regular expression for the job's label.
func (t *target) pattern() string {
	ids := strings.Join(job.Each(t.ids, regexp.QuoteMeta), "|")
	if t.isPBS {
		return ids + `(?:\..*)?`
	}
	return ids
}

// claim returns which of the job's GPUs a series with its id is of, and false if it is of none.
func (t *target) claim(s *series) (gpu, bool) {
	_, server, _ := strings.Cut(s.Labels[jobLabel], ".")
	device, err := strconv.Atoi(s.Labels["gpu"])
	if err != nil || device < 0 || server != "" && t.server != "" && job.ShortHostName(server) != job.ShortHostName(t.server) {
		return gpu{}, false
	}
	// Older exporters write Hostname, and one in a container has only its instance right.
	names := []string{s.Labels["hostname"], s.Labels["Hostname"], s.Labels["instance"]}
	g := gpu{device: device}
	for _, name := range names {
		g.node = cmp.Or(g.node, t.hosts[job.ShortHostName(name)])
	}
	if g.node == "" {
		t.stranger = cmp.Or(cmp.Or(names...), "no host")
		return gpu{}, false
	}
	known, uuid := t.cards[g], s.Labels["UUID"]
	t.cards[g] = cmp.Or(known, uuid)
	switch {
	case known != "" && uuid != "" && known != uuid:
		t.doubt = "two cards have the same host and number: give a selector that picks this cluster's series"
	case len(t.cards) > t.gpus && !t.exclusive, len(t.cards) > mostGPUs:
		t.doubt = "more GPUs have its id than it was given: the prolog must label only the job's own"
	}
	return g, true
}

// Doubt is a job whose series were found, and not used.
type Doubt struct {
	Job string
	// Why is the same for all jobs that it holds for, and Found is what a series had in place of one of the job's hosts.
	Why, Found string
}

// doubtsOf returns what a site should know of some jobs that have been read.
func doubtsOf(targets []*target) []Doubt {
	var doubts []Doubt
	for _, t := range targets {
		if t.doubt != "" {
			doubts = append(doubts, Doubt{Job: t.ids[0], Why: t.doubt})
		} else if len(t.cards) == 0 && t.stranger != "" {
			doubts = append(doubts, Doubt{Job: t.ids[0], Why: "the series with its id name none of its hosts", Found: t.stranger})
		}
	}
	return doubts
}
