//go:build slurm

package slurmlab

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	awards "gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/slurm/assoc"
	"gpuportal/internal/scheduler/slurm/slurmsync"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// What sbatch says.
const (
	noAccount = "Invalid account"
	stopped   = "AssocGrpSubmitJobsLimit"
)

// approve has someone ask for a project, and an admin approve it.
func (s *synced) approve(login, code, amount string) awards.Project {
	ctx, today := s.t.Context(), usage.DayOf(time.Now().UTC())
	award, err := job.ParseAmount(amount)
	s.check(err)
	terms := awards.Terms{Span: awards.Span{First: today - 1, Last: today + 30}, Amounts: awards.Amounts{lab.Unit: award}}
	id, err := s.Projects.Apply(ctx, s.Person(login, lab.ID), awards.Application{
		Kind: awards.NewProject, Project: awards.Project{Site: lab.ID, Title: "Plumes"}, Terms: terms, Justification: "test",
	}, "")
	s.check(err)
	s.check(s.Projects.Approve(ctx, account.Operator(), id, code, terms, "test"))
	project, err := s.Projects.ByCode(ctx, access.Operator(), lab.ID, code)
	s.check(err)
	return project
}

func (s *synced) grant(project awards.Project, amount int64) {
	periods, err := s.Projects.Periods(s.t.Context(), access.Operator(), project)
	s.check(err)
	s.check(s.Projects.Post(s.t.Context(), account.Operator(), project, awards.Posting{
		Kind: awards.Grant, Period: periods[0].ID, Unit: lab.Unit, Amount: job.Whole(amount), Reason: "test",
	}))
}

func TestAProjectRunsAfterOneSyncIsStoppedOnceExhaustedAndRunsAgainAfterAGrant(t *testing.T) {
	s := startSynced(t, "s1001")
	s.publishRevised(func(next *site.Site) { next.Awards.Refuse = site.RefuseExhausted })
	project := s.approve("daemon", "s1001", "0.01")
	s.wantRefused(noAccount, "daemon", "--account=s1001")

	s.sync(s.roster())
	s.sacctmgr("modify account s1001 set GrpJobs=7 GrpTRESRunMins=cpu=50000")
	running, waiting := s.wantAccepted("daemon"), s.wantAccepted("daemon", "--hold")
	withoutFilter := os.Getenv("SLURM_CONF")
	installFilter(t, s.URL, s.HookToken(lab.ID))
	// 8 CPUs, 32 GB at 0.25 and two A100s at 40 bill 96 an hour, so one second spends the award.
	costly, said := s.submitAs("daemon", "--account=s1001", "-p", "gpu", "--gres=gpu:a100:2", "-c", "8", "--mem=32G")
	if !strings.Contains(said, "Up to 16 billing-hours") {
		t.Errorf("sbatch said %q, want the price of ten minutes", said)
	}
	allocated(t, costly)
	allocated(t, running)
	time.Sleep(time.Second)
	s.cancel(costly)
	s.awaitRun(costly)

	s.sync(s.roster())
	s.wantRefused("ask the project's PI", "daemon", "--account=s1001")
	t.Setenv("SLURM_CONF", withoutFilter)
	s.wantRefused(stopped, "daemon")
	s.check(run("scontrol release " + waiting)())
	s.check(await("the waiting job to be kept back", func() bool {
		reason, _ := output("squeue --noheader --format=%r --jobs=" + waiting)
		return strings.Contains(reason, "AssocGrpJobsLimit")
	}))
	allocated(t, running)

	s.grant(project, 1000)
	s.sync(s.roster())
	allocated(t, waiting)
	allocated(t, s.wantAccepted("daemon"))
	s.wantRows("Accounts=s1001", "User,GrpJobs,GrpSubmitJobs,GrpTRESRunMins", "|7||cpu=50000", "daemon|||")
}

func TestMembersLeaveWithTheirJobsAndDefaultAccountsOnThisClusterOnly(t *testing.T) {
	s := startSynced(t, "p1", "p2", "p3")
	s.sacctmgr("add cluster other")
	t.Cleanup(func() { s.sacctmgr("remove cluster other") })
	s.sacctmgr("add account p1")
	s.sacctmgr("add user daemon,bin,sys Account=p1 GrpSubmitJobs=5")
	s.sacctmgr("add account p3 Cluster=lab")
	s.sacctmgr("add user games Account=p3 Cluster=lab Partitions=smt")
	s.sacctmgr("add user games Account=p1,p3 Cluster=lab Partitions=gpu")
	held := s.wantAccepted("daemon", "--hold")
	roster := func(inFirst ...string) slurmsync.Roster {
		return slurmsync.Roster{Projects: []assoc.Project{
			{Code: "p1", Members: inFirst, HasFormerMembers: true},
			{Code: "P2", Members: []string{"Bin", "daemon", "games,sys", "root", "x=y", "it's"}},
			{Code: "p3", HasFormerMembers: true},
			{Code: "where"}, {Code: "a,b"}, {Code: "root", Exhaustion: []string{"It is spent."}, HasFormerMembers: true},
		}}
	}

	s.sync(roster())
	s.wantRows("Clusters=lab Accounts=root,physics,p1,p2,p3,where,a,b", "Account,User", "root|", "root|root", "physics|", "physics|nobody", "p1|", "p1|daemon", "p2|", "p2|bin", "p2|daemon", "p3|")
	s.wantRefused(stopped, "daemon", "--account=p1")
	s.wantRefused(noAccount, "sys", "--account=p1")
	s.cancel(s.wantAccepted("daemon"), s.wantAccepted("bin"))

	s.sync(roster("daemon"))
	s.wantRows("Clusters=lab Accounts=p1 Users=daemon", "GrpSubmitJobs,GrpTRESRunMins", "5|")

	s.cancel(held)
	s.sync(roster())
	s.wantRows("Clusters=lab Accounts=p1", "Account,User", "p1|")
	s.wantRows("Clusters=other Accounts=p1,p2", "Account,User,GrpSubmitJobs", "p1||", "p1|daemon|5", "p1|bin|5", "p1|sys|5")
	s.wantRows("Clusters=other Accounts=p1 OnlyDefaults", "User", "daemon", "bin", "sys")
}

func TestAStopSparesSubAccountsExemptPartitionsAndAnAdminsZeros(t *testing.T) {
	s := startSynced(t, "above", "below", "banned")
	s.sacctmgr("add account above")
	s.sacctmgr("add account below Parent=above")
	s.sacctmgr("add account banned GrpSubmitJobs=0")
	s.sacctmgr("add user daemon Account=above Partitions=smt,prorata GrpJobs=3")
	s.sacctmgr("add user bin Account=below")
	spent := []string{"It is spent."}
	roster := slurmsync.Roster{Refuses: true, ExemptQueues: []string{"prorata"}, Projects: []assoc.Project{
		{Code: "above", Members: []string{"daemon", "sys"}, Exhaustion: spent},
		{Code: "banned", Exhaustion: spent},
	}}
	exempt := []string{"--account=above", "--partition=prorata", "--gres=gpu:1"}

	advice := s.wantWarning(s.sync(roster), "cannot use the exempt partition prorata")
	s.wantRefused(stopped, "daemon", "--account=above")
	s.wantRefused(stopped, "sys", exempt...)
	allocated(t, s.wantAccepted("bin"))

	s.check(run(regexp.MustCompile(`sacctmgr [^,]+`).FindString(advice))())
	s.check(run("scontrol update PartitionName=prorata QOS=exempt_prorata")())
	t.Cleanup(func() {
		s.check(run("scontrol update PartitionName=prorata QOS=")())
		s.sacctmgr("remove qos exempt_prorata")
	})
	allocated(t, s.wantAccepted("sys", exempt...))
	s.wantRefused(stopped, "sys", "--account=above")
	if warnings := s.plan(roster).Warnings; warnings != nil {
		t.Errorf("the sync still warns: %q", warnings)
	}
	s.wantDrift(lab)

	roster.Refuses = false
	s.wantWarning(s.sync(roster), "would stop 2 projects")
	s.wantRows("Accounts=above,banned", "Account,User,Partition,GrpJobs,GrpSubmitJobs,GrpTRESRunMins", "above|||||", "banned||||0|",
		"above|daemon|smt|3||", "above|daemon|prorata|3||", "above|sys|smt|||", "above|sys|prorata|||")
}
