package collector_test

import (
	"slices"
	"testing"

	"gpuportal/internal/cluster"
)

// booked returns the hosts that have a booking of one kind.
func (r *rig) booked(server string, kind cluster.BookingKind) (hosts []string) {
	for _, n := range r.feed(server).Nodes {
		if slices.ContainsFunc(n.Bookings, func(b cluster.Booking) bool { return b.Kind == kind }) {
			hosts = append(hosts, n.Name)
		}
	}
	return hosts
}

func TestPBSReservationsReachThePortalWithoutTheirNamesAndOwners(t *testing.T) {
	r := pbsRig(t)
	r.replay("pbs_rstat", capture("listing", "pbs_rstat-f.txt"))
	r.standIn("pbs_rstat", `echo "$PBS_SERVER $*" > "$0.calls"; cat "$0.out"`)
	r.collect()
	same(t, []string{"pbspl4 -f"}, r.calls("pbs_rstat"))
	same(t, []string{"cab07", "cab08"}, r.booked("pbspl4", cluster.Reserved))
	same(t, []string{"cab09"}, r.booked("pbspl4", cluster.Maintenance))
	r.wantNothingPrivateSent()
}

func TestPBSPlansReachThePortal(t *testing.T) {
	r := pbsRig(t)
	r.replay("qstat", capture("listing", "qstat-f-t-planned.json.gz"))
	r.collect()
	same(t, []string{"cab01", "cab02", "cab03", "cab04", "cab05", "cab06", "cab07", "cab08"}, r.booked("pbspl4", cluster.Planned))
}

func TestASnapshotIsSentThoughItsReservationsCannotBeListed(t *testing.T) {
	r := pbsRig(t)
	for line, listed := range map[string]bool{
		"true":                      true,
		"exit 1":                    false,
		"echo Unauthorized >&2":     false,
		"echo Down for maintenance": false,
		"echo Resv ID: R1.pbspl4":   false,
		`cat "${0%/*}/qstat.out"`:   false,
	} {
		r.standIn("pbs_rstat", line)
		r.collect()
		if feed := r.feed("pbspl4"); !feed.Taken.Equal(r.Now()) || feed.ListsReservations != listed {
			t.Errorf("after %s the snapshot is of %s, and lists reservations: %t", line, feed.Taken, feed.ListsReservations)
		}
		same(t, []int{12, 48, 8, 7}, r.counts("pbspl4"))
	}
	same(t, true, r.said.has("Unauthorized"))
}

func TestSlurmsReservationsAndSchedulerReachThePortal(t *testing.T) {
	r := slurmRig(t)
	r.standIn("scontrol", `case "$*" in
		*reservations) echo ReservationName=PRIVATE StartTime=1798240000 EndTime=1798250000 Nodes=smt[1-2] Flags=MAINT TRES=cpu=128 Users=PRIVATE;;
		*config) printf 'Configuration data as of 1798227100\nSchedulerType = sched/builtin\nSlurmUser = PRIVATE\n';;
		*) cat "$0.out";;
	esac`)
	r.collect()
	same(t, []string{"smt1", "smt2"}, r.booked("lab", cluster.Maintenance))
	same(t, []bool{true, true}, []bool{r.feed("lab").ListsReservations, r.feed("lab").NoBackfill})
	r.wantNothingPrivateSent()
}
