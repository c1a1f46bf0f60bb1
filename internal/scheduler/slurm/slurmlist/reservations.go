package slurmlist

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/scheduler/slurm/sacct"
	"gpuportal/internal/site"
)

// What scontrol show reservations starts with.
const (
	ReservationHeader = "ReservationName="
	NoReservations    = "No reservations in the system"
)

var reservationStart = regexp.MustCompile(`(?m)^` + ReservationHeader)

// ReadReservations reads the text of scontrol show reservations, with or without --oneliner.
func ReadReservations(text string, zone *time.Location) record.Listing {
	l := record.Listing{Scheduler: site.Slurm, Of: record.Reservations}
	for _, entry := range reservationStart.Split(text, -1)[1:] {
		fields := map[string]string{}
		for word := range strings.FieldsSeq(entry) {
			// A comment, which comes last, may look like a field.
			key, value, _ := strings.Cut(word, "=")
			if _, set := fields[key]; !set {
				fields[key] = value
			}
		}
		if _, whole := fields["TRES"]; !whole {
			l.AddReservation(job.Reservation{}, record.ErrCutShort)
			continue
		}
		start, startErr := printedTime(fields["StartTime"], zone)
		end, endErr := printedTime(fields["EndTime"], zone)
		r := job.Reservation{Start: start, End: end, NodeList: printedNodes(fields["Nodes"])}
		addReservation(&l, r, strings.Split(fields["Flags"], ","), zone, cmp.Or(startErr, endErr))
	}
	return l
}

type listedReservation struct {
	Start    number `json:"start_time"`
	End      number `json:"end_time"`
	NodeList string `json:"node_list"`
	Flags    words
}

func addReservations(l *record.Listing, entries []json.RawMessage, zone *time.Location) {
	for _, raw := range entries {
		r, err := decode[listedReservation](raw)
		addReservation(l, job.Reservation{Start: r.Start.moment(), End: r.End.moment(), NodeList: r.NodeList}, r.Flags, zone, err)
	}
}

// unlimited is how long Slurm itself makes a reservation whose duration is UNLIMITED.
const unlimited = 365 * job.Day

// addReservation leaves out one without nodes, such as a reservation of licences.
func addReservation(l *record.Listing, r job.Reservation, flags words, zone *time.Location, err error) {
	if err == nil && r.NodeList == "" {
		return
	}
	if err == nil {
		_, err = sacct.Hosts(r.NodeList)
	}
	r.Maintenance = flags.has("MAINT")
	r.End = cmp.Or(r.End, r.Start.Add(unlimited))
	horizon := r.Start.Add(record.RepeatsListed)
	for l.AddReservation(r, err) {
		next := advance(r, flags, zone)
		if !next.Start.After(r.Start) || next.Start.After(horizon) {
			return
		}
		r = next
	}
}

// advance returns a reservation's next time, or the same one if it does not repeat.
// Slurm moves it on when it ends, so the day on which it ends is the one that must be a weekday or at a weekend.
func advance(r job.Reservation, flags words, zone *time.Location) job.Reservation {
	start, end := r.Start.In(zone), r.End.In(zone)
	days := 0
	switch {
	case flags.has("TIME_FLOAT"):
	case flags.has("HOURLY"):
		start, end = start.Add(time.Hour), end.Add(time.Hour)
	case flags.has("DAILY"):
		days = 1
	case flags.has("WEEKDAY", "WEEKEND"):
		days = 1
		for atWeekend(end.AddDate(0, 0, days)) == flags.has("WEEKDAY") {
			days++
		}
	case flags.has("WEEKLY"):
		days = 7
	}
	if days > 0 {
		start, end = start.AddDate(0, 0, days), end.AddDate(0, 0, days)
	}
	r.Start, r.End = start.UTC(), end.UTC()
	return r
}

func atWeekend(at time.Time) bool {
	return at.Weekday() == time.Saturday || at.Weekday() == time.Sunday
}
