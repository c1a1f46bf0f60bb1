package listing_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/listing"
	"gpuportal/internal/scheduler/record"
)

// rstat is written by hand, in the form that pbs_rstat -f prints.
func rstat() string { return string(must(os.ReadFile("testdata/pbs_rstat-f.txt"))) }

func utc(text string) time.Time { return must(time.Parse("2006-01-02 15:04", text)) }

func starts(l record.Listing) string {
	return strings.Join(job.Each(l.Reservations, func(r job.Reservation) string { return r.Start.Format("Jan 2 15:04") }), ", ")
}

func TestEachKindOfPBSReservationIsRead(t *testing.T) {
	const standing = "(cab08[0]:ncpus=4:ngpus=1)"
	same(t, []job.Reservation{
		{Start: utc("2026-12-26 09:00"), End: utc("2026-12-26 17:00"), Place: "free:excl", ExecVnode: "(cab07[0]:ncpus=16:ngpus=1+cab07[1]:ncpus=16:ngpus=1)"},
		{Start: utc("2026-12-28 16:00"), End: utc("2026-12-28 18:00"), Place: "free", ExecVnode: standing},
		{Start: utc("2027-01-04 16:00"), End: utc("2027-01-04 18:00"), Place: "free", ExecVnode: standing},
		{
			Start: utc("2026-12-26 00:00"), End: utc("2026-12-26 06:00"), Place: "exclhost", Maintenance: true,
			ExecVnode: "(cab09[0]:ncpus=16+cab09[1]:ncpus=16+cab09[2]:ncpus=16+cab09[3]:ncpus=16)",
		},
	}, read(t, rstat()).Reservations)
	same(t, read(t, rstat()), read(t, "\uFEFF"+strings.ReplaceAll(strings.TrimSpace(rstat()), "\n", "\r\n")))
}

// standing writes a reservation whose first time is 08:00 in Los Angeles on Friday 12 March 2027. Summer time begins that Sunday.
func standing(rule string, count int, nodes string) string {
	return fmt.Sprintf("Resv ID: S1.pbs\nreserve_state = RESV_CONFIRMED\nreserve_start = Fri Mar 12 16:00:00 2027\nreserve_end = Fri Mar 12 16:30:00 2027\n"+
		"resv_nodes = %s\nVariable_List = PBS_TZID=America/Los_Angeles\nreserve_rrule = %s\nreserve_index = 1\nreserve_count = %d\n\n", nodes, rule, count)
}

func TestAStandingReservationRepeatsByItsOwnClocks(t *testing.T) {
	for _, c := range []struct {
		rule  string
		count int
		want  string
	}{
		{"FREQ=DAILY;COUNT=3", 3, "Mar 13 16:00, Mar 14 15:00"},
		{"FREQ=HOURLY;INTERVAL=3;COUNT=3", 3, "Mar 12 19:00, Mar 12 22:00"},
		{"FREQ=DAILY;BYHOUR=08,20;COUNT=3", 3, "Mar 13 04:00, Mar 13 16:00"},
		{"FREQ=WEEKLY;BYDAY=MO,FR;UNTIL=20270320", 3, "Mar 15 15:00, Mar 19 15:00"},
		{"FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,FR;COUNT=9", 9, "Mar 22 15:00, Mar 26 15:00"},
		{"FREQ=WEEKLY;COUNT=50", 50, "Mar 19 15:00, Mar 26 15:00"},
	} {
		t.Run(c.rule, func(t *testing.T) {
			same(t, "Mar 12 16:00, "+c.want, starts(read(t, standing(c.rule, c.count, "(a:ncpus=1)"))))
		})
	}
}

func TestReservationsThatAreNotAllReadDoNotCountAsListed(t *testing.T) {
	upTo := func(phrase string) string {
		before, _, _ := strings.Cut(rstat(), phrase)
		return before
	}
	hourly := func(nodes string) string { return standing("FREQ=HOURLY;COUNT=999", 999, nodes) }
	for _, c := range []struct{ text, want string }{
		{upTo("\nAuthorized_Users"), "cut short"},
		{upTo("reserve_rrule"), "cut short"},
		{"Resv ID: R1.pbs\nResv ID: S2.pbs\n", "pbs_rstat -f"},
		{changed(t, rstat(), "Sat Dec 26 09:00:00 2026", "Today 09:00"), "its start is missing"},
		{changed(t, rstat(), "ncpus=4", "ncpus=many"), "not a vnode with its resources"},
		{standing("FREQ=MONTHLY;COUNT=3", 3, "(a:ncpus=1)"), "later times are left out"},
		{strings.Repeat(hourly("(a:ncpus=1)"), 60), "limit of 20,000 reservations"},
		{hourly(strings.Repeat("(a:ncpus=1)+", 5000) + "(a:ncpus=1)"), "for the nodes of all reservations"},
		{"ReservationName=a StartTime=1798866000 EndTime=1798869600 Nodes=g[1-", "cut short"},
		{slurmReservation("Tomorr 05:00", ""), "SLURM_TIME_FORMAT"},
	} {
		l := must(listing.Read([]byte(c.text)))
		if !strings.Contains(strings.Join(l.Problems, "\n"), c.want) || listing.Snapshot(l).ListsReservations {
			t.Errorf("%.80q has the problems %q, want %q", c.text, l.Problems, c.want)
		}
	}
}

func TestAReservationThatMaintenanceLeftWithoutNodesIsNoFault(t *testing.T) {
	same(t, read(t, rstat()), read(t, changed(t, rstat(), "RESV_UNCONFIRMED", "RESV_IN_CONFLICT")))
}

func TestTwoReservationsThatAreAlikeCountTwiceButTwoListingsOfOneDoNot(t *testing.T) {
	two := read(t, strings.Repeat(standing("FREQ=DAILY;COUNT=1", 1, "(a:ngpus=1)"), 2))
	same(t, 2, listing.Summarise(two, two).Reservations)
}

// slurmReservation ends at 06:00 on Friday 8 January 2027.
func slurmReservation(start, flags string) string {
	return "ReservationName=a StartTime=" + start + " EndTime=2027-01-08T06:00:00 Duration=01:00:00\n" +
		"   Nodes=g[1-2] NodeCnt=2 CoreCnt=128 Features=(null) PartitionName=(null) Flags=" + flags + "\n   TRES=cpu=128\n" +
		"   Users=root Groups=(null) Accounts=(null) Licenses=(null) State=INACTIVE\n   Comment=Nodes=g9 Flags=MAINT\n\n"
}

func TestSlurmsReservationsAreReadFromTextAndJSON(t *testing.T) {
	want := []job.Reservation{{Start: utc("2027-01-08 05:00"), End: utc("2027-01-08 06:00"), Maintenance: true, NodeList: "g[1-2]"}}
	for _, text := range []string{
		slurmReservation("2027-01-08T05:00:00", "MAINT,SPEC_NODES"),
		strings.ReplaceAll(slurmReservation("1799384400", "MAINT"), "\n   ", " "),
		strings.ReplaceAll("ReservationName=licences StartTime=1 EndTime=2 Nodes=(null) TRES=(null)\n"+slurmReservation("1799384400", "MAINT"), "\n", "\r"),
		`{"reservations": [{"start_time": {"set": true, "number": 1799384400}, "end_time": {"set": true, "number": 1799388000},
			"node_list": "g[1-2]", "flags": ["MAINT"]}, {"start_time": 1799384400, "licenses": "matlab:2", "node_list": ""}]}`,
	} {
		same(t, want, read(t, text).Reservations)
	}
	same(t, listing.Summary{ListsReservations: true}, listing.Summarise(read(t, "No reservations in the system\n")))
}

func TestSlurmsRepeatingReservationsAreWrittenOutForTwoWeeks(t *testing.T) {
	for flags, want := range map[string]int{"": 1, "HOURLY": 14*24 + 1, "DAILY": 15, "WEEKDAY": 11, "WEEKEND": 5, "WEEKLY": 3} {
		got := listing.Summarise(read(t, slurmReservation("2027-01-08T05:00:00", flags)))
		same(t, listing.Summary{Reservations: want, ListsReservations: true}, got)
	}
}
