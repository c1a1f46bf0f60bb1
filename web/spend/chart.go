package spend

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

// chart is spend through a period. Its lengths are hundredths of the plot from the top left, so it fits any width.
type chart struct {
	description string
	// spent and projected are SVG points. The projection is empty unless the period is under way.
	spent, projected string
	now              point
	awarded          float64
	// runsOut marks where the projection meets the award, if it does.
	runsOut       *label
	levels, dates []label
}

type point struct{ x, y float64 }

func (p point) String() string { return fmt.Sprintf("%.2f,%.2f ", p.x, p.y) }

type label struct {
	point
	label string
}

// scale places days and amounts. Floats only draw: every figure in words comes from an exact amount.
type scale struct {
	allocation.Span
	top float64
}

// at is the point at the end of a day.
func (s scale) at(day usage.Day, amount float64) point {
	return point{100 * float64(day-s.First+1) / float64(s.Days()), 100 - 100*max(0, amount)/s.top}
}

func drawn(a job.Amount) float64 {
	f, _ := strconv.ParseFloat(a.String(), 64) // An amount's text is always a number.
	return f
}

// newChart returns nil if there is neither an award nor spend to draw.
func newChart(d *dashboard, days []usage.Total) *chart {
	const headroom = 1.08
	period, b := d.shown.Period.Span, d.balance
	s := scale{period, headroom * max(drawn(b.Awarded), drawn(b.Spent))}
	if s.top <= 0 {
		return nil
	}
	c := &chart{awarded: s.at(0, drawn(b.Awarded)).y, levels: s.levels(), dates: s.dates(), description: d.chartInWords()}
	var line strings.Builder
	total, previous := 0.0, period.First-1
	line.WriteString(s.at(previous, 0).String())
	for _, day := range days {
		if day.First-1 > previous {
			line.WriteString(s.at(day.First-1, total).String())
		}
		total, previous = total+drawn(day.Amount), day.First
		line.WriteString(s.at(previous, total).String())
	}
	c.now = s.at(max(previous, min(d.today, period.Last)), total)
	c.spent = line.String() + c.now.String()
	switch f := d.forecast; {
	case !d.current() || f.Exhausted:
	case f.RunsOut != 0:
		c.runsOut = &label{s.at(f.RunsOut, drawn(b.Awarded)), "runs out about " + d.date(f.RunsOut)}
		c.projected = c.now.String() + c.runsOut.String()
	default:
		c.projected = c.now.String() + s.at(period.Last, drawn(b.Awarded.Sub(f.Unused))).String()
	}
	return c
}

// awardLabelDrop puts the award's label under its line, clear of the forecast's, unless the dates are there.
func (c *chart) awardLabelDrop() int {
	if c.awarded > 50 {
		return -6
	}
	return 15
}

func (d *dashboard) chartInWords() string {
	b, day := d.balance, d.visible.To
	return fmt.Sprintf("By %s, %s of %s %s was spent. An even pace would have spent %s.",
		allocation.Date(day), b.Spent.Figure(b.Unit), b.Awarded.Figure(b.Unit), b.Unit, b.EvenPace(d.shown.Period.Span, day).Figure(b.Unit))
}

// levels are up to seven round amounts from zero.
func (s scale) levels() []label {
	const mostSteps = 6
	step := math.Pow10(int(math.Floor(math.Log10(s.top / mostSteps))))
	for _, times := range [...]float64{2, 2.5, 2} {
		if s.top/step > mostSteps {
			step *= times
		}
	}
	var levels []label
	for n := 0.0; n*step <= s.top; n++ {
		levels = append(levels, label{s.at(0, n*step), short(n * step)})
	}
	return levels
}

// short writes a round amount in a few characters: 50k, 1.5M.
func short(amount float64) string {
	suffixes := []string{"", "k", "M", "G", "T"}
	for ; amount >= 1000 && len(suffixes) > 1; suffixes = suffixes[1:] {
		amount /= 1000
	}
	return strconv.FormatFloat(math.Round(amount*1e6)/1e6, 'f', -1, 64) + suffixes[0]
}

// dates marks the starts of up to twelve months or, in a short period, of up to six days.
func (s scale) dates() []label {
	const shortPeriod, year, lastRoom = 90, 366, 96
	var dates []label
	add := func(day usage.Day, layout string) {
		if at := s.at(day-1, 0); at.x >= 0 && at.x < lastRoom {
			dates = append(dates, label{at, day.Time().Format(layout)})
		}
	}
	if s.Days() <= shortPeriod {
		for day := s.First; day <= s.Last; day += usage.Day((s.Days() + 5) / 6) {
			add(day, "2 Jan")
		}
		return dates
	}
	layout, months := "Jan", 1
	if s.Days() > year {
		layout, months = "Jan ’06", (s.Days()+179)/180
	}
	first := s.First.Time()
	for month := time.Date(first.Year(), first.Month(), 1, 0, 0, 0, 0, time.UTC); usage.DayOf(month) <= s.Last; month = month.AddDate(0, months, 0) {
		add(usage.DayOf(month), layout)
	}
	return dates
}

func hundredths(length float64) string { return strconv.FormatFloat(length, 'f', 2, 64) + "%" }
