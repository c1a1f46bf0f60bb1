package pbslist

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/pbs/acctlog"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/site"
)

// ReservationHeader is what each entry of pbs_rstat -f starts with.
const ReservationHeader = "Resv ID: "

var (
	reservationStart = regexp.MustCompile(`(?m)^` + ReservationHeader)
	// withoutNodes are the states of a reservation that has yet to be given its nodes, or has given them up.
	withoutNodes = []string{"RESV_NONE", "RESV_UNCONFIRMED", "RESV_FINISHED", "RESV_BEING_DELETED", "RESV_DELETED"}
	// losingNodes are those of one that maintenance or a fault may have left with none.
	losingNodes = []string{"RESV_IN_CONFLICT", "RESV_DEGRADED"}
)

// ReadReservations reads what pbs_rstat -f printed in a zone.
func ReadReservations(text string, zone *time.Location) record.Listing {
	l := record.Listing{Scheduler: site.PBS, Of: record.Reservations}
	for _, entry := range reservationStart.Split(text, -1)[1:] {
		a := attributes{}
		for line := range strings.Lines(entry) {
			key, value, _ := strings.Cut(strings.TrimSpace(line), " = ")
			if _, set := a[key]; !set {
				a[key] = value
			}
		}
		// The first letter of the id gives the kind, and reserve_count is the last attribute that is read.
		standing, maintenance := strings.HasPrefix(entry, "S"), strings.HasPrefix(entry, "M")
		switch state := a["reserve_state"]; {
		case slices.Contains(withoutNodes, state):
		case a["reserve_count"] == "" && (standing && state != "" || !strings.HasSuffix(entry, "\n")):
			l.AddReservation(job.Reservation{}, record.ErrCutShort)
		case a["resv_nodes"] != "":
			addReservation(&l, a, maintenance, zone)
		case !slices.Contains(losingNodes, state):
			l.AddReservation(job.Reservation{}, errors.New("it has no resv_nodes, which pbs_rstat -f prints"))
		}
	}
	return l
}

// addReservation puts the later times of a standing reservation on the nodes of its next, since pbs_rstat shows no others.
func addReservation(l *record.Listing, a attributes, maintenance bool, zone *time.Location) {
	r := job.Reservation{
		Start: moment(a["reserve_start"], zone), End: moment(a["reserve_end"], zone),
		Maintenance: maintenance, ExecVnode: a["resv_nodes"], Place: a["Resource_List.place"],
	}
	_, err := acctlog.AppendVnodes(nil, "", r.ExecVnode)
	if !l.AddReservation(r, err) || a["reserve_rrule"] == "" {
		return
	}
	starts, err := laterStarts(a["reserve_rrule"], r.Start.In(a.ownZone(zone)))
	if err != nil {
		l.AddReservation(r, err)
		return
	}
	left := max(0, a.count("reserve_count")-a.count("reserve_index"))
	for _, start := range starts[:min(len(starts), left)] {
		r.Start, r.End = start, start.Add(r.End.Sub(r.Start))
		if !l.AddReservation(r, nil) {
			return
		}
	}
}

var zoneVariable = regexp.MustCompile(`(?:^|,)PBS_TZID=([\w/+-]+)`)

// ownZone returns the zone by whose clocks a standing reservation repeats.
func (a attributes) ownZone(otherwise *time.Location) *time.Location {
	if name := zoneVariable.FindStringSubmatch(a["Variable_List"]); name != nil {
		if zone, err := time.LoadLocation(name[1]); err == nil {
			return zone
		}
	}
	return otherwise
}
