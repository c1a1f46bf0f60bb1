package api

import (
	"context"
	"math"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// LiveJobs is a page of running and waiting jobs.
type LiveJobs struct {
	Servers []ServerAge `json:"servers"`
	Jobs    []ListedJob `json:"jobs" doc:"A new listing between two pages can shift them."`
	Page
}

// ListedJob is a job, or a whole array, as of its server's listing.
type ListedJob struct {
	Server  string `json:"server"`
	ID      string `json:"id"`
	IsArray bool   `json:"array" doc:"True for a whole array, whose id the array parameter takes."`
	Hidden  bool   `json:"hidden" doc:"True outside the token's projects. Names, and texts that could hold them, are then left out."`
	Name    string `json:"name,omitempty"`
	User    string `json:"user,omitempty"`
	Project string `json:"project,omitempty"`
	Queue   string `json:"queue"`
	QoS     string `json:"qos,omitempty"`
	Model   string `json:"model,omitempty"`

	State     job.State  `json:"state" enum:"running,suspended,queued,held,deferred"`
	Running   int        `json:"running" doc:"Tasks."`
	Waiting   int        `json:"waiting"`
	Reason    string     `json:"reason,omitempty" doc:"Why it waits, in the scheduler's words."`
	Why       string     `json:"why,omitempty" doc:"The same in plain words."`
	CannotRun *CannotRun `json:"cannot_run,omitempty"`

	Submitted       time.Time `json:"submitted,omitzero"`
	Start           time.Time `json:"start,omitzero"`
	EstimatedStart  time.Time `json:"estimated_start,omitzero" doc:"The scheduler's own."`
	WalltimeSeconds *int64    `json:"walltime_seconds,omitempty"`

	Nodes  int          `json:"nodes" doc:"For one task."`
	GPUs   int          `json:"gpus" doc:"What one task holds, or would hold."`
	Shards int          `json:"shards,omitempty" doc:"Shares of GPUs, which gpus leaves out."`
	MPS    int          `json:"mps,omitempty" doc:"The same, through MPS."`
	GPUUse []LiveGPUUse `json:"gpu_use,omitempty" doc:"An entry for each of its GPUs that is being measured. Left out for a hidden job and a whole array."`
	Idle   *IdleGPUs    `json:"idle,omitempty" doc:"Those that it asked for and that have been idle for 10 minutes or more."`
	Cost   *LiveCost    `json:"cost,omitempty" doc:"Left out for a job with no price."`
	// Caveat stands outside Cost, since it also says why there is none.
	Caveat string `json:"caveat,omitempty" doc:"Why the price is uncertain or missing."`
}

// CannotRun is why a waiting job can never run.
type CannotRun struct {
	Code    job.Code `json:"code"`
	Message string   `json:"message,omitempty"`
	Fix     string   `json:"fix,omitempty"`
}

// LiveGPUUse is what one of a running job's GPUs has lately done.
type LiveGPUUse struct {
	Mean        decimalString `json:"mean" doc:"Its utilisation over the last 15 minutes, from 0 to 100. It is 0 only if no use at all was seen."`
	IdleSeconds int64         `json:"idle_seconds" doc:"How long every sample has been 0, with none missing."`
}

// IdleGPUs is those of a running job's GPUs that sit idle.
type IdleGPUs struct {
	GPUs    int        `json:"gpus"`
	Seconds int64      `json:"seconds" doc:"How long all of them have been idle."`
	PerHour job.Amount `json:"per_hour" doc:"What they cost, in the unit of cost. It is 0 if the job has no price, or one that does not go by its GPUs."`
}

// LiveCost is the price of a running or waiting job.
type LiveCost struct {
	Unit    string      `json:"unit"`
	PerHour job.Amount  `json:"per_hour" doc:"For one task."`
	SoFar   job.Amount  `json:"so_far"`
	AtMost  *job.Amount `json:"at_most,omitempty" doc:"For the whole time limit of every task."`
}

type liveJobsInput struct {
	AtSite
	Show    cluster.Only `query:"show" enum:"running,waiting,cannot_run"`
	Server  string       `query:"server"`
	Queue   string       `query:"queue"`
	Model   string       `query:"model"`
	User    string       `query:"user" doc:"Like project and a name in search, it matches only jobs that are not hidden."`
	Project string       `query:"project"`
	Search  string       `query:"search" doc:"An id as the scheduler prints it, the start of one, or part of a name."`
	Array   string       `query:"array" doc:"Lists the tasks of the array with this id."`
	Sort    cluster.Sort `query:"sort" enum:"waited,gpus,cost" doc:"Without it, running jobs come first, and then the oldest."`
	Order   string       `query:"order" enum:"asc,desc" default:"asc"`
	Paging
}

func (a stored) addLiveJobs(read section) {
	serve(read, huma.Operation{
		OperationID: "list-live-jobs",
		Path:        "/api/v1/sites/{site}/jobs",
		Summary:     "List running and waiting jobs",
		Description: "A personal token sees the names that its owner may, and a service's token all names at the sites that it serves.",
	}, opening(a.inForce, a.listLiveJobs))
}

func (a stored) listLiveJobs(ctx context.Context, in *liveJobsInput, s *site.Site) (LiveJobs, error) {
	offset, err := in.number()
	if err != nil || offset > math.MaxInt32-int64(in.Limit) {
		return LiveJobs{}, errBadCursor
	}
	f := cluster.Filter{
		Only: in.Show, Server: in.Server, Queue: in.Queue, Model: in.Model, User: in.User, Project: in.Project,
		Search: in.Search, Array: in.Array, Sort: in.Sort, Descending: in.Order == "desc", Offset: int(offset), Limit: in.Limit,
	}
	page, err := a.Cluster.Jobs(ctx, viewer(ctx), s, f)
	list := LiveJobs{Servers: each(a.Cluster.View(s).Feeds, serverAge), Jobs: each(page.Jobs, listedJob)}
	if page.More {
		list.Page = pageBefore(strconv.Itoa(f.Offset + len(page.Jobs)))
	}
	return list, err
}

func listedJob(j cluster.Job) ListedJob {
	listed := ListedJob{
		Server: j.Server, ID: j.ID, IsArray: j.IsArray, Hidden: j.Hidden, Name: j.Name, User: j.User, Project: j.Project,
		Queue: j.Queue, QoS: j.QoS, Model: j.Model, State: j.State, Running: j.Running, Waiting: j.Waiting, Reason: j.Reason, Why: j.Why,
		CannotRun: (*CannotRun)(j.CannotRun), Submitted: j.Submitted.UTC(), Start: j.Start.UTC(), EstimatedStart: j.EstimatedStart.UTC(),
		WalltimeSeconds: knownSeconds(j.Walltime), Nodes: j.Nodes, GPUs: j.GPUs, Caveat: j.Caveat,
		Shards: j.Shares.Of(job.Shard), MPS: j.Shares.Of(job.MPS), GPUUse: job.Each(j.GPUUse, liveGPUUse),
	}
	if j.Idle.GPUs > 0 {
		listed.Idle = &IdleGPUs{j.Idle.GPUs, int64(j.Idle.For / time.Second), j.Idle.PerHour}
	}
	if j.Unit != "" {
		listed.Cost = &LiveCost{j.Unit, j.PerHour, j.SoFar, j.AtMost.Pointer()}
	}
	return listed
}

func liveGPUUse(g job.LiveGPU) LiveGPUUse {
	return LiveGPUUse{decimalString(strconv.FormatFloat(job.RoundMean(g.Mean), 'f', -1, 64)), int64(g.IdleFor / time.Second)}
}
