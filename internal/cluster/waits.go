package cluster

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
)

const (
	// WaitSpan is how far back waits are taken from.
	WaitSpan = 14 * job.Day
	// Only a site's latest mostWaits are read.
	mostWaits     = 200_000
	waitsInterval = 5 * time.Minute
)

// likeness is what similar jobs share. Its last three are bands, and a length of zero stands for any.
type likeness struct {
	site, queue, qos, model string
	gpus, nodes, length     int
}

// The tops of the bands.
var (
	sizeBands   = []int{0, 1, 4, 16, 64}
	lengthBands = []time.Duration{4 * time.Hour, job.Day}
)

func likenessOf(s *site.Site, destination site.Destination, model string, gpus, nodes int, walltime time.Duration) likeness {
	like := likeness{site: s.ID, queue: destination.Queue.Key(), model: model}
	if destination.QoS != nil {
		like.qos = destination.QoS.Name
	}
	like.gpus, _ = slices.BinarySearch(sizeBands, gpus)
	if gpus == 0 {
		like.nodes, _ = slices.BinarySearch(sizeBands, nodes)
	}
	if walltime > 0 {
		band, _ := slices.BinarySearch(lengthBands, walltime)
		like.length = band + 1
	}
	return like
}

func (l likeness) ofAnyLength() likeness {
	l.length = 0
	return l
}

// WaitsOf returns those of recent jobs like the one estimated, and of a like time limit if there are enough of them.
// It reports false if there are too few. It answers from what RefreshWaits last read.
func (st *Store) WaitsOf(e *estimate.Estimate) (Waits, bool) {
	known := st.waits.Load()
	if known == nil || e.Placement == nil || e.Destination.Queue == nil {
		return Waits{}, false
	}
	models := e.Models()
	totals := e.Placement.Totals()
	slices.Sort(models)
	like := likenessOf(e.Site, e.Destination, strings.Join(models, "+"), totals.Held.GPUs, totals.Nodes, e.Walltime.Value)
	waits, enough := (*known)[like]
	if !enough {
		waits, enough = (*known)[like.ofAnyLength()]
	}
	return waits, enough
}

// WatchWaits calls RefreshWaits now and every few minutes, until ctx ends.
func (st *Store) WatchWaits(ctx context.Context, log *slog.Logger) {
	for ctx.Err() == nil {
		if err := st.RefreshWaits(ctx); err != nil && ctx.Err() == nil {
			log.WarnContext(ctx, "could not read how long jobs waited", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(waitsInterval):
		}
	}
}

// RefreshWaits reads the waits of every site from the ledger.
func (st *Store) RefreshWaits(ctx context.Context) error {
	now, known := st.now(), map[likeness]Waits{}
	since := now.Add(-WaitSpan)
	for _, s := range st.sites.Sites(now) {
		rows, err := db.New(st.database.Pool).ListWaits(ctx, db.ListWaitsParams{SiteID: s.ID, Since: since, Until: now, Most: mostWaits})
		if err != nil {
			return err
		}
		for like, waits := range groupWaits(s, rows) {
			slices.Sort(waits)
			summary, enough := WaitsAmong(waits)
			if enough {
				known[like] = summary
			}
		}
	}
	st.waits.Store(&known)
	return nil
}

func groupWaits(s *site.Site, rows []db.ListWaitsRow) map[likeness][]time.Duration {
	groups := map[likeness][]time.Duration{}
	for _, row := range rows {
		destination := site.Destination{Queue: s.Queue(row.Queue, row.Server), QoS: s.QoSNamed(row.QoS)}
		if destination.Queue == nil {
			continue
		}
		wait := WaitOf(s, row)
		like := likenessOf(s, destination, row.Model, row.Gpus, row.Nodes, time.Duration(row.WalltimeSeconds)*time.Second)
		groups[like] = append(groups[like], wait)
		if like.length > 0 {
			groups[like.ofAnyLength()] = append(groups[like.ofAnyLength()], wait)
		}
	}
	return groups
}
