package impact_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/builder"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/policy/impact"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
)

const h = time.Hour

func TestRefusalsAreCountedByLimit(t *testing.T) {
	f := open(t, "cabeus")
	f.add(
		run{asked: 16 * h, ran: h},
		run{asked: 24 * h, ran: 16 * h},
		run{asked: 24 * h, ran: 16*h + time.Second},
		run{asked: 24 * h, ran: h, status: 1, user: "user02"}, // It failed, so how long it needed is not known.
		run{asked: 24 * h, ran: h, nodes: 9, group: "s2002"},  // Less time would not get it in.
		run{asked: 30 * h, ran: h},                            // The revision in force refuses it too.
		run{asked: 24 * h, ran: h, daysAgo: 89},
		run{asked: 24 * h, ran: h, daysAgo: 90},
	)
	f.edit(allow(16))
	d := f.edit(func(s *site.Site) { s.Queue("gpu_normal", "").Limits.MaxNodes = 8 })
	r := f.replay(d).Result
	destination := d.Site.Queue("gpu_normal", "").Key()
	same(t, []impact.Limit{
		{Number: 1, Rule: impact.Rule{Destination: destination, Code: estimate.CodeWalltimeLimit, Brief: "16 h at most", Longest: 16 * h}, Refused: 5, Within: 2},
		{Number: 2, Rule: impact.Rule{Destination: destination, Code: estimate.CodeNodeLimit, Brief: "8 nodes at most"}, Refused: 1},
	}, r.Limits)
	same(t, [6]int{7, 2, 5, 2, 2, 0}, [6]int{r.Runs, r.Projects, r.Refused, r.Users, r.Within, r.Repriced})
	same(t, []string{"5", "4", "3", "2", "7"}, f.ids(d, impact.Filter{Effect: impact.Refused}))
	same(t, []string{"2", "7"}, f.ids(d, impact.Filter{Effect: impact.Within}))
	same(t, []string{"5"}, f.ids(d, impact.Filter{Limit: 2}))
	same(t, []string{"5"}, f.ids(d, impact.Filter{Project: job.Some("s2002")}))
	same(t, nil, f.ids(d, impact.Filter{Effect: impact.Repriced}))
}

func TestAQueueForSomeProjectsRefusesOnlyTheOthers(t *testing.T) {
	f := open(t, "cabeus")
	f.add(run{asked: h, ran: h}, run{asked: h, ran: h, group: "s2002"}, run{asked: h, ran: h})
	d := f.edit(func(s *site.Site) { s.Queue("gpu_normal", "").Projects = []string{"s1001"} })
	f.replay(d)
	same(t, []string{"2"}, f.ids(d, impact.Filter{}))
}

func TestADraftThatChangesNoLimitOrPriceShowsNothing(t *testing.T) {
	f := open(t, "cabeus")
	f.add(run{asked: 30 * h, ran: 29 * h}, run{asked: h, ran: h, queue: "retired"}, run{asked: h, ran: h})
	// The ledger's charges are of an older revision, which is no doing of the draft's.
	must(f.drafts.Publish(t.Context(), account.Operator(), "cabeus", f.edit(charge("50")).ETag(), reason))
	r := f.replay(f.edit(func(s *site.Site) { s.Description = "Reworded." })).Result
	same(t, &impact.Result{Runs: 3, Projects: 1, Charges: []impact.Charges{}}, r)
	same(t, true, r.None())
}

func TestChargesChangeByProjectAndPushSomeOver(t *testing.T) {
	f := open(t, "cabeus")
	f.award("s1001", "2024-05-01", "2025-04-30", "390")
	f.award("s1001", "2025-05-01", "2026-04-30", "800")
	f.award("s2002", "2025-01-01", "2025-12-31", "400")
	f.award("s3003", "2025-01-01", "2025-12-31", "100")
	ten := run{asked: 10 * h, ran: 10 * h} // 378.6 now, and 400 under the draft.
	of := func(group string, daysAgo int) run { r := ten; r.group, r.daysAgo = group, daysAgo; return r }
	f.add(of("s1001", 60), ten, of("s2002", 0), of("s3003", 0), of("s3003", 120))
	r := f.replay(f.edit(charge("40"))).Result

	one := []impact.Charges{{Unit: "SBU", Now: amount("378.6"), Draft: amount("400")}}
	same(t, []impact.Project{
		{
			Code: "s1001", Repriced: 2, Charges: []impact.Charges{{Unit: "SBU", Now: amount("757.2"), Draft: amount("800")}},
			Overruns: []impact.Overrun{{Period: allocation.Span{First: day("2024-05-01"), Last: day("2025-04-30")}, Unit: "SBU", By: amount("10")}},
		},
		{Code: "s2002", Repriced: 1, Charges: one}, // It spends its award exactly.
		{Code: "s3003", Repriced: 1, Charges: one}, // It is over already.
	}, r.Affected)
	same(t, []impact.Charges{{Unit: "SBU", Now: amount("1514.4"), Draft: amount("1600")}}, r.Charges)
}

func TestUnitsAreNeverAddedAndALostPriceIsNotASaving(t *testing.T) {
	f := open(t, "cabeus")
	f.add(run{asked: h, ran: h}, run{asked: h, ran: h, queue: "gpu_devel"})
	d := f.edit(func(s *site.Site) { s.Rates[0].Queue, s.Rates[0].Unit = "gpu_normal", "USD" })
	r := f.replay(d).Result
	same(t, []impact.Charges{{Unit: "SBU", Now: amount("37.86")}, {Unit: "USD", Draft: amount("37.86")}}, r.Charges)
	same(t, []string{"2"}, f.ids(d, impact.Filter{Effect: impact.Unpriced}))
}

func TestSlurmRunsAreHeldToTheirQoSAndNotToOptionsThatNoRecordHas(t *testing.T) {
	f := open(t, "sciencecluster")
	const hour = "|user01|physics|COMPLETED|2025-05-03T08:00:00|2025-05-03T09:00:00|3600|standard|"
	const totals = "|cpu=2,mem=8G,node=1,gres/gpu=1,gres/gpu:a100=1"
	const tres = totals + totals + "\n"
	f.importText("JobID|User|Account|State|Start|End|ElapsedRaw|Partition|QOS|Timelimit|AllocTRES|ReqTRES\n" +
		"1" + hour + "normal|20:00:00" + tres + "2" + hour + "normal|02:00:00" + tres + "3" + hour + "medium|20:00:00" + tres +
		"4" + hour + "normal|20:00:00||\n")
	d := f.edit(func(s *site.Site) {
		s.QoSNamed("normal").Limits.MaxWalltime = 12 * h
		s.Rules.ForbiddenOptions = append(s.Rules.ForbiddenOptions, "mem")
	})
	r := f.replay(d).Result
	same(t, []impact.Limit{{
		Number: 1, Refused: 1, Within: 1,
		Rule: impact.Rule{Destination: "standard, QoS normal", Code: estimate.CodeWalltimeLimit, Brief: "12 h at most", Longest: 12 * h},
	}}, r.Limits)
	same(t, 1, r.Unread)
}

func TestSavedAndWaitingJobsBreak(t *testing.T) {
	f, ctx := open(t, "cabeus"), t.Context()
	member := must(f.people.Add(ctx, account.Operator(), account.Details{Login: "member"}))
	for name, form := range map[string]builder.Form{
		"long": {Time: "20 h", Queue: "gpu_normal", Command: "private"}, "short": {Time: "1 h", Queue: "gpu_normal"},
		"broken already": {Time: "30 h", Queue: "gpu_normal"}, "test": {Time: "1 h", Queue: "gpu_devel"},
	} {
		must(f.projects.SaveJob(ctx, member, "cabeus", name, form, 0))
	}
	waiting := func(id string, walltime time.Duration) job.Live {
		return job.Live{
			ID: id, User: "member", Group: "s1001", Queue: "gpu_normal", State: job.Queued, Walltime: job.Some(walltime),
			Options: []string{"-l", "select=1:ncpus=4:ngpus=1:model=mil_a100"},
		}
	}
	jobs := []job.Live{waiting("1", 20*h), waiting("2", 16*h), waiting("3", 30*h)}
	nodes := []job.Node{{Name: "cab01", Vnodes: []job.VnodeState{{Name: "cab01"}}}}
	must(f.cluster.Ingest(ctx, "cabeus", job.Snapshot{Server: "pbspl4", Taken: today, Interval: time.Minute, Nodes: nodes, Jobs: jobs}))
	f.edit(allow(16))
	r := f.replay(f.edit(func(s *site.Site) { s.Queues = slices.Delete(s.Queues, 1, 2) })).Result

	var broken []string
	for _, j := range slices.Concat(r.Saved.Jobs, r.Waiting.Jobs) {
		why, _, _ := strings.Cut(j.Why, ".")
		broken = append(broken, j.Name+" of "+j.Owner+": "+why)
		if j.Form != nil && j.Form.Command != "" {
			t.Errorf("%s shows its owner's command", j.Name)
		}
	}
	slices.Sort(broken)
	same(t, []string{
		"1 of member: gpu_normal allows 16 h and this job asks for 20 h",
		"long of member: gpu_normal allows 16 h and this job asks for 20 h",
		"test of member: It could no longer use the queue “gpu_devel”",
	}, broken)
	same(t, [2]int{4, 3}, [2]int{r.Saved.Checked, r.Waiting.Checked})
	same(t, today, r.Snapshot)
}

func TestARunInAPrepaidBlockDrawsNothingAtEitherRate(t *testing.T) {
	f := open(t, "cabeus")
	f.add(run{asked: h, ran: h}, run{asked: h, ran: h})
	must(f.database.Pool.Exec(t.Context(), "UPDATE runs SET prepaid = true WHERE job_id = '1'"))
	d := f.edit(charge("40"))
	same(t, []impact.Charges{{Unit: "SBU", Now: amount("37.86"), Draft: amount("40")}}, f.replay(d).Result.Charges)
	same(t, []string{"2"}, f.ids(d, impact.Filter{}))
}

func TestJobsAreJudgedUnderTheNewNamesOfWhatIsRenamed(t *testing.T) {
	f, ctx := open(t, "cabeus"), t.Context()
	// A run then has a price only if its queue is known, and only if its model is found by its label.
	f.edit(func(s *site.Site) { s.Models[0].Hosts = nil })
	must(f.drafts.Publish(ctx, account.Operator(), "cabeus", f.edit(func(s *site.Site) { s.Queues[0].Billing.MinTime = time.Minute }).ETag(), reason))
	f.add(run{asked: h, ran: h, queue: "gpu_devel"}, run{asked: 2 * h, ran: h, queue: "gpu_devel"}, run{asked: h, ran: h})
	member := must(f.people.Add(ctx, account.Operator(), account.Details{Login: "member"}))
	must(f.projects.SaveJob(ctx, member, "cabeus", "test", builder.Form{Hardware: "mil_a100", Time: "1 h", Queue: "gpu_devel"}, 0))
	r := f.replay(f.edit(func(s *site.Site) {
		s.Queues[1].Name, s.Queues[1].Limits.MaxWalltime, s.Models[0].Name = "gpu_debug", h, "milan"
		revise.Follow(s.Mentions(site.ToModel), "mil_a100", "milan")
	})).Result
	queue := impact.Renamed{Runs: 2, Rename: revise.Rename{List: revise.Queues, Path: "queues.gpu_debug@pbspl4", Server: "pbspl4", From: "gpu_devel", To: "gpu_debug"}}
	same(t, []impact.Renamed{queue}, r.Renamed)
	same(t, [4]int{1, 0, 0, 0}, [4]int{r.Refused, r.Unpriced, r.Repriced, r.Saved.Broken})
	same(t, impact.Rule{Destination: "gpu_debug@pbspl4", Code: estimate.CodeWalltimeLimit, Brief: "1 h at most", Longest: h}, r.Limits[0].Rule)

	// Scripts do name a model's label.
	r = f.replay(f.edit(func(s *site.Site) { s.Models[0].Labels[0].Value = "milan" })).Result
	same(t, []impact.Renamed{{Runs: 3, Rename: revise.Rename{List: revise.Models, Path: "models.milan", From: "mil_a100", To: "milan"}}, queue},
		slices.SortedFunc(slices.Values(r.Renamed), func(a, b impact.Renamed) int { return b.Runs - a.Runs }))
	same(t, [4]int{1, 0, 0, 0}, [4]int{r.Refused, r.Unpriced, r.Repriced, r.Saved.Broken})
}

func TestASavedJobOnRetiredHardwareSaysSo(t *testing.T) {
	f, ctx := open(t, "cabeus"), t.Context()
	member := must(f.people.Add(ctx, account.Operator(), account.Details{Login: "member"}))
	must(f.projects.SaveJob(ctx, member, "cabeus", "test", builder.Form{Hardware: "gh200", Time: "1 h"}, 0))
	r := f.replay(f.edit(func(s *site.Site) {
		s.Servers, s.Models, s.Queues, s.Rates = s.Servers[:1], s.Models[:1], s.Queues[:3], s.Rates[:1]
	})).Result
	same(t, "It could no longer use the hardware “gh200”.", r.Saved.Jobs[0].Why)
}

func TestRunsOfAQueueThatWasRenamedSinceAreHeldToItsLimits(t *testing.T) {
	f := open(t, "cabeus")
	f.add(run{asked: 2 * h, ran: h, queue: "gpu_devel"}, run{asked: 2 * h, ran: h})
	must(f.drafts.Publish(t.Context(), account.Operator(), "cabeus", f.edit(func(s *site.Site) { s.Queues[1].Name = "gpu_debug" }).ETag(), reason))
	d := f.edit(func(s *site.Site) { s.Queues[1].Limits.MaxWalltime = h })
	same(t, nil, f.replay(d).Result.Renamed)
	same(t, []string{"1"}, f.ids(d, impact.Filter{Effect: impact.Refused}))
}
