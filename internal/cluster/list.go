package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/scheduler/reason"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// Filter chooses and orders live jobs. An empty field chooses all.
type Filter struct {
	Only                 Only
	Server, Queue, Model string
	User, Project        string
	// Search is an id as the scheduler prints it, the start of one, or part of a name in any case.
	Search string
	// Array lists the entries of the array with that number. Without it, each array is one row.
	Array string

	Sort       Sort
	Descending bool
	// Limit left at zero is 50, and is 500 at most.
	Offset, Limit int
}

// Only narrows a list by what its jobs are doing. An array can be both running and waiting.
type Only string

// The choices of Only.
const (
	OnlyRunning   Only = "running"
	OnlyWaiting   Only = "waiting"
	OnlyCannotRun Only = "cannot_run"
)

// Sort is an order of jobs. Left empty, and among equals, running ones come first and then the oldest.
type Sort string

// The orders.
const (
	ByWait Sort = "waited"
	ByGPUs Sort = "gpus"
	ByCost Sort = "cost"
)

// Page is part of a list of jobs. It has no total, which would take a scan of them all: see Load.
type Page struct {
	Jobs []Job
	More bool
}

// UsualPage is how many jobs a page holds unless Filter.Limit says otherwise.
const UsualPage = 50

const longestPage = 500

// Jobs returns a page of the jobs in each server's latest whole snapshot, however old that is.
// The viewer sees and can search for the names of their own jobs and their projects', or of all if they see the whole site.
func (st *Store) Jobs(ctx context.Context, v access.Viewer, s *site.Site, f Filter) (Page, error) {
	rights := v.At(s.ID)
	projects := v.Codes(s.ID)
	limit := min(cmp.Or(max(0, f.Limit), UsualPage), longestPage)
	query := db.ListLiveJobsParams{
		SiteID: s.ID, Servers: s.ServerNames(), ArrayID: storable(f.Array),
		OnlyRunning: f.Only == OnlyRunning, OnlyWaiting: f.Only == OnlyWaiting, OnlyCannotRun: f.Only == OnlyCannotRun,
		Queue: storable(f.Queue), Model: storable(f.Model), UserName: storable(f.User), ProjectCode: storable(f.Project), Search: storable(strings.TrimSpace(f.Search)),
		SeesAll: rights.SeeSite, SeesProjects: projects,
		SortKey: storable(string(f.Sort)), Now: st.now(), Direction: 1, Most: int64(limit) + 1, Skipped: int64(max(0, f.Offset)),
	}
	f.searchByID(s, &query)
	markOwn(rights, s, &query)
	if f.Server != "" {
		query.Servers = slices.DeleteFunc(query.Servers, func(name string) bool { return name != f.Server })
	}
	if f.Descending {
		query.Direction = -1
	}
	rows, err := postgres.PlannedAfresh(st.database.Pool).ListLiveJobs(ctx, query)
	if err != nil {
		return Page{}, err
	}
	page := Page{Jobs: make([]Job, min(len(rows), limit)), More: len(rows) > limit}
	for i := range page.Jobs {
		j := &page.Jobs[i]
		if err := json.Unmarshal(rows[i], j); err != nil {
			return Page{}, err
		}
		j.Why = reason.Plain(j.Reason)
		if !rights.SeeRunsOf(j.User, usage.DayOf(s.Local(j.Submitted)).Time()) && !slices.Contains(projects, j.Project) {
			j.hide(s)
		}
	}
	return page, nil
}

// markOwn tells a query which jobs are the viewer's: those submitted under one of their names while they had it.
func markOwn(rights access.Rights, s *site.Site, query *db.ListLiveJobsParams) {
	start := func(day time.Time) time.Time {
		return time.Date(day.Year(), day.Month(), day.Day(), 0, 0, 0, 0, s.Zone.Location())
	}
	for _, name := range rights.Names {
		from := time.Time{}
		if !name.First.IsZero() {
			from = start(name.First)
		}
		query.OwnNames = append(query.OwnNames, name.User)
		query.OwnFrom = append(query.OwnFrom, from)
		query.OwnUntil = append(query.OwnUntil, start(cmp.Or(name.Last, query.Now.AddDate(1, 0, 0)).AddDate(0, 0, 1)))
	}
	if query.UserName != "" && query.UserName == rights.User {
		query.UserName = ""
		query.OnlyOwn = true
	}
}

// hide removes the names, what its GPUs did, and the texts that may repeat them or quote the job's options.
func (j *Job) hide(s *site.Site) {
	j.Hidden = true
	j.Name = ""
	j.User = ""
	j.Project = ""
	j.Reason = ""
	j.Options = nil
	j.GPUUse = nil
	j.Idle = Idle{}
	if s.QoSNamed(j.QoS) == nil {
		j.QoS = "" // Centres often name one after its project.
	}
	if j.CannotRun != nil {
		j.CannotRun = &Obstacle{Code: j.CannotRun.Code}
	}
	if j.Caveat != "" {
		j.Caveat = "The portal cannot vouch for this job's price."
	}
}

// searchByID has a query find a pasted id: by its number among jobs and arrays, and by its task inside an array.
func (f Filter) searchByID(s *site.Site, query *db.ListLiveJobsParams) {
	id, found := job.ParsePrintedID(query.Search)
	query.JobID, query.OtherServers = id.Number, id.OtherServers(s.ServerNames())
	switch {
	case !found, id.Number == query.Search:
		query.IDStart = query.Search
	case f.Array == "" && !strings.HasPrefix(id.Task, "+"):
		query.IDStart = id.Number + "+" // The parts of a heterogeneous job have a row each.
	case id.Task == "":
		query.IDStart = id.Number
	default:
		query.JobID += id.Task
	}
}
