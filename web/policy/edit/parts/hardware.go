package parts

import (
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
	"gpuportal/web/ui"
)

const (
	sizeHelp  = "Such as 512 GB or 385180 MB; a bare number is GB."
	titleHelp = "What pages call it."
)

var gpuTypes = Kind{
	Slug: "gpu-types", Title: "GPU types", Noun: "GPU type", Help: "Kinds of GPU, or of MIG slice.", Ordered: true, path: "gpu_types",
	shelf: of[site.GPUType]{
		list: func(s *site.Site) *[]site.GPUType { return &s.GPUTypes },
		name: func(g *site.GPUType) *string { return &g.Name }, mentions: revise.GPUTypeMentions,
		sections: func(_ *site.Site, g *site.GPUType) []Section {
			return []Section{section("",
				text("name", &g.Name).help("As the scheduler spells it, such as a100 in gpu:a100:4."),
				text("title", &g.Title).listed().help(titleHelp),
				size("memory", &g.Memory).listed().help("Of one GPU. "+sizeHelp),
				specs(&g.Specs),
			)}
		},
	},
}

func specs(at *[]site.Spec) Field {
	return rows("specifications", at,
		func(s *site.Spec) []Field { return []Field{text("name", &s.Name), text("value", &s.Value)} },
		func(s site.Spec) string { return s.Name + ": " + s.Value },
	).help("Facts that are only shown, such as the processor or the compute capability.")
}

func gpuTypeOptions(s *site.Site) []ui.Option {
	return optionsOf(s.GPUTypes, func(g site.GPUType) string { return g.Name })
}

func modelOptions(s *site.Site) []ui.Option {
	return optionsOf(s.Models, func(m site.Model) string { return m.Name })
}

var models = Kind{
	Slug: "models", Title: "Node models", Noun: "node model", Help: "Sets of identical nodes, in the order in which the scheduler tries them.",
	Ordered: true, Broad: true, path: "models",
	shelf: of[site.Model]{
		list: func(s *site.Site) *[]site.Model { return &s.Models }, sections: modelFields,
		name: func(m *site.Model) *string { return &m.Name }, mentions: revise.ModelMentions,
	},
}

func modelFields(s *site.Site, m *site.Model) []Section {
	return []Section{
		section("",
			text("name", &m.Name).help("What queues, rates and commands call it."),
			text("title", &m.Title).help(titleHelp),
			serverChoice(s, &m.Server).help("The server that its nodes belong to."),
			count("nodes", &m.Nodes).listed().help("How many there are."),
			names("hosts", &m.Hosts).listed().
				help("Patterns for the nodes' names, such as gpu[0-9]*, by which a finished job finds its model. [ ] is one character, not a range."),
		),
		section("One node",
			count("cores", &m.Cores).listed().help("Of all its sockets together."),
			count("sockets", &m.Sockets).blank("1").help("They share the cores equally."),
			count("threads per core", &m.ThreadsPerCore).blank("1").help("The scheduler's CPUs are cores × threads."),
			size("memory", &m.Memory).listed().help("What the scheduler has to give. "+sizeHelp),
			rows("GPUs", &m.GPUs,
				func(g *job.GPUCount) []Field {
					return []Field{oneOf("type", &g.Type, gpuTypeOptions(s)), count("count", &g.Count)}
				},
				func(g job.GPUCount) string { return job.Number(g.Count) + " × " + g.Type },
			).listed().help("A row for each GPU type. A node without GPUs has none."),
			specs(&m.Specs),
		),
		section("Scheduling",
			count("vnodes", &m.Vnodes).on(site.PBS).blank("1").help("How many equal parts PBS divides a node into."),
			rows("labels", &m.Labels,
				func(l *job.Label) []Field { return []Field{text("name", &l.Name), text("value", &l.Value)} },
				func(l job.Label) string { return l.Name + "=" + l.Value },
			).on(site.PBS).help("Resources that a chunk can match, such as model or gpu_type."),
			names("features", &m.Features).on(site.Slurm).help("The nodes' Features, with commas between them."),
			integer("weight", &m.Weight).on(site.Slurm).help("The nodes' Weight. Slurm tries the lightest first."),
			text("module", &m.Module).on(site.Slurm).help("A module that asks for this model when it is loaded before sbatch."),
			count("most GPUs for a job", &m.MaxGPUsPerJob).blank(noLimit).help("A ceiling on jobs that may land on this model."),
			count("nodes in an NVLink domain", &m.DomainNodes).help("Only where NVLink joins several nodes."),
		),
	}
}

var flavours = Kind{
	Slug: "flavours", Title: "Flavours", Noun: "flavour", Help: "Ways to ask for whichever of several models comes free.", Ordered: true, path: "flavours",
	shelf: of[site.Flavour]{
		list: func(s *site.Site) *[]site.Flavour { return &s.Flavours },
		sections: func(s *site.Site, f *site.Flavour) []Section {
			return []Section{section("",
				text("name", &f.Name).help("One that no model has."),
				text("title", &f.Title).listed().help("What the builder offers, such as Any GPU with 80 GB."),
				anyOf("models", &f.Models, modelOptions(s)).listed().help("A job that asks for it may land on any of these."),
				text("constraint", &f.Constraint).on(site.Slurm).listed().help("The --constraint that asks for it: features joined by & or |."),
				text("module", &f.Module).on(site.Slurm).help("A module that asks for it when it is loaded before sbatch."),
			)}
		},
	},
}
