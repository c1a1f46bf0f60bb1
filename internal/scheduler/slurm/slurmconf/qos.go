package slurmconf

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/scheduler/slurm/sacct"
	"gpuportal/internal/site"
)

// ShowQoS is the command whose output is read.
const ShowQoS = "sacctmgr -P show qos"

// columns are the figures that a QoS holds.
var columns = setting.Figures(func(s site.Setting) bool { return s.QoS.Heading != "" })

var (
	nameHeading  = regexp.MustCompile(`(?i)(?:^|\|)\s*Name\s*(?:\||$)`)
	limitHeading = regexp.MustCompile(`(?i)(?:^|\|)\s*(?:MaxWall|MaxTRES\w*|UsageFactor|Priority)\s*(?:\||$)`)
	qosTable     = regexp.MustCompile(`^ *Name +Priority +GraceTime `)
	limitsJobs   = regexp.MustCompile(`^(?:grp|max|min)`)
)

// IsQoS reports whether text is sacctmgr's list of QoS.
func IsQoS(text string) bool {
	return slices.ContainsFunc(strings.Split(text, "\n"), func(row string) bool { return isHeader(row) || qosTable.MatchString(row) })
}

func isHeader(row string) bool {
	return strings.Contains(row, "|") && nameHeading.MatchString(row) && limitHeading.MatchString(row)
}

// qos is one row, with what a site cannot hold of it.
type qos struct {
	setting.Entry
	row       line
	uncarried []string
}

func parseQoS(f setting.File) ([]qos, error) {
	rows := strings.Split(f.Text, "\n")
	header := slices.IndexFunc(rows, isHeader)
	if header < 0 {
		return nil, f.Fault(1, "this is not the output of %s; without -P, sacctmgr cuts long values short", ShowQoS)
	}
	headings := strings.Split(strings.TrimSpace(rows[header]), "|")
	var all []qos
	for i, text := range rows {
		if i < header || !strings.Contains(text, "|") || isHeader(text) {
			continue
		}
		row := newLine(f, i+1)
		cells := strings.Split(strings.TrimSpace(text), "|")
		if len(cells) != len(headings) {
			return nil, row.fault("the row has %s, and the header %d", job.Count(len(cells), "field"), len(headings))
		}
		if len(all) == site.LongestList {
			return nil, row.fault("there are more QoS than the portal's limit of %s", job.Number(site.LongestList))
		}
		for j, cell := range cells {
			row.set(strings.TrimSpace(headings[j]), strings.TrimSpace(cell))
		}
		all = append(all, qosOf(row))
	}
	return all, nil
}

func qosOf(row line) qos {
	q := qos{Entry: setting.Entry{Name: row.get("Name"), Values: setting.Values{}}, row: row}
	for _, c := range columns {
		if _, shown := row.values[strings.ToLower(c.QoS.Heading)]; shown {
			q.Values[c.Key] = 0
		}
	}
	for heading, cell := range row.values {
		if cell == "" || !limitsJobs.MatchString(heading) && heading != "priority" {
			continue
		}
		for item := range strings.SplitSeq(cell, ",") {
			if !q.take(heading, item) {
				q.uncarried = append(q.uncarried, row.spelt[heading]+"="+item)
			}
		}
	}
	if factor, err := job.ParseAmount(cmp.Or(row.get("UsageFactor"), "1")); err == nil && !factor.Equal(job.Whole(1)) {
		q.uncarried = append(q.uncarried, "UsageFactor="+factor.String())
	}
	if row.has("Flags", "OverPartQOS") || row.has("Flags", "PartitionTimeLimit") || row.has("Flags", "PartitionMaxNodes") || row.has("Flags", "PartitionMinNodes") {
		q.uncarried = append(q.uncarried, "Flags="+row.get("Flags"))
	}
	slices.Sort(q.uncarried)
	return q
}

// take keeps one value, or one resource=value, and reports whether a site can hold it.
func (q *qos) take(heading, item string) bool {
	resource, _, _ := strings.Cut(item, "=")
	c, known := job.First(columns, func(c setting.Figure) bool {
		return strings.EqualFold(c.QoS.Heading, heading) && (c.QoS.Resource == "" || c.QoS.Resource == resource)
	})
	if !known {
		return false
	}
	value, ok := readColumn(c, item)
	// Under a Relative QoS the figures are percentages. A ceiling of 0 allows nothing, where in a site it is no limit.
	if !ok || c.QoS.Resource != "" && q.row.has("Flags", "Relative") || value == 0 && c.Key != setting.Priority && !c.Key.IsMinimum() {
		delete(q.Values, c.Key)
		return false
	}
	return q.Values.Put(c.Key, value)
}

func readColumn(c setting.Figure, item string) (int64, bool) {
	switch {
	case c.QoS.Resource != "":
		a, err := sacct.Allotment(c.QoS.Heading, item)
		return int64(a.Nodes+a.CPUs+a.GPUs) + int64(a.Mem), err == nil
	case c.Key.Kind() == setting.Seconds:
		return readValue(c.Key, item)
	}
	n, err := strconv.ParseInt(item, 10, 64)
	return n, err == nil
}
