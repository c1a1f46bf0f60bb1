// Package admin holds the frame that all admin pages share, and the pages about people.
package admin

import "gpuportal/web/link"

// entry is a part of the admin pages: a link of their navigation, and a card of their first page.
type entry struct{ title, address, purpose string }

var entries = []entry{
	{"Sites", link.Sites, "Edit queues, limits and rates, see the effect on real jobs, and publish."},
	{"Projects", link.AdminProjects, "Create projects or load them from a spreadsheet, and grant, transfer and carry over."},
	{"Requests", link.AdminRequests, "Approve, alter or decline what PIs ask for."},
	{"Usage", link.Usage, "See use by project, queue and month, import accounting files, and fix unmatched runs."},
	{"Report", link.Report, "Print or download the GPU-hours available, allocated and really used, with waits and active users."},
	{"People", link.People, "Invite people, and set their roles and scheduler user names."},
	{"Service tokens", link.ServiceTokens, "Let a centre's own scripts use the API."},
	{"Changes", link.Changes, "Who changed what, when and why."},
}

// forFinance holds the addresses of the entries that the finance role may open too.
var forFinance = map[string]bool{link.AdminProjects: true, link.Usage: true, link.Report: true}
