package cluster

import (
	"context"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

const historySpan = 7 * job.Day

// Series is the past week of one Load. An hour without a snapshot is left out.
type Series struct {
	Server, Queue, Model string
	Hours                []Hour
}

// Hour is the means of the snapshots in the hour from Start.
type Hour struct {
	Start time.Time
	// BusyGPUs are in use or held idle.
	GPUs, BusyGPUs, DownGPUs      float64
	Running, Waiting, WaitingGPUs float64
}

// History returns a site's load over the past week, in order of server, queue and model.
func (st *Store) History(ctx context.Context, siteID string) ([]Series, error) {
	rows, err := db.New(st.database.Pool).ListHourlyLoads(ctx, db.ListHourlyLoadsParams{SiteID: siteID, Oldest: st.now().Add(-historySpan)})
	var all []Series
	for i, row := range rows {
		if i == 0 || row.Server != rows[i-1].Server || row.Queue != rows[i-1].Queue || row.Model != rows[i-1].Model {
			all = append(all, Series{Server: row.Server, Queue: row.Queue, Model: row.Model})
		}
		mean := func(sum int64) float64 { return float64(sum) / float64(row.Snapshots) }
		series := &all[len(all)-1]
		series.Hours = append(series.Hours, Hour{
			row.Hour.UTC(), mean(row.Gpus), mean(row.BusyGpus), mean(row.DownGpus), mean(row.Running), mean(row.Waiting), mean(row.WaitingGpus),
		})
	}
	return all, err
}

func addToHistory(ctx context.Context, q *db.Queries, key feedKey, o *Overview) error {
	sums := db.AddHourlyLoadsParams{SiteID: key.site, Server: key.server, Hour: o.Taken.Truncate(time.Hour)}
	for _, l := range o.Loads {
		sums.Queues = append(sums.Queues, l.Queue)
		sums.Models = append(sums.Models, l.Model)
		sums.Gpus = append(sums.Gpus, int64(l.GPUs.Total()))
		sums.DownGpus = append(sums.DownGpus, int64(l.GPUs.Down))
		sums.BusyGpus = append(sums.BusyGpus, int64(l.GPUs.InUse+l.GPUs.HeldIdle))
		sums.WaitingGpus = append(sums.WaitingGpus, int64(l.WaitingGPUs))
		sums.Running = append(sums.Running, int64(l.Running))
		sums.Waiting = append(sums.Waiting, int64(l.Waiting))
	}
	if err := q.AddHourlyLoads(ctx, sums); err != nil {
		return err
	}
	return q.DeleteOldLoads(ctx, db.DeleteOldLoadsParams{SiteID: key.site, Server: key.server, Oldest: o.Taken.Add(-historySpan)})
}
