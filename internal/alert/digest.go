package alert

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

const (
	// daysForLateFigures pass between the end of a week and its digests.
	daysForLateFigures = 1
	worstJobs          = 3
)

// Week returns the days of a week from its Monday.
func Week(monday usage.Day) allocation.Span { return allocation.Span{First: monday, Last: monday + 6} }

// digestWeek returns the Monday of the only week that digests go out for, so that there is never a backlog.
func digestWeek(at *site.Site, now time.Time) usage.Day {
	day := usage.DayOf(at.Local(now)) - daysForLateFigures
	sinceMonday := (day.Time().Weekday() + 6) % 7
	return day - usage.Day(sinceMonday) - 7
}

// digest is what one person's jobs that ended in a week left idle.
type digest struct {
	site *site.Site
	week usage.Day
	// totals has one for each unit.
	totals []usage.Total
	// money is what the cost in each unit is worth, by the prices of each run's day.
	prices usage.Prices
	money  map[string]usage.Charged

	// seconds and jobs count only GPUs that were asked for.
	seconds int64
	jobs    int
	worst   []idleRun
	// elsewhere counts the jobs whose idle GPUs are no part of UnusedGPUs.
	elsewhere int
}

type idleRun struct {
	id, name string
	seconds  int64
}

// digestWatch spares a server from looking again at what has not changed.
type digestWatch struct {
	site    *site.Site
	week    usage.Day
	version int64
	// excused has the idle seconds of each user who is past the threshold only by GPUs that they did not ask for.
	excused map[string]int64
}

// checkDigests sends the digests of the latest week that are still owed.
func (s *Store) checkDigests(ctx context.Context, at *site.Site, watch *digestWatch) error {
	if at.IdleAlerts.WeeklyGPUHours == 0 {
		return nil
	}
	if week := digestWeek(at, s.now()); watch.site != at || watch.week != week {
		*watch = digestWatch{site: at, week: week, excused: map[string]int64{}}
	}
	version, err := s.ledger.Version(ctx, at.ID)
	if err == nil && version != watch.version {
		err = s.sendDigests(ctx, watch)
	}
	if err != nil {
		return fmt.Errorf("send the digests of %s: %w", at.Name, err)
	}
	watch.version = version
	return nil
}

func (s *Store) sendDigests(ctx context.Context, watch *digestWatch) error {
	threshold := int64(watch.site.IdleAlerts.WeeklyGPUHours) * int64(time.Hour/time.Second)
	filter := usage.Filter{Site: watch.site.ID, From: watch.week, To: Week(watch.week).Last}
	totals, err := s.ledger.Totals(ctx, access.Operator(), filter, usage.ByUser)
	if err != nil {
		return err
	}
	ofUser := map[string][]usage.Total{}
	for _, t := range totals {
		ofUser[t.Key] = append(ofUser[t.Key], t)
	}
	maps.DeleteFunc(ofUser, func(user string, own []usage.Total) bool {
		idle := sumOf(own).GPUTime.Idle
		return idle <= threshold || idle == watch.excused[user]
	})
	if len(ofUser) == 0 {
		return nil
	}
	people, err := postgres.PlannedAfresh(s.database.Pool).ListPeopleWithoutDigest(ctx, db.ListPeopleWithoutDigestParams{
		SiteID: watch.site.ID, Week: watch.week.SQLDate(), Users: slices.Collect(maps.Keys(ofUser)),
	})
	if err != nil {
		return err
	}
	prices, err := s.ledger.Prices(ctx, watch.site.ID)
	if err != nil {
		return err
	}
	for _, person := range people {
		d := digest{site: watch.site, week: watch.week, totals: ofUser[person.KnownAs], prices: prices, money: map[string]usage.Charged{}}
		filter.User = job.Some(person.KnownAs)
		// The daily totals cannot say which idle GPUs were asked for.
		for run, err := range s.ledger.Walk(ctx, access.Operator(), filter) {
			if err != nil {
				return err
			}
			d.add(&run)
		}
		if d.seconds <= threshold {
			watch.excused[person.KnownAs] = sumOf(d.totals).GPUTime.Idle
			continue
		}
		// The alerts table takes only one for a person, site and week.
		err := s.database.InTx(ctx, func(tx pgx.Tx) error {
			_, err := s.tell(ctx, tx, []int64{person.PersonID}, d.alert())
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// sumOf is only for time, since it adds one unit's amounts to another's.
func sumOf(totals []usage.Total) (sum usage.Sums) {
	for _, t := range totals {
		sum = sum.Add(t.Sums)
	}
	return sum
}

func (d *digest) add(run *usage.Run) {
	seconds := run.UnusedSeconds()
	if seconds == 0 {
		return
	}
	d.seconds += seconds
	d.jobs++
	cost := run.Sums().UnusedGPUs
	if cost.IsZero() {
		d.elsewhere++
	} else {
		money := d.money[run.Unit]
		money.AddAll(d.prices.InMoney(run.Day, cost, run.Unit))
		d.money[run.Unit] = money
	}
	d.worst = append(d.worst, idleRun{run.Facts.ID, run.Facts.Name, seconds})
	slices.SortStableFunc(d.worst, func(a, b idleRun) int { return cmp.Compare(b.seconds, a.seconds) })
	d.worst = d.worst[:min(len(d.worst), worstJobs)]
}
