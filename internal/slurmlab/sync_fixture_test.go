//go:build slurm

package slurmlab

import (
	"encoding/json"
	"net/http"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/account"
	"gpuportal/internal/collector"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/slurm/slurmsync"
	"gpuportal/web/api"
)

// synced is a portal whose projects the lab follows. Their members are Unix users that every Debian has.
type synced struct {
	*collected
	jobs []string
}

// startSynced takes the accounts out of Slurm again when the test ends.
func startSynced(t *testing.T, accounts ...string) *synced {
	s := &synced{collected: startCollected(t)}
	t.Cleanup(func() {
		s.cancel(s.jobs...)
		s.sacctmgr("remove user where Names=daemon,bin,sys")
		s.sacctmgr("remove account where Names=" + strings.Join(accounts, ","))
	})
	return s
}

func (s *synced) sacctmgr(line string) {
	s.t.Helper()
	s.check(run("sacctmgr -i " + line)())
}

// roster asks the portal as portal sync does.
func (s *synced) roster() slurmsync.Roster {
	request, err := http.NewRequest(http.MethodGet, s.URL+"/api/v1/sites/"+lab.ID+"/roster", nil)
	s.check(err)
	request.Header.Set("Authorization", "Bearer "+s.Token(nil, account.ReadProjects))
	response, err := http.DefaultClient.Do(request)
	s.check(err)
	defer response.Body.Close()
	var roster api.Roster
	s.check(json.NewDecoder(response.Body).Decode(&roster))
	return roster.ForSync()
}

func (s *synced) plan(roster slurmsync.Roster) slurmsync.Plan {
	s.t.Helper()
	cluster, err := slurmsync.Inspect(s.t.Context(), collector.Runner(time.Minute))
	s.check(err)
	plan, err := slurmsync.Make(roster, cluster, slurmsync.Options{})
	s.check(err)
	return plan
}

// sync also checks that a second one would change nothing.
func (s *synced) sync(roster slurmsync.Roster) slurmsync.Plan {
	s.t.Helper()
	plan := s.plan(roster)
	var ran []slurmsync.Command
	s.check(slurmsync.Apply(s.t.Context(), collector.Runner(time.Minute), plan.Commands, func(c slurmsync.Command) { ran = append(ran, c) }))
	if len(ran) != len(plan.Commands) {
		s.t.Errorf("Slurm refused one of the commands as printed, so these were run: %v", ran)
	}
	if again := s.plan(roster); again.Commands != nil {
		s.t.Errorf("a second sync would run %v", again.Commands)
	}
	return plan
}

// submitAs returns the id of a job of ten minutes, or nothing if it was refused, and what sbatch said on standard error.
func (s *synced) submitAs(name string, args ...string) (id, said string) {
	who, err := user.Lookup(name)
	s.check(err)
	uid, err := strconv.Atoi(who.Uid)
	s.check(err)
	var complaints strings.Builder
	cmd := sbatch("#!/bin/sh\n", append([]string{"--parsable", "--time=10"}, args...)...)
	cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(uid), Gid: cmd.SysProcAttr.Credential.Gid}
	cmd.Stderr = &complaints
	printed, err := cmd.Output()
	if err != nil {
		return "", complaints.String()
	}
	id = strings.TrimSpace(string(printed))
	s.jobs = append(s.jobs, id)
	return id, complaints.String()
}

func (s *synced) wantAccepted(name string, args ...string) (id string) {
	s.t.Helper()
	id, said := s.submitAs(name, args...)
	if id == "" {
		s.t.Fatalf("the job of %s with %v was refused: %s", name, args, said)
	}
	return id
}

func (s *synced) wantRefused(why, name string, args ...string) {
	s.t.Helper()
	if id, said := s.submitAs(name, args...); id != "" || !strings.Contains(said, why) {
		s.t.Fatalf("the job of %s with %v has the id %q, and sbatch said %q; want it refused with %q", name, args, id, said, why)
	}
}

// cancel waits for Slurm's database too, since it removes nobody whose job it believes to be active.
func (s *synced) cancel(ids ...string) {
	if len(ids) == 0 {
		return
	}
	list := strings.Join(ids, ",")
	s.check(run("scancel --quiet " + list)())
	s.check(await("the jobs to leave the queue", lacks("\n", "squeue --noheader --jobs="+list)))
	s.check(await("the jobs to end in the database", func() bool {
		states, _ := output("sacct --allusers --allocations --noheader --format=State --jobs=" + list)
		return strings.Count(states, "CANCELLED") == len(ids)
	}))
}

// wantRows compares some columns of the associations that meet a condition.
func (s *synced) wantRows(condition, format string, want ...string) {
	s.t.Helper()
	listed, err := output("sacctmgr -nP show associations " + condition + " Format=" + format)
	s.check(err)
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(strings.FieldsSeq(listed))); diff != "" {
		s.t.Errorf("%s (-want +got):\n%s", format, diff)
	}
}

func (s *synced) wantWarning(plan slurmsync.Plan, phrase string) string {
	s.t.Helper()
	warning, found := job.First(plan.Warnings, func(w string) bool { return strings.Contains(w, phrase) })
	if !found {
		s.t.Fatalf("no warning says %q: %q", phrase, plan.Warnings)
	}
	return warning
}
