package parts

import (
	"strconv"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
	"gpuportal/web/ui"
)

var basics = Kind{
	Slug: "basics", Title: "Basics", Help: "What the site is called, and what it counts in.",
	shelf: of[site.Site]{
		one: func(s *site.Site) *site.Site { return s }, sections: basicFields,
		name: func(s *site.Site) *string { return &s.Unit }, mentions: revise.UnitMentions,
	},
}

func basicFields(_, s *site.Site) []Section {
	return []Section{section("",
		text("name", &s.Name).help("Shown in the site menu and in headings."),
		text("centre", &s.Centre).help("Who runs it."),
		text("description", &s.Description).as(Paragraph).help("A sentence or two for the home page."),
		zone("time zone", &s.Zone).help("An IANA name, such as Europe/Zurich. Weekly windows and award days follow its clocks."),
		text("unit", &s.Unit).help("What charges are counted in, such as SBU or GPU-hours. Awards and past charges keep the unit that they have."),
		text("ID", &s.ID).as(Fixed).help("Names the site in addresses and commands, and never changes."),
		oneOf("scheduler", &s.Scheduler, []ui.Option{option(site.PBS, site.PBS.Title()), option(site.Slurm, site.Slurm.Title())}).as(Fixed).
			help("A cluster with another scheduler is a new site."),
	)}
}

var servers = Kind{
	Slug: "servers", Title: "Servers", Noun: "server", Help: "PBS servers or Slurm clusters. Models and queues that name none belong to the first.",
	path: "servers",
	shelf: of[site.Server]{
		list: func(s *site.Site) *[]site.Server { return &s.Servers },
		name: func(v *site.Server) *string { return &v.Name }, mentions: revise.ServerMentions,
		sections: func(_ *site.Site, v *site.Server) []Section {
			return []Section{section("",
				text("name", &v.Name).help("As the scheduler spells it. Runs are recorded under this name, so renaming a server that has runs lets them be imported twice."),
				names("submit from", &v.SubmitFrom).listed().help("The hosts that users log in to, with commas between them."),
			)}
		},
	},
}

func serverChoice(s *site.Site, at *string) Field {
	f := oneOf("server", at, optionsOf(s.Servers, func(v site.Server) string { return v.Name })).blank("the first")
	if len(s.Servers) > 0 {
		f.Blank += ", " + s.Servers[0].Name
	}
	f.Listed = len(s.Servers) > 1
	return f
}

var awards = Kind{
	Slug: "awards", Title: "Awards", Help: "How projects are funded.", path: "awards",
	shelf: of[site.Awards]{one: func(s *site.Site) *site.Awards { return &s.Awards }, sections: awardFields},
}

func awardFields(s *site.Site, a *site.Awards) []Section {
	var months []ui.Option
	for month := time.January; month <= time.December; month++ {
		months = append(months, option(strconv.Itoa(int(month)), month.String()))
	}
	units := optionsOf(s.Units(), itself)
	return []Section{section("",
		count("award year starts in", &a.FirstMonth).among(months).blank("no usual year").help("A new award period is offered that year's dates."),
		severalOf("needs an award in", &a.NeedsAward, "unit", Line, units).help("A project needs an award in these units to run, even one that is overspent."),
		severalOf("needs a balance in", &a.NeedsBalance, "unit", Line, units).
			help("A project needs something left in these units. One that no rate names is held but never drawn."),
	)}
}

var rules = Kind{
	Slug: "rules", Title: "Rules", Help: "What the site demands of every job, beyond its queue's limits.", path: "rules",
	shelf: of[site.Rules]{one: func(s *site.Site) *site.Rules { return &s.Rules }, sections: ruleFields},
}

func ruleFields(s *site.Site, r *site.Rules) []Section {
	known := optionsOf(site.OptionNames(s.Scheduler), itself)
	options := func(label string, at *[]string) Field {
		if s.Scheduler == site.PBS {
			return anyOf(label, at, known)
		}
		return severalOf(label, at, "option", OneOf, known)
	}
	return []Section{
		section("Options",
			options("required options", &r.RequiredOptions).help("A job that lacks any of these is refused."),
			options("recommended options", &r.RecommendedOptions).help("A job that lacks any of these gets a warning."),
			options("forbidden options", &r.ForbiddenOptions).help("A job with any of these is refused."),
			usually("project is named by", &r.ProjectOption, option(site.Account, "account (-A)"),
				option(site.GroupList, "group_list (-W)"), option(site.Project, "project (-P)")).on(site.PBS).help("The option that says whom a job is charged to."),
			count("largest array", &r.MaxArraySize).blank("the scheduler's default").help("PBS's max_array_size, or Slurm's MaxArraySize."),
			names("required resources", &r.RequiredResources).on(site.PBS).help("Every chunk must name these, such as model."),
			names("other resources", &r.OtherResources).on(site.PBS).help("Custom resources that the server accepts, and that change no placement."),
			names("other features", &r.OtherFeatures).on(site.Slurm).help("Features of nodes that no model here describes."),
		),
		section("Chunks", append(chunkFields("default", &r.ChunkDefault, "For a chunk that does not say."),
			chunkFields("minimum", &r.ChunkMinimum, "A chunk that asks for less is refused.")...)...),
		section("Whole nodes",
			tick("every job is exclusive", &r.RequireExclusive).on(site.Slurm).help("A job without --exclusive is refused."),
			tick("jobs of several nodes take them whole", &r.WholeNodesAboveOne).on(site.Slurm).help("They need --exclusive, and all the nodes' GPUs."),
			tick("exclusive jobs get all the memory", &r.ExclusiveTakesMemory).on(site.Slurm).help("Unless they ask for less."),
		),
		section("Scripts",
			tick("the scheduler sets CUDA_VISIBLE_DEVICES", &r.SetsVisibleDevices).help("The checker then objects to a script that sets it."),
			tick("modules need a login shell", &r.ModulesNeedLoginShell).help("The module command exists only under bash -l."),
		),
	}
}

func chunkFields(which string, chunk *job.Resources, help string) []Field {
	return []Field{
		count(which+" CPUs of a chunk", &chunk.CPUs).on(site.PBS).help(help),
		integer(which+" GPUs of a chunk", &chunk.GPUs).on(site.PBS).help(help),
		size(which+" memory of a chunk", &chunk.Mem).on(site.PBS).help(help + " " + sizeHelp),
	}
}
