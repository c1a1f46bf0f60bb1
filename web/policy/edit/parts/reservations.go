package parts

import (
	"fmt"

	"gpuportal/internal/site"
)

var offers = Kind{
	Slug: "offers", Title: "Reservation offers", Noun: "offer", Help: "Blocks of nodes that are sold up front. A site with an offer gets the planner.",
	Ordered: true, path: "reservations.offers",
	shelf: of[site.Offer]{
		list: func(s *site.Site) *[]site.Offer { return &s.Reservations.Offers },
		sections: func(s *site.Site, o *site.Offer) []Section {
			hourly := price("price an hour", &o.Hourly, s.Unit)
			hourly.words = func() string { return o.Hourly.ExactIn(s.Unit) }
			return []Section{section("",
				text("name", &o.Name).help("What the seller calls it. For an EC2 UltraServer, its type."),
				oneOf("node model", &o.Model, modelOptions(s)).listed().help("One that has GPUs."),
				count("nodes", &o.Nodes).listed().help("Of one block, which is one NVLink domain."),
				hourly.listed().help("Of the whole block, in "+s.Unit+"."),
				text("EC2 instance type", &o.InstanceType).help("Marks an EC2 UltraServer, so that plans come with aws commands."),
			)}
		},
	},
}

var reservations = Kind{
	Slug: "reservations", Title: "Reservation terms", Help: "How long blocks last, and how many may be held.",
	path:  "reservations",
	shelf: of[site.Reservations]{one: func(s *site.Site) *site.Reservations { return &s.Reservations }, sections: reservationFields},
}

func reservationFields(_ *site.Site, r *site.Reservations) []Section {
	return []Section{section("",
		rows("lengths", &r.Lengths,
			func(l *site.Length) []Field {
				return []Field{text("name", &l.Name), count("step in days", &l.StepDays), count("most days", &l.MaxDays)}
			},
			func(l site.Length) string {
				return fmt.Sprintf("%d to %d days in steps of %d", l.StepDays, l.MaxDays, l.StepDays)
			},
		).help("A block may last any multiple of a row's step, up to its most days."),
		count("most days ahead", &r.HorizonDays).blank(noLimit).help("How far ahead a block may start."),
		timeOfDay("changeover in UTC", &r.Changeover).help("When every block starts and ends, such as 11:30."),
		duration("unusable end", &r.UnusableEnd).help("The end of a block that is paid for and runs no job. "+timeHelp),
		count("most nodes in a block", &r.MaxNodesPerBlock).blank(noLimit).help("A ceiling on one block."),
		count("most nodes at one time", &r.MaxNodes).blank(noLimit).help("A ceiling on all the blocks that are held."),
	)}
}
