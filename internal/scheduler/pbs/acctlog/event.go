package acctlog

import (
	"fmt"
	"time"

	"gpuportal/internal/job"
)

// eventOf returns the event that a type of record tells of, if any. An e record adds nothing to the c before it.
func eventOf(kind byte) job.EventKind {
	switch kind {
	case 'u':
		return job.BeforeRelease
	case 'c':
		return job.AfterRelease
	case 'z':
		return job.Suspension
	case 'r':
		return job.Resumption
	}
	return ""
}

func (p *parser) midway(split *splitRecord) (err error) {
	v, r := p.values, &p.entry.Run
	clock, ok := parseStamp(split.stamp)
	if !ok {
		return fmt.Errorf("the stamp %s is not a time such as 12/25/2026 19:30:34", job.Quote(split.stamp))
	}
	r.Event = job.Event{Kind: eventOf(split.kind), Clock: clock}
	// A suspension's record does not say which run it is of.
	r.Start, r.End = clock, clock
	if r.Event.Kind == job.Suspension || r.Event.Kind == job.Resumption {
		return r.Check()
	}
	if v.execVnode == "" || split.unterminated && v.selectStatement == "" {
		return errCutShort
	}
	r.Start, err = parseEpoch("start", v.start)
	if err != nil {
		return err
	}
	r.End, r.Queue = r.Start, v.queue
	r.Select, r.ExecHost, r.ExecVnode = v.selectStatement, v.execHost, v.execVnode
	if err := p.readResources(); err != nil {
		return err
	}
	return r.Check()
}

// parseStamp reads a record's stamp as if it were in UTC.
func parseStamp(stamp string) (time.Time, bool) {
	var n [6]int
	for i, part := range [...]string{stamp[6:10], stamp[0:2], stamp[3:5], stamp[11:13], stamp[14:16], stamp[17:19]} {
		value, ok := parseDigits(part)
		if !ok {
			return time.Time{}, false
		}
		n[i] = int(value)
	}
	return time.Date(n[0], time.Month(n[1]), n[2], n[3], n[4], n[5], 0, time.UTC), n[1] <= 12
}

// offsetOf returns how far a server's clocks are ahead of UTC, from the stamp that it gave a record of that moment.
func offsetOf(stamp string, at time.Time) job.Optional[time.Duration] {
	const zoneStep, farthestZone = 15 * time.Minute, 14 * time.Hour
	clock, ok := parseStamp(stamp)
	offset := clock.Sub(at).Round(zoneStep)
	if !ok || offset.Abs() > farthestZone {
		return job.Optional[time.Duration]{}
	}
	return job.Some(offset)
}
