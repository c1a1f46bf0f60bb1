package setting

import (
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Flag keeps a setting that the portal does not predict, so that the estimates which it could touch say so.
// Its Setting may be any text from a file. The same setting of several queues, QoS or models becomes one entry.
func (im *Import) Flag(u site.Unmodelled) {
	u.Setting = Word(u.Setting)
	all := &im.Site.Unmodelled
	same := job.Find(*all, func(earlier *site.Unmodelled) bool { return canJoin(earlier, &u) })
	if same == nil {
		*all = append(*all, u)
		return
	}
	same.Queues = union(same.Queues, u.Queues)
	same.QoS = union(same.QoS, u.QoS)
	same.Models = union(same.Models, u.Models)
}

// canJoin reports whether two entries differ in one of their lists at most.
func canJoin(a, b *site.Unmodelled) bool {
	differing := Flag(!slices.Equal(a.Queues, b.Queues)) + Flag(!slices.Equal(a.QoS, b.QoS)) + Flag(!slices.Equal(a.Models, b.Models))
	return a.Setting == b.Setting && a.Effect == b.Effect && a.Jobs == b.Jobs && a.Above == b.Above && differing <= 1
}

// union joins two lists in which none means all.
func union(names, more []string) []string {
	if len(names) == 0 || len(more) == 0 {
		return nil
	}
	joined := slices.Clone(names)
	for _, name := range more {
		joined = job.AppendNew(joined, name)
	}
	return joined
}

// SettleFlags is the last step of an import. Afterwards the site and Dropped both list all that was not carried over.
func (im *Import) SettleFlags() {
	s := im.Site
	var kept []site.Unmodelled
	for _, u := range s.Unmodelled {
		if narrow(&u.Queues, s.Names(site.ToQueue)) && narrow(&u.QoS, s.Names(site.ToQoS)) && narrow(&u.Models, s.Names(site.ToModel)) {
			kept = append(kept, u)
		}
	}
	if len(kept) > mostNotes {
		kept = append(kept[:mostNotes], site.Unmodelled{Effect: "The scheduler has more settings that the portal does not model than a site can list."})
	}
	flagged := job.Each(kept, func(u site.Unmodelled) string { return strings.TrimPrefix(u.Name()+": "+u.Effect, ": ") })
	for _, note := range im.Dropped {
		kept = append(kept, site.Unmodelled{Effect: note, Jobs: site.NoJobs})
	}
	s.Unmodelled, im.Dropped = kept, append(flagged, im.Dropped...)
}

// narrow drops the names of what was not carried over. It reports false if that leaves none.
func narrow(names *[]string, known []string) bool {
	if len(*names) == 0 {
		return true
	}
	*names = slices.DeleteFunc(slices.Clone(*names), func(name string) bool { return !slices.Contains(known, name) })
	return len(*names) > 0
}
