package drift

import (
	"context"
	"slices"

	"gpuportal/internal/account"
	"gpuportal/internal/site"
	"gpuportal/internal/site/sitefile"
)

// AsScheduler returns a copy of the site that was compared, with the scheduler's figures. Commands lead back from it.
func (c Comparison) AsScheduler(s *site.Site) (*site.Site, error) {
	mirrored, err := sitefile.Copy(s)
	if err != nil {
		return nil, err
	}
	c.markOldStyle(mirrored)
	for _, difference := range c.Differences {
		difference.Mirror(mirrored)
	}
	return mirrored, nil
}

// Mirror is Take for a copy that is to stand for the scheduler, and so loses a queue that the scheduler lacks.
func (d Difference) Mirror(s *site.Site) {
	switch {
	case d.Kind != OnlyInPortal:
		d.Take(s)
	case d.OfQoS:
		s.QoS = slices.DeleteFunc(s.QoS, func(q site.QoS) bool { return q.Name == d.Name })
	default:
		s.Queues = slices.DeleteFunc(s.Queues, func(q site.Queue) bool { return q.Name == d.Name && s.SameServer(q.Server, d.Server) })
	}
}

// StartingPoint returns the site from which commands lead to next: old, with whatever the scheduler already has as next wants it.
// So nothing that was taken from the scheduler is offered back to it. A nil old stays nil.
func (st *Store) StartingPoint(ctx context.Context, who *account.Person, old, next *site.Site) (*site.Site, error) {
	if old == nil {
		return old, nil
	}
	c, err := st.Compare(ctx, who, old)
	if err != nil || len(c.Differences)+len(c.Unlisted)+len(c.oldStyle) == 0 {
		return old, err
	}
	start, err := sitefile.Copy(old)
	if err != nil {
		return nil, err
	}
	c.markOldStyle(start)
	for _, d := range slices.Concat(c.Differences, c.Unlisted) {
		wanted := next.Queue(d.Name, d.Server)
		switch {
		case !d.TakenIn(next):
		case d.Kind == OnlyInScheduler && !d.OfQoS:
			start.Queues = append(start.Queues, d.withSchedulersFigures(*wanted))
		case d.Kind == OnlyInPortal && wanted == nil:
			d.Mirror(start)
		default:
			d.Take(start)
		}
	}
	return start, nil
}

// withSchedulersFigures leaves the rest of a queue as the admin has described it.
func (d Difference) withSchedulersFigures(q site.Queue) site.Queue {
	entry := d.entry
	if q.PartitionQoS != "" {
		entry = entry.Apart()
	}
	for key, value := range entry.Values {
		key.Set(&q, value)
	}
	return q
}
