package link

import (
	"net/url"
	"strconv"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

// The admins' pages about a site's ledger. Each takes ForSite.
const (
	Usage         = "/admin/usage"
	UsageImport   = Usage + "/import"
	UnmatchedRuns = Usage + "/unmatched"
	UsageJobs     = Usage + "/jobs"
)

// Run is one run's charge, by the ledger's id.
func Run(id int64) string { return numbered(MyJobs, id) }

// Spend is a project's first page on one period, unit and grouping. Each may be left at zero.
func Spend(project, period int64, unit string, by usage.Grouping) string {
	query := url.Values{}
	if period != 0 {
		query.Set("period", strconv.FormatInt(period, 10))
	}
	setUnlessEmpty(query, "unit", unit)
	setUnlessEmpty(query, "by", string(by))
	return withQuery(Project(project), query)
}

// ProjectJobs lists a project's runs.
func ProjectJobs(project int64) string { return Project(project) + "/jobs" }

// ProjectRuns is ProjectJobs for the runs that match.
func ProjectRuns(project int64, f usage.RunFilter) string {
	f.Site, f.Project = "", job.Optional[string]{}
	return Runs(ProjectJobs(project), f, "")
}

// Runs narrows a list of runs, and opens it at a place. A name that is set and empty stays in the address.
func Runs(list string, f usage.RunFilter, from usage.Cursor) string {
	query := RunQuery(f)
	setUnlessEmpty(query, "before", string(from))
	return withQuery(list, query)
}

// RunQuery is the part of an address that chooses runs.
func RunQuery(f usage.RunFilter) url.Values {
	query := daysQuery(f.From, f.To)
	for key, name := range map[string]job.Optional[string]{"project": f.Project, "user": f.User, "queue": f.Queue, "hardware": f.Model} {
		if name.Set {
			query.Set(key, name.Value)
		}
	}
	setUnlessEmpty(query, "site", f.Site)
	setUnlessEmpty(query, "job", f.Search)
	setUnlessEmpty(query, "ending", string(f.EndState))
	setUnlessEmpty(query, "avoidable", string(f.Avoidable))
	setUnlessEmpty(query, "cause", string(f.Cause))
	if f.Unpriced {
		query.Set("unpriced", "1")
	}
	if f.Flagged {
		query.Set("flagged", "1")
	}
	if f.Refunded {
		query.Set("refunded", "1")
	}
	if f.SatIdle {
		query.Set("sat_idle", "1")
	}
	if f.Import != 0 {
		query.Set("import", strconv.Itoa(f.Import))
	}
	return query
}

// Statement is a project's statement as a page, for the current period.
func Statement(project int64) string { return Project(project) + "/statement" }

// StatementFor is the statement of a span: the page, or with the extension ".csv" or ".xlsx" a file.
func StatementFor(project int64, span allocation.Span, extension string) string {
	return withQuery(Statement(project)+extension, daysQuery(span.First, span.Last))
}

func daysQuery(from, to usage.Day) url.Values {
	query := url.Values{}
	for key, day := range map[string]usage.Day{"from": from, "to": to} {
		if day != 0 {
			query.Set(key, day.String())
		}
	}
	return query
}

func setUnlessEmpty(query url.Values, key, value string) {
	if value != "" {
		query.Set(key, value)
	}
}

func withQuery(address string, query url.Values) string {
	if len(query) == 0 {
		return address
	}
	return address + "?" + query.Encode()
}
