package usage

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/site"
)

// ErrNoSite is returned for a site that the catalog does not have.
var ErrNoSite = errors.New("there is no such site")

// policy is the revisions of a site that have come into force. One that is only scheduled may yet be withdrawn.
type policy struct{ history catalog.History }

func (l *Ledger) policyOf(siteID string) (policy, error) {
	history := l.sites.History(siteID)
	if _, scheduled := history.Scheduled(time.Now()); scheduled && len(history) > 1 {
		history = history[:len(history)-1]
	}
	if len(history) == 0 {
		return policy{}, fmt.Errorf("%w: %s", ErrNoSite, job.Quote(siteID))
	}
	return policy{history}, nil
}

func (p policy) current() catalog.Revision { return p.history[len(p.history)-1] }

// clean makes a scheduler's facts fit to store, or says why they cannot be those of a run.
func clean(f *job.Run) error {
	for _, text := range [...]*string{
		&f.Server, &f.ID, &f.Name, &f.User, &f.Account, &f.Group, &f.Project, &f.Queue, &f.QoS, &f.Reservation,
		&f.Select, &f.Place, &f.ExecHost, &f.ExecVnode, (*string)(&f.Use), (*string)(&f.JobWide), &f.Options.Text, &f.Constraint, &f.NodeList,
	} {
		*text = postgres.Storable(*text)
	}
	f.Start, f.End = f.Start.Truncate(time.Second).UTC(), f.End.Truncate(time.Second).UTC()
	return f.Check()
}

// admit completes and prices a run that has only its clean facts.
func (p policy) admit(run *Run) error {
	s, f := p.current().Site, &run.Facts
	// The revision at its start never changes, so renaming a server later cannot make an old run look new.
	var err error
	f.Server, err = serverOf(p.history.Since(f.Start)[0].Site, f)
	if err != nil || f.Event.Kind != "" {
		return err
	}
	run.Site = s.ID
	run.Project = s.ProjectCode(f.Account, f.Group, f.Project)
	run.Day = DayOf(s.Local(f.End))
	p.price(run)
	return nil
}

// price leaves a run with a revision that an admin chose, or with its assumed rate, which only a re-pricing takes away.
func (p policy) price(run *Run) {
	if run.Repriced || run.Priced() && run.RateAssumed(p.history) {
		c, _ := PriceAs(p.history, run.Revision, &run.Facts)
		if c.Priced() {
			run.charge(run.Revision, c)
			return
		}
		run.Repriced = false
	}
	number, c, _ := PriceByRevision(p.history, p.current().Site, &run.Facts)
	run.charge(number, c)
}

// serverOf returns the site's name for a run's server, so that every file gives the run the same key.
func serverOf(s *site.Site, r *job.Run) (string, error) {
	recorded := withoutDomain(r.Server)
	for _, server := range s.Servers {
		if len(s.Servers) == 1 || sameServer(server.Name, recorded) {
			return server.Name, nil
		}
	}
	if recorded != "" {
		return strings.ToLower(recorded), nil
	}
	if queue := onlyQueue(s, r.Queue); queue != nil {
		return s.Server(queue.Server).Name, nil
	}
	return "", fmt.Errorf("%s has several servers, and the record does not say which ran the job; sacct needs the column Cluster", s.Name)
}

// knows reports whether a record names no server, or one that some revision has.
func (p policy) knows(recorded string) bool {
	for _, revision := range slices.Backward(p.history) {
		for _, server := range revision.Site.Servers {
			if sameServer(server.Name, recorded) {
				return true
			}
		}
	}
	return recorded == ""
}

func sameServer(a, b string) bool { return strings.EqualFold(withoutDomain(a), withoutDomain(b)) }

func withoutDomain(host string) string {
	name, _, _ := strings.Cut(host, ".")
	return name
}

// twinStart returns the other instant at which the site's clocks showed a run's start, if they showed it twice.
func (p policy) twinStart(start time.Time) (time.Time, bool) {
	s := p.current().Site
	if !scheduler.TraitsOf(s.Scheduler).RecordsLocalTime {
		return time.Time{}, false
	}
	_, own := s.Local(start).Zone()
	for _, nearby := range [...]time.Duration{-job.Day, job.Day} {
		if _, other := s.Local(start.Add(nearby)).Zone(); other != own {
			twin := start.Add(time.Duration(own-other) * time.Second)
			_, atTwin := s.Local(twin).Zone()
			return twin, atTwin == other
		}
	}
	return time.Time{}, false
}
