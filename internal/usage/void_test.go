package usage_test

import (
	"errors"
	"strings"
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

func (f *fixture) void(siteID string, number int) usage.Voiding {
	f.t.Helper()
	preview := must(f.PreviewVoid(f.t.Context(), access.Operator(), siteID, number))
	done := must(f.Void(f.t.Context(), account.Operator(), siteID, number, "wrong file"))
	same(f.t, preview.Remarks(), done.Remarks())
	same(f.t, preview.GivenBack, done.GivenBack)
	f.verify()
	return done
}

// drawn lists each run as "id=amount".
func (f *fixture) drawn(siteID string) string {
	return strings.Join(job.Each(f.all(siteID), func(r usage.Run) string { return r.Facts.ID + "=" + r.Drawn().String() }), " ")
}

func refused(t *testing.T, want string, err error) {
	t.Helper()
	if _, is := errors.AsType[*errcode.Error](err); !is || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want a refusal with %q", err, want)
	}
}

func TestAnImportIsARecordAndItsPreviewChangesNothing(t *testing.T) {
	f, ctx := open(t), t.Context()
	f.importText("cabeus", logOf(pbsJob{id: 1}))
	// The last record repeats one of an earlier batch.
	log := manyJobs(0, 5100) + logOf(pbsJob{id: 1}) + "not a record\n" + manyJobs(7, 8)
	preview := must(f.ImportFile(ctx, usage.Import{Site: "cabeus", Preview: true}, "march", strings.NewReader(log)))
	same(t, "1=9.465", f.drawn("cabeus"))
	same(t, 1, len(must(f.Imports(ctx, access.Operator(), "cabeus"))))

	done := must(f.ImportFile(ctx, usage.Import{Site: "cabeus"}, "march", strings.NewReader(log)))
	same(t, done, preview)
	record := must(f.ImportNumbered(ctx, access.Operator(), "cabeus", 2))
	same(t, done, record.Report)
	same(t, "command line, march, done, 2025-03-03", strings.Join([]string{record.By, record.Source(), record.State(), record.First.String()}, ", "))
}

func TestAVoidTakesOutWhatTheImportAddedAndLeavesATrail(t *testing.T) {
	f, ctx := open(t), t.Context()
	f.importText("cabeus", logOf(pbsJob{id: 1}))
	wrong := logOf(pbsJob{id: 1}, pbsJob{id: 2}, pbsJob{id: 3})
	f.importText("cabeus", wrong)
	f.importText("cabeus", wrong)

	done := f.void("cabeus", 2)
	same(t, "2 18.93 SBU", job.Number(done.Removed)+" "+done.GivenBack.Exact())
	same(t, "1=9.465", f.drawn("cabeus"))
	voided := must(f.ImportNumbered(ctx, access.Operator(), "cabeus", 2)).Voided
	same(t, "wrong file", voided.Reason)
	trail := must(f.CorrectedRuns(ctx, access.Operator(), "cabeus", voided.ID, 0, 10))
	same(t, []string{"2: 9.465 to 0", "3: 9.465 to 0"}, job.Each(trail, func(c usage.Corrected) string {
		return c.JobID + ": " + c.From.Amount.String() + " to " + c.To.Amount.String()
	}))

	_, err := f.Void(ctx, account.Operator(), "cabeus", 2, "again")
	refused(t, "voided already", err)
	_, err = f.Void(ctx, account.Operator(), "cabeus", 1, " ")
	refused(t, "give a reason", err)
	_, err = f.Void(ctx, &account.Person{}, "cabeus", 1, "not mine")
	refused(t, "only an admin", err)
	_, err = f.Void(ctx, account.Operator(), "cabeus", 1<<40, "none")
	same(t, true, errors.Is(err, errcode.ErrNotFound))
	same(t, 2, f.importText("cabeus", wrong).Imported)
}

func TestARunThatAnotherImportReportedTooOutlivesAVoid(t *testing.T) {
	f := open(t)
	f.importText("cabeus", logOf(pbsJob{id: 1}, pbsJob{id: 2}))
	f.importText("cabeus", logOf(pbsJob{id: 2}, pbsJob{id: 3}))
	same(t, []int{2}, f.void("cabeus", 1).KeptBy)
	same(t, "2=9.465 3=9.465", f.drawn("cabeus"))
	same(t, 2, f.void("cabeus", 2).Removed)
	same(t, "", f.drawn("cabeus"))
}

func TestAVoidLetsTheRecordThatWasSetAsideCount(t *testing.T) {
	f := open(t)
	f.importText("cabeus", logOf(pbsJob{id: 1, group: "wrong", vnodes: "(cab01[0]:ngpus=1+cab01[1]:ngpus=1)"}))
	same(t, 1, f.importText("cabeus", logOf(pbsJob{id: 1})).Disagreements)
	same(t, "1=18.93", f.drawn("cabeus"))
	same(t, "9.465 SBU", f.void("cabeus", 1).GivenBack.Exact())
	same(t, "1=9.465", f.drawn("cabeus"))
	same(t, "s1001", f.all("cabeus")[0].Project)
}

func TestAVoidTakesAwayTheFactsThatTheImportFilledIn(t *testing.T) {
	f := open(t)
	f.importText("slurm-lab", "JobID|State|Start|End\n1|COMPLETED|2025-03-03T08:00:00|2025-03-03T09:00:00\n")
	thin := f.all("slurm-lab")
	same(t, 1, f.importText("slurm-lab", sacctHeader+sacctHour(1, "gpu|normal||cpu=2,gres/gpu=1,mem=8G,node=1|")).Filled)
	same(t, true, f.all("slurm-lab")[0].Facts.Assigned.GPUs == 1)
	same(t, 1, f.void("slurm-lab", 2).Restored)
	same(t, thin, f.all("slurm-lab"))
}

func TestAVoidPartsTheWindowsThatAWholeRecordHadJoined(t *testing.T) {
	f := open(t)
	window := func(start, end string) string {
		return "7|u1|physics|COMPLETED|2025-03-03T" + start + ":00:00|2025-03-03T" + end + ":00:00||gpu|normal|l4-1|cpu=2,gres/gpu=1,node=1|\n"
	}
	hours := func() (sum float64) {
		for _, run := range f.all("slurm-lab") {
			sum += run.Facts.Duration().Hours()
		}
		return sum
	}
	f.importText("slurm-lab", sacctHeader+window("08", "09")+window("12", "14"))
	// One GPU and two CPUs cost 12 an hour.
	joined := f.importText("slurm-lab", sacctHeader+window("07", "17"))
	same(t, true, strings.Contains(joined.Changes(), "2 earlier runs, by 84 "))
	same(t, 10, hours())
	f.void("slurm-lab", 2)
	same(t, 3, hours())
}

func TestARecordWhoseTimesAreAllShiftedIsNoWindow(t *testing.T) {
	f := open(t)
	record := func(submitted, start, end string) string {
		const day = "|2025-03-03T"
		return "JobID|State|Submit|Start|End|Partition|NodeList|AllocTRES\n7|COMPLETED" + day + submitted + day + start + day + end + "|gpu|l4-1|cpu=2,gres/gpu=1,node=1\n"
	}
	f.importText("slurm-lab", record("07:50:00", "08:00:00", "10:00:00"))
	same(t, 1, f.importText("slurm-lab", record("08:50:00", "09:00:00", "11:00:00")).Disagreements)
	same(t, "7=24", f.drawn("slurm-lab"))
}
