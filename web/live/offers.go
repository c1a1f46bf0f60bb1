package live

import (
	"strings"

	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/web/link"
)

// mostOffered is how many jobs of one page have their offers worked out.
const mostOffered = 5

// ways is what a row says of starting its job now.
type ways struct {
	offers []cluster.Offer
	caveat string
	// asked says that the viewer picked the job out, and so is also told if there is no offer.
	asked bool
	// address is a page that works them out, where this one has not.
	address string
}

// addWays works out offers for the viewer's own jobs and for those that a search found. Others that they may see get a link.
func (l *jobList) addWays(rows []listedJob) {
	own := l.viewer.At(l.site.ID).User
	asked := l.asked.Search != "" || l.asked.Array != ""
	left := mostOffered
	for i := range rows {
		j := &rows[i]
		feed := l.Feed(j.Server)
		switch {
		case j.Hidden || j.State != job.Queued || j.CannotRun != nil || !feed.Fresh:
		case left > 0 && (asked || own != "" && j.User == own):
			left--
			j.ways = ways{offers: l.OffersFor(l.site, j.Job, l.now), caveat: l.unlistedReservations(feed), asked: asked}
		case l.asked.Array == "":
			j.ways.address = link.LiveJobs(l.site.ID, cluster.Filter{Server: l.serverName(j.Server), Only: cluster.OnlyWaiting, Search: j.ID})
		}
	}
}

func (j listedJob) waysTitle() string {
	count := job.Count(len(j.ways.offers), "way")
	if j.Waiting > 1 {
		return count + " to start its first task now"
	}
	return count + " to start it now"
}

// priceOf covers all the waiting tasks, as the row's own does.
func (j listedJob) priceOf(o cluster.Offer) string {
	if o.Cost == nil {
		return ""
	}
	return "At most " + o.Cost.Max.Mul(job.Whole(int64(j.Waiting))).DisplayIn(o.Cost.Unit) + "."
}

// commandOf runs each step only if the one before worked.
func (j listedJob) commandOf(o cluster.Offer) string { return strings.Join(o.Commands(j.Job), " && ") }
