package drift

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"gpuportal/internal/cluster"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

// Difference is one thing on which a site and its scheduler disagree.
type Difference struct {
	Kind Kind
	// Name is a queue's, or with OfQoS a QoS's.
	Name, Server string
	OfQoS        bool
	// Path is where the site has the figure, or the queue or QoS.
	Path site.Path
	// Key, Portal and Scheduler are set for a Figure.
	Key               setting.Key
	Portal, Scheduler int64
	// Key and these are set for a Wording.
	PortalWords, SchedulerWords string

	entry setting.Entry
	// models are those that a snapshot shows in a queue that only the scheduler has, if it does.
	models []string
}

// Kind sorts differences.
type Kind int

// A Figure or the Wording of another setting differs, or only one of the two has a queue or QoS.
const (
	Figure Kind = iota
	OnlyInPortal
	OnlyInScheduler
	Wording
)

// ID names the difference with both its values, so that an admin takes only what they have seen.
func (d Difference) ID() string {
	sum := sha256.Sum256(fmt.Append(nil, d.Kind, d.Server, " ", d.Path, " ", d.Portal, " ", d.Scheduler, d.entry.Values, d.entry.Words, d.entry.RoutesTo,
		d.PortalWords, " ", d.SchedulerWords))
	return fmt.Sprintf("%x", sum[:8])
}

// ETag is to all the Differences what ID is to one.
func (c Comparison) ETag() string {
	sum := sha256.New()
	for _, d := range c.Differences {
		fmt.Fprint(sum, d.ID())
	}
	return fmt.Sprintf("all-%x", sum.Sum(nil)[:8])
}

// Named returns the differences that an ID or an ETag stands for, if they still stand.
func (c Comparison) Named(id string) []Difference {
	if id == c.ETag() {
		return c.Differences
	}
	return slices.DeleteFunc(slices.Concat(c.Differences, c.Unlisted), func(d Difference) bool { return d.ID() != id })
}

func (c *Comparison) compare(s *site.Site, server string, limits setting.Limits, nodes []cluster.Node) {
	if limits.OldStyle {
		c.oldStyle = append(c.oldStyle, server)
	}
	for i := range s.Queues {
		if q := &s.Queues[i]; s.SameServer(q.Server, server) {
			c.compareOne(s, Difference{Name: q.Name, Server: server, Path: site.Path("queues").Child(q.Key())}, q, limits.Queues)
			c.compareRoutes(s, server, q, limits.Queues)
		}
	}
	for _, e := range limits.Queues {
		if s.Queue(e.Name, server) == nil {
			c.Unlisted = append(c.Unlisted, Difference{
				Kind: OnlyInScheduler, Name: e.Name, Server: server, Path: site.Path("queues").Child(e.Name), entry: e, models: modelsIn(s, e.Name, nodes),
			})
		}
	}
	if len(limits.QoS) == 0 {
		return
	}
	for _, q := range s.QoS {
		c.compareOne(s, Difference{Name: q.Name, Server: server, OfQoS: true, Path: site.Path("qos").Child(q.Name)}, setting.AsQueue(q), limits.QoS)
	}
	for _, e := range limits.QoS {
		if !slices.ContainsFunc(s.QoS, func(q site.QoS) bool { return strings.EqualFold(q.Name, e.Name) }) {
			c.Unlisted = append(c.Unlisted, Difference{Kind: OnlyInScheduler, Name: e.Name, Server: server, OfQoS: true, Path: site.Path("qos").Child(e.Name), entry: e})
		}
	}
}

// modelsIn returns the models of the nodes that a listing ties to a queue, or none if it shows a node that the site does not describe.
func modelsIn(s *site.Site, queue string, nodes []cluster.Node) []string {
	var models []string
	for _, n := range nodes {
		switch {
		case !slices.Contains(n.Queues, queue), slices.Contains(models, n.Model):
		case s.Model(n.Model) == nil:
			return nil
		default:
			models = append(models, n.Model)
		}
	}
	return models
}

func (c *Comparison) compareOne(s *site.Site, whole Difference, q *site.Queue, entries []setting.Entry) {
	at := slices.IndexFunc(entries, func(e setting.Entry) bool {
		return e.Name == q.Name || whole.OfQoS && strings.EqualFold(e.Name, q.Name) // Slurm keeps the names of QoS in lower case.
	})
	if at < 0 {
		whole.Kind = OnlyInPortal
		if !q.Closed {
			c.Differences = append(c.Differences, whole)
		}
		return
	}
	entry := entries[at]
	c.compareWords(s, whole, entry)
	if keepsQoSApart(s, q, entry) {
		entry = entry.Apart()
	}
	for _, key := range setting.Keys {
		// A site's priorities only rank its queues for users, on no scale of the scheduler's.
		value, known := entry.Values[key]
		_, reported := entry.Values[key.In(q)]
		if !reported {
			key = key.In(q)
		}
		if known && key != setting.Priority && !agree(key, key.Of(q), value) {
			d := whole
			d.Path = d.Path.Child(string(key))
			d.Key = key
			d.Portal, d.Scheduler = key.Of(q), value
			c.Differences = append(c.Differences, d)
		}
	}
}

func agree(key setting.Key, a, b int64) bool {
	return a == b || (key == setting.MinNodes || key == setting.MinChunks) && max(a, b) == 1
}
