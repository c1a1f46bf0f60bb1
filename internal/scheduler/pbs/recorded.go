package pbs

import (
	"cmp"
	"strings"

	"gpuportal/internal/charge"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/pbs/acctlog"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/site"
)

// footprint knows what the job was given on each vnode, so it has one layout.
type footprint []recordedHost

type recordedHost struct {
	name    string
	shares  []job.Resources
	sharing job.Sharing
}

// Footprint reads where a run was from its exec_host and exec_vnode.
func (Scheduler) Footprint(r *job.Run) (record.Footprint, error) {
	if r.ExecVnode == "" {
		return nil, record.ErrNoFootprint
	}
	vnodes, err := acctlog.AppendVnodes(make([]acctlog.Vnode, 0, 1+strings.Count(r.ExecVnode, "+")), r.ExecHost, r.ExecVnode)
	if err != nil {
		return nil, err
	}
	var asked job.Sharing
	for word := range strings.SplitSeq(r.Place, ":") {
		if sharing := job.Sharing(word); sharing.Exclusive() || sharing == job.Shared {
			asked = sharing
		}
	}
	var f footprint
	for _, v := range vnodes {
		if len(f) == 0 || f[len(f)-1].name != v.Host {
			f = append(f, recordedHost{name: v.Host, sharing: asked})
		}
		if host := &f[len(f)-1]; v.Bare {
			// A node's own sharing can make a job exclusive that did not ask to be.
			host.sharing = job.ExclusiveNodes
		} else {
			host.shares = append(host.shares, v.Resources)
		}
	}
	return f, nil
}

func (f footprint) Hosts() []string {
	return job.Each(f, func(host recordedHost) string { return host.name })
}

func (f footprint) Layouts(s *site.Site, destination site.Destination, models []*site.Model) []record.Layout {
	var l record.Layout
	for i, model := range models {
		node := job.NodeGroup{Model: model.Name, Count: 1, Vnodes: onVnodesOf(model, f[i].shares)}
		if node.Node().Assigned.GPUs > model.Node().GPUs {
			l.ExcessGPUs = "more GPUs"
		}
		placement := job.Placement{Groups: []job.NodeGroup{node}, Sharing: f[i].sharing}
		l.Holdings = append(l.Holdings, charge.Holdings(s, charge.Hold(s, s.Charging, destination, placement))...)
	}
	return []record.Layout{l}
}

// onVnodesOf puts each recorded share on the next vnode of a model. A cluster may divide a node more coarsely than the
// site does, so a share that is larger than a vnode runs over into the next. The last takes whatever is left.
func onVnodesOf(model *site.Model, shares []job.Resources) []job.Vnode {
	vnodes := make([]job.Vnode, model.VnodeCount())
	room, next := model.Vnode(), 0
	for _, share := range shares {
		for !share.IsZero() {
			taken := share
			if next < len(vnodes)-1 && (share.CPUs > room.CPUs || share.GPUs > room.GPUs || share.Mem >= 2*room.Mem) {
				taken = share.Min(room)
			}
			vnodes[next].Assigned = vnodes[next].Assigned.Add(taken)
			share = share.Sub(taken)
			next = min(next+1, len(vnodes)-1)
		}
	}
	return vnodes
}

// RequestOf reads the select and place statements, which PBS records as they were written.
func (s Scheduler) RequestOf(run *job.Run) (job.Request, bool) {
	args := []string{"-l", "select=" + run.Select, "-l", "place=" + cmp.Or(run.Place, string(job.Free))}
	reading := s.Read(job.Source{Args: args})
	if len(s.site.Servers) > 1 && s.site.Server(run.Server) != nil {
		reading.Request.Server = run.Server
	}
	q := s.site.Queue(run.Queue, reading.Request.Server)
	reading.Request.PBS.Routed = q != nil && q.RouteOnly
	return s.asSubmitted(reading.Request, run.Queue, run.JobWide), run.Select != "" && !reading.Incomplete
}

// Unrecorded finds nothing, since PBS records the whole request.
func (Scheduler) Unrecorded(*job.Run, *site.Model, job.Resources, func(job.Request) bool) string {
	return ""
}

// Repeatable names the routing queue by which a job came to a queue that users cannot name. The rest is as its user wrote it.
func (s Scheduler) Repeatable(r job.Request, _ *job.Placement) job.Request {
	q := s.site.Queue(r.Queue, r.Server)
	if q != nil && q.RouteOnly {
		r.Queue, _ = s.Entrance(r, q)
	}
	r.PBS.Routed = false
	return r
}
