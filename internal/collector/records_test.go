package collector_test

import (
	"fmt"
	"strings"
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

func (r *rig) heldServers() []string {
	held := must(r.Ledger.Held(r.t.Context(), access.Operator(), r.config.Portal.Site))
	return job.Each(held, func(h usage.HeldBack) string { return h.Server })
}

func TestAReleaseCountsThoughItsJobEndsInALaterRound(t *testing.T) {
	r := pbsRig(t)
	for line := range strings.Lines(capture("accounting", "released.log")) {
		r.write("20261225", line)
		r.collect()
	}
	r.wantRuns(1)
	same(t, "416.46", r.ledger()[0].Amount.String())
}

func TestTheCollectorKeepsRunsOfOneSecondApartAndReadsPastTorque(t *testing.T) {
	r := pbsRig(t)
	r.write("20261225", strings.SplitAfter(capture("accounting", "torque-line.log"), "\n")[1])
	r.collect()
	r.write("20261225", strings.ReplaceAll(capture("accounting", "pbs-same-second.log"), ".pbs;", ".pbspl4;"))
	r.collect()
	r.wantRuns(2)
	same(t, true, r.said.has("Torque"))
}

func TestAJobThatWasMovedToTheServerIsChargedUnderItsOwnID(t *testing.T) {
	r := pbsRig(t)
	r.write("20261225", ended(1, 1)+strings.Replace(ended(1, 1), ".pbspl4;", ".elsewhere.example.org;", 1))
	r.collect()
	same(t, []string{"pbspl4 9.465", "elsewhere 9.465"}, job.Each(r.ledger(), func(run usage.Run) string {
		return run.Facts.Server + " " + run.Amount.String()
	}))
	same(t, nil, r.heldServers())
}

func TestOnlyTheClustersOwnRunsAreChargedWhateverTheSiteCallsIt(t *testing.T) {
	const run = `{"job_id": %d, "cluster": %q, "state": {"current": "COMPLETED"}, "time": {"start": 1798221600, "end": 1798225200}}`
	r := slurmRig(t)
	r.replay("sacct", fmt.Sprintf(`{"jobs": [`+run+","+run+"]}", 1, "real", 2, "sibling"))
	r.standIn("scontrol", `case "$*" in "show config") echo "ClusterName             = real";; *) cat "$0.out";; esac`)
	_ = r.once() // That configuration is too short to give any limits.
	r.wantRuns(1)
	same(t, [2]string{"lab", "1"}, [2]string{r.ledger()[0].Facts.Server, r.ledger()[0].Facts.ID})
	same(t, []string{"sibling"}, r.heldServers())
	same(t, []string{"--local --all --json"}, r.calls("squeue"))
}
