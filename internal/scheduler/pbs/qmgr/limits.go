package qmgr

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/scheduler/pbs"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

// attributes are the figures that a queue holds. A limit for each user is written [u:PBS_GENERIC=N].
var attributes = setting.Figures(func(s site.Setting) bool { return s.PBS != "" })

var (
	eachUser = regexp.MustCompile(`\[\s*u\s*:\s*PBS_GENERIC\s*=\s*([^\]\s]*)\s*\]`)
	// A reservation has a queue of its own for as long as it lasts.
	ofReservation = regexp.MustCompile(`^[RSM]\d+$`)
)

// Limits reads the execution queues from the output of PrintServer.
func Limits(text string) (setting.Limits, error) {
	p, err := parse([]setting.File{{Name: "qmgr", Text: text}})
	if err != nil {
		return setting.Limits{}, err
	}
	var limits setting.Limits
	for _, q := range p.executionQueues() {
		entry, _ := p.entry(q)
		limits.Queues = append(limits.Queues, entry)
	}
	if limits.Queues == nil {
		return limits, errors.New("qmgr printed no execution queue")
	}
	return limits, nil
}

func (o *object) routes() bool { return strings.HasPrefix(strings.ToLower(o.get("queue_type")), "r") }

func (p *printout) executionQueues() []*object {
	return slices.DeleteFunc(slices.Clone(p.queues.all), func(q *object) bool { return q.routes() || ofReservation.MatchString(q.name) })
}

// defaultRoute returns the routing queue that takes the jobs that name none, or nil.
func (p *printout) defaultRoute() *object {
	if q := p.queues.byName[p.server.get("default_queue")]; q != nil && q.routes() {
		return q
	}
	return nil
}

// entry also returns the attributes whose values a site cannot hold.
func (p *printout) entry(q *object) (e setting.Entry, unread []string) {
	e = setting.Entry{Name: q.name, Values: setting.Values{setting.Closed: setting.Flag(!q.is("enabled"))}}
	if p.defaultRoute() == nil {
		e.Values[setting.Default] = setting.Flag(p.server.get("default_queue") == q.name)
	}
	for _, a := range attributes {
		// The server's limit on a job stands in for the queue's, and its limit on a user applies as well.
		own, servers := q.figure(a), p.server.figure(a)
		if value, ok := readFigure(a, cmp.Or(own, servers)); !ok || !e.Values.Put(a.Key, value) {
			unread = append(unread, a.PBS)
		} else if overall, ok := readFigure(a, servers); ok && a.PerUser && a.Key.Holds(overall) {
			e.Values.Tighten(a.Key, overall)
		}
	}
	return e, unread
}

func (o *object) figure(a setting.Figure) string {
	if !a.PerUser {
		return o.get(strings.ToLower(a.PBS))
	}
	if all := eachUser.FindAllStringSubmatch(o.get(a.PBS), -1); all != nil {
		return all[len(all)-1][1]
	}
	return o.get(a.OldPBS)
}

// readFigure refuses a ceiling of 0, which to PBS allows nothing and in a site is no limit.
func readFigure(a setting.Figure, text string) (int64, bool) {
	if text == "" {
		return 0, true
	}
	if a.Key.Kind() == setting.Seconds {
		walltime, ok := pbs.Walltime(text)
		return int64(walltime / time.Second), ok && walltime > 0
	}
	if a.Key.Kind() == setting.Bytes {
		size, ok := pbs.Size(text)
		return int64(size), ok && size > 0
	}
	n, err := strconv.ParseInt(text, 10, 64)
	return n, err == nil && (n != 0 || a.Key == setting.Priority || a.Key.IsMinimum())
}
