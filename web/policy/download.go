package policy

import (
	"slices"

	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/policy"
	"gpuportal/internal/table"
	"gpuportal/web/policy/changes"
)

func sitesFile(listing policy.Listing) table.Table {
	columns := []string{"site", "name", "scheduler", "unit", "revision", "hidden", "scheduled_from", "draft_by", "draft_at"}
	return table.Table{Name: "Sites", Columns: columns, Rows: table.Each(listing.Sites, func(row policy.Summary) table.Row {
		s := row.Site
		return table.Row{
			table.Text(s.ID), table.Text(s.Name), table.Text(s.Scheduler.Title()), table.Text(s.Unit),
			table.AmountIf(job.Whole(int64(row.InForce.Number)), row.InForce.Site != nil), table.YesNo(row.Hidden),
			table.Time(s.Local(row.Scheduled.From)), table.Text(row.DraftBy), table.Time(s.Local(row.DraftAt)),
		}
	})}
}

func historyFile(h catalog.History) table.Table {
	latestFirst := slices.Clone(h)
	slices.Reverse(latestFirst)
	columns := []string{"site", "revision", "from", "published", "by", "reason", "changes"}
	return table.Table{Name: "Revisions", Columns: columns, Rows: table.Each(latestFirst, func(r catalog.Revision) table.Row {
		row := table.Row{
			table.Text(r.Site.ID), table.Count(r.Number), table.Time(r.Site.Local(r.From)), table.Time(r.Site.Local(r.PublishedAt)),
			table.Text(r.By), table.Text(r.Reason),
		}
		before := policy.Before(h, r.Number)
		if before.Site != nil {
			row = append(row, table.Text(changes.Summary(before.Site, r.Site)))
		}
		return row
	})}
}
