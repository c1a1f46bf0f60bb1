package api

import (
	"context"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/cluster"
	"gpuportal/internal/site"
)

// SiteLoad is what a site's cluster is doing.
type SiteLoad struct {
	Site    string       `json:"site"`
	Servers []ServerLoad `json:"servers"`
}

// ServerAge says how far what is known of one PBS server or Slurm cluster can be trusted.
type ServerAge struct {
	Server  string    `json:"server"`
	Taken   time.Time `json:"taken,omitzero" doc:"When it was last listed. Left out if it never was."`
	Fresh   bool      `json:"fresh" doc:"False when the listing is too old to act on, or there is none."`
	Failing bool      `json:"failing" doc:"True when the collector's latest try failed."`
}

// ServerLoad is one server's totals.
type ServerLoad struct {
	ServerAge
	Loads []QueueLoad `json:"loads" doc:"For the whole server, each model, each queue, and each queue with each model."`
}

// QueueLoad is the totals of a queue and a model.
type QueueLoad struct {
	Queue       string      `json:"queue,omitempty" doc:"Left out for all queues. Queues that share nodes each count them."`
	Model       string      `json:"model,omitempty" doc:"Left out for all models."`
	Nodes       int         `json:"nodes"`
	IdleNodes   int         `json:"idle_nodes"`
	GPUs        GPUsByUse   `json:"gpus"`
	Running     int         `json:"running" doc:"Each task of an array counts."`
	Waiting     int         `json:"waiting"`
	WaitingGPUs int         `json:"waiting_gpus" doc:"Leaves out jobs that are held, are deferred or can never run."`
	Largest     *LargestJob `json:"largest_job,omitempty" doc:"Given for a queue with a model, while the listing is fresh and some job has room."`
}

// GPUsByUse counts each GPU once.
type GPUsByUse struct {
	Free     int `json:"free"`
	Stranded int `json:"stranded" doc:"Given to no job, but the cores or memory beside them are taken."`
	InUse    int `json:"in_use"`
	HeldIdle int `json:"held_idle" doc:"Kept from others by an exclusive job or a reservation."`
	Down     int `json:"down"`
}

// LargestJob is the biggest job that a queue would take and has room for.
type LargestJob struct {
	WholeNodes   int  `json:"whole_nodes" doc:"Zero for part of one node."`
	GPUs         int  `json:"gpus"`
	LimitAssumed bool `json:"limit_assumed" doc:"True when the site has not confirmed how large a job the queue allows."`
}

func (a stored) addQueues() {
	serve(a.public(tagQueues), huma.Operation{
		OperationID: "get-queues", Path: "/api/v1/sites/{site}/queues", Summary: "Read what is free, running and waiting",
	}, opening(a.inForce, a.getQueues))
}

func (a stored) getQueues(_ context.Context, _ *AtSite, s *site.Site) (SiteLoad, error) {
	now := a.now()
	return SiteLoad{s.ID, each(a.Cluster.View(s).Feeds, func(f cluster.Feed) ServerLoad { return serverLoad(s, f, now) })}, nil
}

func serverAge(f cluster.Feed) ServerAge {
	return ServerAge{f.Server, f.Taken.UTC(), f.Fresh, f.Failed}
}

func serverLoad(s *site.Site, f cluster.Feed, now time.Time) ServerLoad {
	server := ServerLoad{serverAge(f), make([]QueueLoad, len(f.Loads))}
	for i, l := range f.Loads {
		server.Loads[i] = QueueLoad{
			Queue: l.Queue, Model: l.Model, Nodes: l.Nodes, IdleNodes: l.IdleNodes, GPUs: GPUsByUse(l.GPUs),
			Running: l.Running, Waiting: l.Waiting, WaitingGPUs: l.WaitingGPUs,
		}
		q := s.Queue(l.Queue, f.Server)
		if m := s.Model(l.Model); f.Fresh && q != nil && m != nil {
			if largest := f.LargestJob(s, q, m, now); largest.Fits() {
				server.Loads[i].Largest = &LargestJob{largest.WholeNodes, largest.GPUs, largest.LimitAssumed}
			}
		}
	}
	return server
}
