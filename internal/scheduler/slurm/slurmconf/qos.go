package slurmconf

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

// ShowQoS is the command whose output is read.
const ShowQoS = "sacctmgr -P show qos"

// columns are the figures that a QoS holds.
var columns = setting.Figures(func(s site.Setting) bool { return s.QoS.Heading != "" })

var (
	nameHeading  = regexp.MustCompile(`(?i)(?:^|\|)\s*Name\s*(?:\||$)`)
	limitHeading = regexp.MustCompile(`(?i)(?:^|\|)\s*(?:MaxWall|MaxTRES\w*|UsageFactor|Priority)\s*(?:\||$)`)
	cutHeading   = regexp.MustCompile(`^ *Name +Priority +GraceTime `)
	limitsJobs   = regexp.MustCompile(`^(?:grp|max|min)`)
)

// IsQoS reports whether text is sacctmgr's list of QoS.
func IsQoS(text string) bool {
	return slices.ContainsFunc(strings.Split(text, "\n"), func(row string) bool { return isHeader(row) || cutHeading.MatchString(row) })
}

func isHeader(row string) bool {
	return strings.Contains(row, "|") && nameHeading.MatchString(row) && limitHeading.MatchString(row)
}

// qos is one row, with what a site cannot hold of it.
type qos struct {
	setting.Entry
	row line
	// unmodelled can touch an estimate. uncarried cannot, and nor can the limits that Slurm leaves unenforced.
	unmodelled            []site.Unmodelled
	uncarried, unenforced []string
}

func parseQoS(f setting.File, enforced enforcement) ([]qos, error) {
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
		if !row.has("Flags", "Deleted") {
			all = append(all, qosOf(row, enforced))
		}
	}
	return all, nil
}

func qosOf(row line, enforced enforcement) qos {
	q := qos{Entry: setting.Entry{Name: row.get("Name"), Values: setting.Values{}, Words: setting.Words{}}, row: row}
	for _, c := range columns {
		if row.shows(c.QoS.Heading) {
			q.Values[c.Key] = 0
		}
	}
	if row.shows("MaxTRES") {
		q.Values[setting.NoGPUs] = 0
		q.Words[setting.TRESLimits] = ""
	}
	for _, heading := range slices.Sorted(maps.Keys(row.values)) {
		q.readCell(row.spelt[heading], enforced)
	}
	if row.shows("Flags") {
		q.readFlags(enforced)
	}
	return q
}

func (l line) shows(heading string) bool {
	_, shown := l.values[strings.ToLower(heading)]
	return shown
}

func (q *qos) readCell(heading string, enforced enforcement) {
	cell := q.row.get(heading)
	isLimit := limitsJobs.MatchString(strings.ToLower(heading))
	switch {
	case cell == "" || lists(qosTable.harmless, heading):
	case isLimit && !enforced.limits:
		q.unenforced = append(q.unenforced, heading+"="+cell)
	case !qosTable.passes(heading):
		q.flag(heading+"="+cell, qosTable.effectOf(heading))
	case isLimit || strings.EqualFold(heading, "Priority"):
		for item := range strings.SplitSeq(cell, ",") {
			if !q.takeFigure(heading, item) {
				q.takeOther(heading, item, enforced)
			}
		}
	}
}

func (q *qos) readFlags(enforced enforcement) {
	var held site.QoS
	for _, flag := range setting.QoSFlags {
		*flag.Of(&held) = q.row.has("Flags", flag.Name)
		q.Words[flag.Key] = flag.Key.WordsOf(&held)
	}
	for _, name := range q.row.list("Flags") {
		if !qosFlagTable.passes(name) {
			q.flag("Flags="+name, qosFlagTable.effectOf(name))
		}
	}
	_, scaled := q.usageFactor()
	if scaled && enforced.limits && q.row.has("Flags", "UsageFactorSafe") {
		q.flag("Flags=UsageFactorSafe", "Slurm multiplies a job's time by the UsageFactor before it checks limits.")
	}
}

func (q *qos) flag(name, effect string) {
	q.unmodelled = append(q.unmodelled, site.Unmodelled{Setting: name, Effect: effect})
}

// effectOf says what a key that does not pass can do to a job.
func (t keyTable) effectOf(key string) string {
	known, _ := job.First(t.flagged, func(k flaggedKey) bool { return strings.EqualFold(k.name, key) })
	return cmp.Or(known.effect, "The portal does not know this setting, so it may keep a job from running.")
}

// usageFactor also reports whether it is other than 1.
func (q *qos) usageFactor() (job.Amount, bool) {
	factor, err := job.ParseAmount(q.row.get("UsageFactor"))
	return factor.Round(job.ChargePlaces), err == nil && factor.Sign() >= 0 && !factor.Equal(job.Whole(1))
}

// takeFigure keeps one value, or one resource=value, and reports whether the site's limits have a field that holds it.
func (q *qos) takeFigure(heading, item string) bool {
	resource, amount, _ := strings.Cut(item, "=")
	c, known := job.First(columns, func(c setting.Figure) bool {
		return strings.EqualFold(c.QoS.Heading, heading) && (c.QoS.Resource == "" || strings.EqualFold(c.QoS.Resource, resource))
	})
	if !known {
		return false
	}
	value, ok := readAmount(cmp.Or(amount, item), c.Key.Kind() == setting.Bytes)
	switch c.Key.Kind() {
	case setting.Seconds:
		value, ok = readValue(c.Key, item)
	case setting.Bytes:
		value = min(value, int64(site.LargestSize/job.MiB)+1) * int64(job.MiB)
	default:
	}
	switch {
	case !ok || c.QoS.Resource != "" && q.row.has("Flags", "Relative"):
		delete(q.Values, c.Key)
		return false
	case value == 0 && c.Key == setting.MaxGPUs:
		return q.Values.Put(setting.NoGPUs, 1)
	case value == 0 && c.Key != setting.Priority && !c.Key.IsMinimum(): // It allows nothing, where in a site it is no limit.
		return false
	}
	return q.Values.Put(c.Key, value)
}

// takeOther keeps a limit that has no field of its own.
func (q *qos) takeOther(heading, item string, enforced enforcement) {
	meaning, _ := job.First(site.LimitMeanings, func(m site.LimitMeaning) bool { return strings.EqualFold(string(m.Kind), heading) })
	limit := site.TRESLimit{Limit: meaning.Kind, Resource: site.Job}
	text := item
	if !meaning.CountsJobs() {
		var name string
		name, text, _ = strings.Cut(item, "=")
		limit.Resource, limit.GPUType = setting.ReadTRES(name)
	}
	amount, ok := readAmount(text, limit.Resource == site.Memory)
	// Slurm starts a job on any of a budget that is left, unless it is told to look ahead.
	isBudget := meaning.Kind == site.GrpTRESMins && (amount > math.MaxInt32 || !enforced.safe && !q.row.has("Flags", "DenyOnLimit"))
	switch {
	case strings.EqualFold(heading, "Priority"), ok && amount > 0 && (meaning.Counts == site.RunningJobs || isBudget),
		ok && limit.Resource == "" && meaning.Kind != site.MinTRES: // A job that asks for licences and the like is uncertain anyway.
		q.uncarried = append(q.uncarried, heading+"="+item)
	case !meaning.CountsJobs() && q.row.has("Flags", "Relative"): // The flag is kept.
	case !ok || limit.Resource == "" || amount > math.MaxInt32:
		q.flag(heading+"="+item, "The portal does not check this limit, which can keep a job from running.")
	default:
		q.Words[setting.TRESLimits] = strings.TrimSpace(q.Words[setting.TRESLimits] + " " + string(meaning.Kind) + "=" + setting.TRESItem(limit, int(amount)))
	}
}

var shownAmount = regexp.MustCompile(`^(\d{1,15}(?:\.\d+)?)([KMGTP]?)$`)

// readAmount reads a count, or memory in MB, which sacctmgr may have shortened with a letter.
func readAmount(text string, isMemory bool) (int64, bool) {
	m := shownAmount.FindStringSubmatch(strings.ToUpper(text))
	if m == nil {
		return 0, false
	}
	n, _ := strconv.ParseFloat(m[1], 64)
	const most = 1 << 62
	return int64(min(most, math.Round(n*unitOf(m[2], isMemory)))), true
}
