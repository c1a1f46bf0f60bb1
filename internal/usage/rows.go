package usage

import (
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
)

func (r *Run) row() db.CopyRunsParams {
	f := &r.Facts
	return db.CopyRunsParams{
		SiteID: r.Site, Server: f.Server, JobID: f.ID, StartedAt: f.Start, EndedAt: f.End, Day: r.Day.SQLDate(),
		ProjectCode: r.Project, UserName: f.User, Queue: f.Queue, QoS: f.QoS, Reservation: f.Reservation, Name: f.Name,
		Account: f.Account, GroupName: f.Group, PbsProject: f.Project,
		SubmittedAt: pgtype.Timestamptz{Time: f.Submitted, Valid: !f.Submitted.IsZero()},
		HourInDoubt: f.HourInDoubt, NeverStarted: f.NeverStarted, Seconds: seconds(f.Duration()), SecondsRecorded: f.Elapsed.Set,
		EndState: string(f.EndState), ExitStatus: nullable[int](f.ExitStatus),
		WalltimeSeconds: nullable[int](job.Optional[int]{Value: seconds(f.Walltime.Value), Set: f.Walltime.Set}),

		AskedNodes: f.Asked.Nodes, AskedCpus: f.Asked.CPUs, AskedGpus: f.Asked.GPUs, AskedMemory: int64(f.Asked.Mem),
		AskedGPUTypes: gpuTypesText(f.Asked.GPUTypes),
		Nodes:         f.Assigned.Nodes, Cpus: f.Assigned.CPUs, Gpus: f.Assigned.GPUs, Memory: int64(f.Assigned.Mem),
		GPUTypes:    gpuTypesText(f.Assigned.GPUTypes),
		AskedShares: sharesText(f.Asked.Shares), Shares: sharesText(f.Assigned.Shares), HeldCards: r.Cards.Pointer(),
		PbsSelect: f.Select, PbsPlace: f.Place, ExecVnode: f.ExecVnode, PbsJobWide: string(f.JobWide),
		ExecHost: f.ExecHost, RunCount: f.Count, Used: string(f.Use), Phases: phasesJSON(f), PhasedGPUSeconds: r.PhasedGPUSeconds.Pointer(),
		ClockOffset: nullable[int](job.Optional[int]{Value: seconds(f.ClockOffset.Value), Set: f.ClockOffset.Set}),
		Options:     f.Options.Text, OptionsWhole: f.Options.Whole,
		SlurmConstraint: f.Constraint, NodeList: f.NodeList, Billing: nullable[int64](f.Billing),

		Revision: r.Revision, Model: r.Model, HeldGpus: nullable[int](r.HeldGPUs), Unit: r.Unit,
		Amount: r.Amount, IdleAmount: r.Idle, Cause: string(r.Cause), Reason: r.Reason,
		ExpectedBilling: nullable[int64](r.ExpectedBilling), UnusedAmount: r.Unused,
		MeasuredGPUSeconds: r.GPUTime.Measured, IdleGPUSeconds: r.GPUTime.Idle, BusyGPUSeconds: r.GPUTime.Busy,

		ID: r.ID, Prepaid: r.Prepaid, Import: r.Import, Repriced: r.Repriced, Refunded: r.Refunded, RefundedWhole: r.RefundedWhole,
	}
}

func runOf(row db.Run) Run {
	facts := job.Run{
		Server: row.Server, ID: row.JobID, Name: row.Name, User: row.UserName,
		Account: row.Account, Group: row.GroupName, Project: row.PbsProject,
		Queue: row.Queue, QoS: row.QoS, Reservation: row.Reservation,
		Submitted: row.SubmittedAt.Time.UTC(), Start: row.StartedAt.UTC(), End: row.EndedAt.UTC(),
		HourInDoubt: row.HourInDoubt, NeverStarted: row.NeverStarted,
		EndState: job.EndState(row.EndState), ExitStatus: optional(row.ExitStatus),
		Asked: job.Allotment{
			Nodes: row.AskedNodes, GPUTypes: gpuTypesOf(row.AskedGPUTypes), Shares: sharesOf(row.AskedShares),
			Resources: job.Resources{CPUs: row.AskedCpus, GPUs: row.AskedGpus, Mem: job.Size(row.AskedMemory)},
		},
		Assigned: job.Allotment{
			Nodes: row.Nodes, GPUTypes: gpuTypesOf(row.GPUTypes), Shares: sharesOf(row.Shares),
			Resources: job.Resources{CPUs: row.Cpus, GPUs: row.Gpus, Mem: job.Size(row.Memory)},
		},
		Select: row.PbsSelect, Place: row.PbsPlace, ExecVnode: row.ExecVnode, JobWide: job.ResourceList(row.PbsJobWide),
		Options:    job.Options{Text: row.Options, Whole: row.OptionsWhole},
		Constraint: row.SlurmConstraint, NodeList: row.NodeList, Billing: optional(row.Billing),
		ExecHost: row.ExecHost, Count: row.RunCount, Use: job.Use(row.Used),
	}
	if row.SecondsRecorded {
		facts.Elapsed = job.Some(time.Duration(row.Seconds) * time.Second)
	}
	if row.WalltimeSeconds != nil {
		facts.Walltime = job.Some(time.Duration(*row.WalltimeSeconds) * time.Second)
	}
	if row.ClockOffset != nil {
		facts.ClockOffset = job.Some(time.Duration(*row.ClockOffset) * time.Second)
	}
	readPhases(&facts, row.Phases)
	return Run{
		ID: row.ID, Site: row.SiteID, Project: row.ProjectCode, Day: DayOfSQL(row.Day), Facts: facts, Revision: row.Revision,
		Prepaid: row.Prepaid, Import: row.Import, Repriced: row.Repriced, Refunded: row.Refunded, RefundedWhole: row.RefundedWhole,
		Charge: Charge{
			Model: row.Model, HeldGPUs: optional(row.HeldGpus), Cards: cardsOf(row.HeldCards), Unit: row.Unit,
			Amount: row.Amount, Idle: row.IdleAmount, Unused: row.UnusedAmount, PhasedGPUSeconds: cardsOf(row.PhasedGPUSeconds),
			GPUTime:         job.GPUTime{Measured: row.MeasuredGPUSeconds, Idle: row.IdleGPUSeconds, Busy: row.BusyGPUSeconds},
			ExpectedBilling: optional(row.ExpectedBilling), Cause: Cause(row.Cause), Reason: row.Reason,
		},
	}
}

func seconds(d time.Duration) int { return int(d / time.Second) }

func nullable[T int | int64](n job.Optional[int]) *T {
	if !n.Set {
		return nil
	}
	return new(T(n.Value))
}

func optional[T int | int64](n *T) job.Optional[int] {
	if n == nil {
		return job.Optional[int]{}
	}
	return job.Some(int(*n))
}

// gpuTypesText writes "a100=4,l4=1".
func gpuTypesText(types []job.GPUCount) string {
	parts := job.Each(types, func(g job.GPUCount) string { return g.Type + "=" + strconv.Itoa(g.Count) })
	return postgres.Storable(strings.Join(parts, ","))
}

func gpuTypesOf(text string) []job.GPUCount {
	var types []job.GPUCount
	for part := range strings.SplitSeq(text, ",") {
		name, number, _ := strings.Cut(part, "=")
		if count, err := strconv.Atoi(number); err == nil {
			types = append(types, job.GPUCount{Type: name, Count: count})
		}
	}
	return types
}
