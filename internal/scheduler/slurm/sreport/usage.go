package sreport

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/job"
)

// chooseTRES takes the one that was asked for, or else the best that anything used.
func (t table) chooseTRES(b banner, asked TRES) (TRES, error) {
	if asked != "" && !slices.Contains(Comparable, asked) {
		return "", refuse(InTRES, "the ledger can be compared by billing, gres/gpu or cpu, and not by %s", job.Quote(string(asked)))
	}
	var has, inUse []TRES
	switch {
	case t.has(tresName) && len(t.rows) > 0:
		for _, r := range t.rows {
			name := TRES(strings.ToLower(t.cell(r, tresName)))
			has = append(has, name)
			if !strings.HasPrefix(t.cell(r, used), "0") {
				inUse = append(inUse, name)
			}
		}
	case t.has(tresName):
		has = Comparable
	case b.counted == "CPU", b.counted == "" && t.has(energy):
		has = []TRES{CPU}
	case asked == "":
		return "", refuse(InTRES, "the report does not say what it counts; give the TRES that sreport's -T had (cpu without -T)")
	default:
		return asked, nil
	}
	for _, among := range [...][]TRES{inUse, has} {
		for _, name := range Comparable {
			if slices.Contains(among, name) && (asked == "" || asked == name) {
				return name, nil
			}
		}
	}
	if asked != "" {
		return "", refuse(InTRES, "the report does not count %s; make it with -T %[1]s", asked)
	}
	return "", refuse(InReport, "the report counts %s, which the ledger does not; make it with -T billing", job.Quote(string(has[0])))
}

// usage returns the rows of one TRES, counted in the report's unit.
func (t table) usage(tres TRES) (rows []Row, onlySubtotals bool, err error) {
	var users, subtotals []row
	seen := map[[2]string]bool{}
	for _, r := range t.rows {
		if t.has(tresName) && !strings.EqualFold(t.cell(r, tresName), string(tres)) {
			continue
		}
		key := [...]string{t.cell(r, cluster), t.cell(r, account)}
		switch {
		case t.cell(r, login) != "", t.order == byUser:
			users = append(users, r)
			continue
		case !seen[key]:
			subtotals = append(subtotals, r)
		case t.order == byAccount && !t.has(login) && key[1] != "root":
			// An account's subtotal comes before its users.
			users = append(users, r)
		case t.has(login) && !isCut(key[1]):
			return nil, false, refuse(InReport, "line %d gives the total of %s again; give one report, with the columns Cluster and TresName", r.line, job.Quote(key[1]))
		case t.order == "":
			return nil, false, refuse(InReport, "line %d names %s again, and may be its total or a user's part; make the report with the column Login", r.line, job.Quote(key[1]))
		}
		seen[key] = true
	}
	if len(users) == 0 {
		users = slices.DeleteFunc(subtotals, func(r row) bool { return t.cell(r, account) == "root" })
		onlySubtotals = len(users) > 0
	}
	rows = make([]Row, len(users))
	for i, r := range users {
		if rows[i], err = t.read(r); err != nil {
			return nil, false, err
		}
	}
	return rows, onlySubtotals, nil
}

// isCut is true of what sreport has shortened to fit its column.
func isCut(cell string) bool { return strings.HasSuffix(cell, "+") }

// A count is followed by its share of the cluster under -t SecPer, MinPer or HourPer.
var count = regexp.MustCompile(`^(\d{1,15})(\(.*%\))?$`)

func (t table) read(r row) (Row, error) {
	for _, c := range [...]column{cluster, account, login, used} {
		if isCut(t.cell(r, c)) {
			return Row{}, refuse(InReport, "on line %d, sreport has cut %s short to fit its column; make the report with -P, which cuts nothing", r.line, job.Quote(t.cell(r, c)))
		}
	}
	figure := t.cell(r, used)
	digits := count.FindStringSubmatch(figure)
	switch {
	case strings.HasSuffix(figure, "%"):
		return Row{}, refuse(InReport, "line %d gives a percentage, which cannot be compared with a charge; make the report with -t seconds", r.line)
	case digits == nil:
		return Row{}, refuse(InReport, "on line %d, %s is not a whole number as sreport writes it", r.line, job.Quote(figure))
	case t.cell(r, account) == "":
		return Row{}, refuse(InReport, "line %d names no account", r.line)
	}
	n, err := strconv.ParseInt(digits[1], 10, 64)
	return Row{Cluster: t.cell(r, cluster), Account: t.cell(r, account), User: t.cell(r, login), Seconds: n}, err
}
