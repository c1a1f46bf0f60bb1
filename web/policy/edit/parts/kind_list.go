package parts

import "gpuportal/internal/site"

// Kinds are in the order of the overview.
var Kinds = []*Kind{
	&queues,
	{
		path: "qos", Slug: "qos", Title: "QoS", Noun: "QoS", reference: site.ToQoS, Ordered: true, Broad: true,
		Help: "Qualities of service, whose limits and billing add to a queue's.",
	},
	&rates,
	{
		path: "price_factors", Slug: "price-factors", Title: "Price factors", Noun: "price factor", Ordered: true, Broad: true,
		Help: "What a job pays for choosing a value of a resource, such as job_priority=premium.",
	},
	&models,
	{
		path: "gpu_types", Slug: "gpu-types", Title: "GPU types", Noun: "GPU type", reference: site.ToGPUType, Ordered: true,
		Help: "Kinds of GPU, or of MIG slice.",
	},
	{
		path: "flavours", Slug: "flavours", Title: "Flavours", Noun: "flavour", Ordered: true,
		Help: "Ways to ask for whichever of several models comes free.",
	},
	&basics,
	&servers,
	{path: "charging", Slug: "charging", Title: "Charging", Help: "What a job pays for."},
	{path: "awards", Slug: "awards", Title: "Awards", Help: "How projects are funded."},
	{path: "money", Slug: "money", Title: "Money", Help: "What a unit is worth. It is shown beside spend and in exports, and changes no charge."},
	&idleAlerts,
	{path: "rules", Slug: "rules", Title: "Rules", Help: "What the site demands of every job, beyond its queue's limits."},
	{
		path: "presets", Slug: "presets", Title: "Software presets", Noun: "preset", Ordered: true,
		Help: "Modules and settings that a script can start from.",
	},
	{
		path: "notices", Slug: "notices", Title: "Notices", Noun: "notice", Ordered: true, Broad: true,
		Help: "What the site tells its users, about itself or about some jobs.",
	},
	{
		path: "unmodelled", Slug: "unmodelled", Title: "Not modelled", Noun: "unmodelled setting", Broad: true,
		Help: "What the scheduler does and the portal does not predict. Each estimate that one could touch is uncertain, until you dismiss it.",
	},
	{
		path: "reservations.offers", Slug: "offers", Title: "Reservation offers", Noun: "offer", Ordered: true,
		Help: "Blocks of nodes that are sold up front. A site with an offer gets the planner.",
	},
	{path: "reservations", Slug: "reservations", Title: "Reservation terms", Help: "How long blocks last, and how many may be held."},
}

// These kinds have names because some code treats them specially.
var (
	queues = Kind{
		path: "queues", Slug: "queues", Title: "Queues", Noun: "queue", reference: site.ToQueue, Ordered: true, Broad: true,
		Help: "PBS queues or Slurm partitions, with their limits.",
	}
	rates = Kind{
		path: "rates", Slug: "rates", Title: "Rates", Noun: "rate", Broad: true,
		Help: "The price of an hour of what a job holds. The most specific applies: queue and model, then queue, then model, then neither.",
	}
	models = Kind{
		path: "models", Slug: "models", Title: "Node models", Noun: "node model", reference: site.ToModel, Ordered: true, Broad: true,
		Help: "Sets of identical nodes, in the order in which the scheduler tries them.",
	}
	idleAlerts = Kind{
		path: "idle_alerts", Slug: "idle-alerts", Title: "Idle GPU alerting",
		Help: "When users are told that their jobs leave GPUs idle. Leave a field empty to turn its alert off. The portal cancels nothing.",
	}
	basics  = Kind{Slug: "basics", Title: "Basics", reference: site.ToUnit, Help: "What the site is called, and what it counts in."}
	servers = Kind{
		path: "servers", Slug: "servers", Title: "Servers", Noun: "server", reference: site.ToServer,
		Help: "PBS servers or Slurm clusters. Models and queues that name none belong to the first.",
	}
)
