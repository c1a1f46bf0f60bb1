package qmgr

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/pbs"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

// attributes are the figures that a queue holds. A limit for each user is written [u:PBS_GENERIC=N].
// Two figures may share an attribute: a number of GPUs and whether it is 0, or the two words of a place statement.
var attributes = append(setting.Figures(func(s site.Setting) bool { return s.PBS != "" }),
	setting.Figure{Key: setting.NoGPUs, Setting: setting.MaxGPUs.Description().Setting})

const (
	defaultCPUs = "resources_default.ncpus"
	routeOnly   = "from_route_only"
)

var (
	eachUser = regexp.MustCompile(`\[\s*u\s*:\s*PBS_GENERIC\s*=\s*([^\]\s]*)\s*\]`)
	// A reservation has a queue of its own for as long as it lasts.
	ofReservation = regexp.MustCompile(`^[RSM]\d+$`)
)

func isFigure(name string) bool {
	return slices.ContainsFunc(attributes, func(a setting.Figure) bool { return a.PBS == name })
}

// Limits reads the queues from the output of PrintServer.
func Limits(text string) (setting.Limits, error) {
	p, err := parse([]setting.File{{Name: "qmgr", Text: text}})
	if err != nil {
		return setting.Limits{}, err
	}
	if !p.hasExecutionQueue() {
		return setting.Limits{}, errors.New("qmgr printed no execution queue")
	}
	limits := setting.Limits{OldStyle: p.hasOldStyleLimits()}
	for _, q := range p.lastingQueues() {
		entry, _ := p.entry(q)
		if q.routes() == (entry.RoutesTo != nil) {
			limits.Queues = append(limits.Queues, entry)
		}
	}
	return limits, nil
}

func (o *object) routes() bool { return strings.HasPrefix(strings.ToLower(o.get("queue_type")), "r") }

func (p *printout) lastingQueues() []*object {
	return slices.DeleteFunc(slices.Clone(p.queues.all), func(q *object) bool { return ofReservation.MatchString(q.name) })
}

func (p *printout) hasExecutionQueue() bool {
	return slices.ContainsFunc(p.lastingQueues(), func(q *object) bool { return !q.routes() })
}

// entry also returns the attributes whose values a site cannot hold.
func (p *printout) entry(q *object) (e setting.Entry, unread []string) {
	e = setting.Entry{Name: q.name, RoutesTo: p.destinations(q), Values: setting.Values{
		setting.Closed: setting.Flag(!q.is("enabled")), setting.Stopped: setting.Flag(!q.is("started")),
	}}
	// A site may stand in for a default routing queue with routed queues, of which one is then its default.
	usual := p.queues.byName[p.server.get("default_queue")]
	if usual == nil || !usual.routes() || q.routes() {
		e.Values[setting.Default] = setting.Flag(usual == q)
	}
	for _, a := range attributes {
		if q.routes() && isOnlyForRunning(a) {
			continue
		}
		value, ok := readFigure(a, p.inForce(q, a))
		if !ok || !e.Values.Put(a.Key, value) && !isNoCeiling(e, a) {
			unread = job.AppendNew(unread, a.PBS)
			continue
		}
		// The server's limit on a user applies as well as the queue's.
		overall, ok := readFigure(a, p.server.figure(a))
		if ok && a.PerUser && a.Key.Holds(overall) {
			e.Values.Tighten(a.Key, overall)
		}
	}
	return e, unread
}

// isNoCeiling reports a maximum that was above the portal's own, and so was put down as none.
func isNoCeiling(e setting.Entry, a setting.Figure) bool {
	_, known := e.Values[a.Key]
	return known && strings.Contains(a.PBS, "max")
}

// isOnlyForRunning reports a figure that can make no difference in a routing queue.
func isOnlyForRunning(a setting.Figure) bool {
	return strings.HasPrefix(a.PBS, "max_run") || a.Key.Kind() == setting.OneOf
}

// inForce returns a figure of a queue, for which the server's stands in unless the site has that elsewhere.
func (p *printout) inForce(q *object, a setting.Figure) string {
	servers := p.server.figure(a)
	inRules := strings.HasPrefix(a.PBS, "default_chunk.") && servers != "0"
	if inRules || a.PBS == defaultCPUs && servers == "1" {
		servers = ""
	}
	return cmp.Or(q.figure(a), servers)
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

// readFigure refuses a 0 that to PBS is a figure like any other, and in a site would be none.
func readFigure(a setting.Figure, text string) (int64, bool) {
	var value int64
	var ok bool
	switch kind := a.Key.Kind(); {
	case text == "":
		return 0, true
	case a.PBS == routeOnly:
		return setting.Flag(isTrue(text)), true
	case kind == setting.YesOrNo:
		return setting.Flag(text == "0"), true
	case kind == setting.OneOf:
		return readPlaceWord(a.Key, text)
	case kind == setting.Seconds:
		var walltime time.Duration
		walltime, ok = pbs.Walltime(text)
		value = int64(walltime / time.Second)
	case kind == setting.Bytes:
		var size job.Size
		size, ok = pbs.Size(text)
		value = int64(size)
	default:
		var err error
		value, err = strconv.ParseInt(text, 10, 64)
		ok = err == nil
	}
	hasFlagForZero := strings.HasSuffix(a.PBS, ".ngpus") && !a.PerUser
	return value, ok && (value != 0 || hasFlagForZero || a.Key == setting.Priority || a.Key.IsMinimum())
}

var placeWords = regexp.MustCompile(`^((free|pack|scatter|vscatter|shared|excl|exclhost)(:|$)){1,2}$`)

// readPlaceWord returns the arrangement or the sharing of a place statement, as the key counts its choices.
func readPlaceWord(key setting.Key, text string) (int64, bool) {
	words := strings.Split(text, ":")
	at := slices.IndexFunc(key.Description().Choices, func(c site.Choice) bool { return slices.Contains(words, c.Value) })
	return int64(at + 1), placeWords.MatchString(text)
}
