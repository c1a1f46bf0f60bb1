package demo

import (
	"context"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/reservation"
)

const blockDays, blockDaysGone = 7, 5

// book records one block at its list price, if the site has that offer.
func (o office) book(ctx context.Context, p allocation.Project, offerName string) error {
	offer := o.site.Offer(offerName)
	if offer == nil {
		return nil
	}
	start := reservation.Changeover(o.site.Reservations, o.now.Add(-blockDaysGone*job.Day))
	return o.projects.At(start).RecordBlock(ctx, o.admin, p, allocation.Purchase{
		Offer: offer.Name, Count: 1, Start: start, End: start.Add(blockDays * job.Day),
		Price: reservation.Block{Offer: offer, Days: blockDays}.Price(), Reason: reason,
	})
}
