package backtest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gpuportal/internal/charge"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// Suspect is one way to explain a miss.
type Suspect struct {
	Code    Code      `json:"code" doc:"The kind of cause, such as whole_nodes or limit."`
	Summary string    `json:"summary" doc:"What happened to the jobs, in sentences."`
	Setting string    `json:"setting,omitempty" doc:"The scheduler's setting that would explain it." example:"MaxMemPerCPU"`
	Path    site.Path `json:"path,omitempty" doc:"Where the site says it." example:"queues.gpu.defaults.cpus_per_gpu"`
}

// Code names a kind of cause. Programs rely on these.
type Code string

// The kinds of cause.
const (
	WholeNodes       Code = "whole_nodes"
	WholeCores       Code = "whole_cores"
	WholeSockets     Code = "whole_sockets"
	OneTaskPerCore   Code = "one_task_per_core"
	MaxMemPerCPU     Code = "max_memory_per_cpu"
	CPUsPerGPU       Code = "default_cpus_per_gpu"
	DefaultMemory    Code = "default_memory"
	MemoryAllocation Code = "memory_allocation"
	UsableResources  Code = "usable_resources"
	NodeSharing      Code = "node_sharing"
	ChunkDefault     Code = "chunk_default"
	Routing          Code = "routing"
	Limit            Code = "limit"
	Refused          Code = "refused"
	Hardware         Code = "hardware"
	UnknownQueue     Code = "unknown_queue"
	NoRate           Code = "no_rate"
	Billing          Code = "billing"
	WithinRange      Code = "within_range"
	ThinRecord       Code = "thin_record"
	Uncertain        Code = "uncertain"
	Unexplained      Code = "unexplained"
)

// suspect words a cause. In its summary, {jobs} stands for the jobs of the run's queue.
func (t *trial) suspect(code Code, summary, setting string, path site.Path) Suspect {
	jobs := "Jobs"
	if queue := t.run.Facts.Queue; queue != "" && !t.inReservation() {
		jobs += " in " + queue
	}
	return Suspect{code, strings.Replace(summary, "{jobs}", jobs, 1), setting, path}
}

// inQueue returns the path of a key of the run's queue.
func (t *trial) inQueue(key string) site.Path {
	queue := t.run.Queue(t.site)
	if queue == nil {
		return "queues"
	}
	return site.Path(strings.TrimSuffix("queues."+queue.Key()+"."+key, "."))
}

// model returns that of the run's first node. The run must have a price.
func (t *trial) model() *site.Model { return t.site.Model(t.given.Holdings[0].Model) }

func (t *trial) inModel(key string) site.Path {
	return site.Path(strings.TrimSuffix("models."+t.model().Name+"."+key, "."))
}

func (t *trial) either(onPBS, onSlurm string) string {
	if t.site.Scheduler == site.PBS {
		return onPBS
	}
	return onSlurm
}

func (t *trial) thinRecord(hasRequest bool) Suspect {
	if hasRequest {
		return Suspect{Code: ThinRecord, Summary: t.run.Reason}
	}
	return Suspect{Code: ThinRecord, Summary: "The record does not say what the job asked for. That takes " +
		t.either("Resource_List.select.", "sacct's ReqTRES or SubmitLine.")}
}

func (t *trial) suspects() []Suspect {
	switch t.Verdict {
	case InRange:
		return []Suspect{t.suspect(WithinRange, "{jobs} cost more or less than estimated, as their estimates said they might.", "", "")}
	case UnknownRequest:
		return []Suspect{t.unrecorded()}
	default:
	}
	found := t.faults()
	if t.Verdict == Declared && found[0].Code == Unexplained {
		return []Suspect{{Code: Uncertain, Summary: t.doubt()}}
	}
	return found
}

// unrecorded names the setting of a partition, if there is one, that does what the option which the record lacks does.
func (t *trial) unrecorded() Suspect {
	switch {
	case t.Unrecorded == "--exclusive":
		s := t.exclusivePartition()
		s.Summary += " Their records do not show whether they asked for that with --exclusive."
		return s
	case strings.Contains(t.Unrecorded, "--cpus-per-gpu"):
		return t.suspect(CPUsPerGPU, "{jobs} were given CPUs to go with their GPUs. Their records do not show whether they asked for that with --cpus-per-gpu.",
			"DefCpuPerGPU", t.inQueue("defaults.cpus_per_gpu"))
	}
	return t.suspect(ThinRecord, "{jobs} were given what options such as --hint, --ntasks or a type of GPU would explain, and their records do not show those.", "", "")
}

// faults returns at least one suspect.
func (t *trial) faults() []Suspect {
	e, queue := t.Estimate, t.run.Queue(t.site)
	switch {
	case queue == nil && t.run.Facts.Queue != "" && !t.inReservation():
		return []Suspect{t.suspect(UnknownQueue, "{jobs} ran, and the site has no such queue.", t.either("create queue", "PartitionName"), "queues")}
	case t.run.Cause == usage.NoModel:
		return []Suspect{t.suspect(Hardware, "{jobs} ran on nodes that the site does not describe.", t.either("resources_available", "NodeName"), "models")}
	case queue != nil && e.Destination.Queue != queue && e.Request.Queue != queue.Name:
		return []Suspect{t.routing()}
	case queue != nil && queue.RouteOnly && !queue.Routed && len(t.site.RoutesInto(queue)) == 0:
		return []Suspect{t.suspect(Routing, "{jobs} were routed there, and no route of the site leads there.", "route_destinations", "queues")}
	case t.Refusal != nil:
		return []Suspect{t.refused()}
	case t.given.Price == nil || e.Cost == nil:
		return []Suspect{t.suspect(NoRate, "{jobs} have no price, since no rate applies to them.", t.either("", "TRESBillingWeights"), "rates")}
	case queue != nil && !t.site.Serves(queue, t.model()):
		return []Suspect{t.suspect(Hardware, "{jobs} ran on "+t.model().Name+" nodes, which the site does not give that queue.", t.either("queue", "Nodes"), t.inQueue("models"))}
	}
	m := miss{trial: t, got: Held(t.given.Holdings), want: Held(charge.Holdings(t.site, *e.Placement))}
	found := m.onSlurm
	if t.site.Scheduler == site.PBS {
		found = m.onPBS
	}
	if suspects := found(); suspects != nil {
		return suspects
	}
	if !slices.Contains(e.Models(), t.model().Name) {
		return []Suspect{t.suspect(Hardware, "{jobs} ran on "+t.model().Name+" nodes, where their estimates do not place them.", t.either("resources_available", "NodeName"), t.inModel(""))}
	}
	return []Suspect{t.suspect(Unexplained, "{jobs} were given something else than estimated, and no common setting explains it.", t.either("a hook", "JobSubmitPlugins"), "")}
}

func (t *trial) routing() Suspect {
	elsewhere := "to no queue"
	if to := t.Estimate.Destination.Queue; to != nil {
		elsewhere = "to " + to.Name
	}
	return t.suspect(Routing, "{jobs} were routed there, and their estimates send them "+elsewhere+".", "route_destinations", t.inQueue(""))
}

func (t *trial) refused() Suspect {
	f := t.Refusal
	summary := "{jobs} ran, and their estimates refuse them: " + cmp.Or(f.Brief, strings.ReplaceAll(string(f.Code), "_", " ")) + "."
	switch {
	case f.Limit != "":
		return t.suspect(Limit, summary, t.settingAt(f.Limit), f.Limit)
	case f.Code == job.CodeUnknownQueue && f.Field == job.FieldQoS:
		return Suspect{UnknownQueue, "Jobs ran with QoS " + t.run.Facts.QoS + ", which the site does not have.", "QOS", "qos"}
	case f.Field == job.FieldQoS:
		return t.suspect(Refused, summary, "AllowQos", t.inQueue("qos"))
	case f.Code == job.CodeDoesNotFit || f.Code == job.CodeUnknownHardware || f.Field == job.FieldHardware:
		path := site.Path("models")
		if queue := t.run.Queue(t.site); t.given.Price != nil && queue != nil && !t.site.Serves(queue, t.model()) {
			path = t.inQueue("models")
		} else if t.given.Price != nil {
			path = t.inModel("")
		}
		return t.suspect(Hardware, summary, t.either("resources_available", "NodeName"), path)
	case f.Field == job.FieldQueue || f.Field == job.FieldProject || f.Field == job.FieldWalltime:
		return t.suspect(Refused, summary, "", t.inQueue(""))
	}
	return t.suspect(Refused, summary, "", "rules")
}

// settingAt returns the scheduler's name for a limit of a queue or a QoS.
func (t *trial) settingAt(path site.Path) string {
	var setting site.Setting
	limits := site.Describe("queues.limits")
	if limit := limits.Field(strings.TrimPrefix(string(path), string(path.Parent())+".")); limit != nil {
		setting = limit.Setting
	}
	if site.Path("qos").Covers(path) {
		return cmp.Or(setting.QoS.Option, "the QoS's limits")
	}
	return t.either(setting.PBS, cmp.Or(setting.Partition, setting.QoS.Option))
}

// billingDiffers is the cause of a run whose price is not the billing figure that Slurm gave it.
func billingDiffers(run *usage.Run, given usage.Working) Suspect {
	return Suspect{
		Code: Billing, Setting: "TRESBillingWeights", Path: site.Path("rates").Child(given.Price.Parts[0].Rate.Key()),
		Summary: fmt.Sprintf("Slurm's own billing figure for jobs in %s differs from what the site's rate gives.", run.Facts.Queue),
	}
}
