package api

import (
	"cmp"
	"reflect"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

type nodeModel struct {
	Name     string       `json:"name" example:"a100"`
	Server   string       `json:"server"`
	Nodes    int          `json:"nodes" example:"32"`
	Cores    int          `json:"cores" doc:"Of one node." example:"64"`
	Threads  int          `json:"threads_per_core" example:"1"`
	MemMiB   int64        `json:"mem_mib" doc:"Of one node." example:"524288"`
	GPUs     []fittedGPUs `json:"gpus" doc:"Of one node."`
	Statuses statuses     `json:"statuses,omitempty"`
}

type fittedGPUs struct {
	Type     string     `json:"type" doc:"As the scheduler spells it." example:"a100"`
	Title    string     `json:"title,omitempty"`
	Count    int        `json:"count" example:"4"`
	MemMiB   int64      `json:"mem_mib,omitempty" doc:"Of one GPU." example:"81920"`
	Cards    job.Amount `json:"cards" doc:"How much of a card one is: less than 1 for a MIG slice." example:"1"`
	Shards   int        `json:"shards,omitempty" doc:"Of all these GPUs together."`
	MPS      int        `json:"mps,omitempty" doc:"The same, through MPS."`
	Statuses statuses   `json:"statuses,omitempty"`
}

func (nodeModel) described() []site.Description { return shownIn("models") }

var (
	modelKeys = fileKeys{"nodes": "nodes", "cores": "cores", "threads_per_core": "threads_per_core", "mem_mib": "memory", "gpus": "gpus"}.and(nodeModel{})
	gpuKeys   = fileKeys{"title": "title", "mem_mib": "memory"}
)

func modelOf(s *site.Site, m *site.Model) withFields[nodeModel] {
	derived := nodeModel{
		Name: m.Name, Server: s.Server(m.Server).Name, Nodes: m.Nodes, Cores: m.Cores, Threads: m.Threads(),
		MemMiB: mebibytes(m.Memory), Statuses: modelKeys.statuses(s, "models", m.Name),
		GPUs: each(m.GPUs, func(fitted job.GPUCount) fittedGPUs {
			gpu := s.GPUType(fitted.Type)
			shares, _ := job.First(m.SharePools(), func(p site.SharePool) bool { return p.Type == fitted.Type })
			return fittedGPUs{
				Type: gpu.Name, Title: gpu.Title, Count: fitted.Count, MemMiB: mebibytes(gpu.Memory),
				Cards: s.Cards(gpu.Name, 1, 1).Round(job.ChargePlaces), Shards: shares.Of(job.Shard), MPS: shares.Of(job.MPS),
				Statuses: gpuKeys.statuses(s, "gpu_types", gpu.Name),
			}
		}),
	}
	return withFields[nodeModel]{derived, reflect.ValueOf(*m)}
}

type rate struct {
	Unit          string       `json:"unit" example:"GPU-hours"`
	Terms         []rateTerm   `json:"terms"`
	Combine       site.Combine `json:"combine" enum:"sum,max,max_plus_gpus"`
	RoundUpShares bool         `json:"round_up_shares" doc:"Each term counts whole multiples of its quantity."`
	FloorHourly   bool         `json:"floor_hourly" doc:"The hourly figure is cut to a whole number."`
	Status        site.Status  `json:"status" enum:"documented,reported,assumed" doc:"Reported is by the centre's users, and assumed has no source."`
}

type rateTerm struct {
	Resource site.Resource `json:"resource" enum:"node,gpu,cpu,memory,shard,mps"`
	GPUType  string        `json:"gpu_type,omitempty"`
	Price    job.Amount    `json:"price" doc:"For an hour of the quantity."`
	Per      int64         `json:"per,omitempty" doc:"The quantity of nodes, GPUs, shares or CPUs." example:"4"`
	PerMiB   int64         `json:"per_mib,omitempty" doc:"The quantity of memory."`
}

func (rate) described() []site.Description { return shownIn("rates") }

func rateOf(s *site.Site, r *site.Rate) withFields[rate] {
	derived := rate{
		Unit: s.UnitOf(r), Terms: each(r.Terms, termOf), Combine: cmp.Or(r.Combine, site.Sum),
		RoundUpShares: r.RoundUpShares, FloorHourly: r.FloorHourly, Status: s.Statuses.Within("rates", r.Key()),
	}
	return withFields[rate]{derived, reflect.ValueOf(*r)}
}

func termOf(t site.Term) rateTerm {
	if t.Resource == site.Memory {
		return rateTerm{Resource: t.Resource, Price: t.Price, PerMiB: mebibytes(t.PerMemory)}
	}
	return rateTerm{Resource: t.Resource, GPUType: t.GPUType, Price: t.Price, Per: t.Quantity()}
}
