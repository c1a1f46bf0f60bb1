package demo

import (
	"context"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

// reportLimits has a sample scheduler keep the site's first limits, so that whatever is published shows as drift.
// To begin with, it gives one queue an hour more than the portal says.
func (c Collector) reportLimits(ctx context.Context, siteID, server string, now time.Time) error {
	s, report := c.Catalog.History(siteID)[0].Site, setting.LimitsReport{Taken: now}
	for i := range s.Queues {
		if q := &s.Queues[i]; s.SameServer(q.Server, server) {
			report.Queues = append(report.Queues, entryOf(q))
		}
	}
	report.QoS = job.Each(s.QoS, func(qos site.QoS) setting.Entry { return entryOf(setting.AsQueue(qos)) })
	if s.Server(server) == nil || report.Queues == nil {
		return nil
	}
	if last := report.Queues[len(report.Queues)-1].Values; last[setting.MaxWalltime] > 0 && s.SameServer(server, "") {
		last[setting.MaxWalltime] += int64(time.Hour / time.Second)
	}
	_, err := c.Drift.Record(ctx, s, server, report)
	return err
}

func entryOf(q *site.Queue) setting.Entry {
	e := setting.Entry{Name: q.Name, RoutesTo: q.RoutesTo, Values: setting.Values{}}
	for _, key := range setting.Keys {
		e.Values[key] = key.Of(q)
	}
	return e
}
