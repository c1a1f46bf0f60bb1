package cluster

import (
	"slices"
	"sort"
	"strconv"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
)

// FewestWaits is how many jobs it takes to have a 90th percentile to speak of.
const FewestWaits = 10

// Waits is how long some jobs waited to start, once they were eligible and while their queue was open.
type Waits struct {
	Jobs              int
	Median, Ninetieth time.Duration
}

// WaitOf returns how long one job waited, in whole seconds.
func WaitOf(s *site.Site, row db.ListWaitsRow) time.Duration {
	from := eligibleAt(row)
	wait := row.StartedAt.Sub(from)
	queue := s.Queue(row.Queue, row.Server)
	if queue != nil && len(queue.Windows) > 0 {
		wait = timeOpen(s, queue, from, row.StartedAt)
	}
	return wait.Truncate(time.Second)
}

// eligibleAt returns when a job's last hold, dependency or deferral ended. Where its record does not say, that is its submission.
func eligibleAt(row db.ListWaitsRow) time.Time {
	seconds, err := strconv.ParseInt(row.Eligible, 10, 64)
	if err != nil || seconds < row.SubmittedAt.Unix() || seconds > row.StartedAt.Unix() {
		return row.SubmittedAt
	}
	return time.Unix(seconds, 0)
}

// timeOpen goes a week at a time, since Openings looks no further ahead.
func timeOpen(s *site.Site, queue *site.Queue, from, to time.Time) (open time.Duration) {
	const week = 7 * job.Day
	for ; from.Before(to); from = from.Add(week) {
		for _, o := range s.Openings(queue, from) {
			open += max(0, min(o.Closes.Sub(from), to.Sub(from), week)-max(0, o.Opens.Sub(from)))
		}
	}
	return open
}

// WaitsAmong sums up lists of what WaitOf gave, each of them sorted. If there are too few, it only counts them, and reports false.
func WaitsAmong(lists ...[]time.Duration) (Waits, bool) {
	var jobs int
	var longest time.Duration
	for _, list := range lists {
		if len(list) > 0 {
			jobs += len(list)
			longest = max(longest, list[len(list)-1])
		}
	}
	if jobs < FewestWaits {
		return Waits{Jobs: jobs}, false
	}
	// A percentile is the least wait that so many in a hundred did not exceed. Searching for it spares merging the lists.
	percentile := func(percent int) time.Duration {
		seconds := sort.Search(int(longest/time.Second), func(seconds int) bool {
			return 100*countUpTo(lists, time.Duration(seconds)*time.Second) >= percent*jobs
		})
		return time.Duration(seconds) * time.Second
	}
	return Waits{jobs, percentile(50), percentile(90)}, true
}

func countUpTo(lists [][]time.Duration, wait time.Duration) int {
	return job.Sum(lists, func(list []time.Duration) int {
		count, _ := slices.BinarySearch(list, wait+1)
		return count
	})
}
