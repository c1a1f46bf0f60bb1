package live

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/web/link"
)

// weekHours is the width of a plot, whose last hour is the present one. Its height is 100.
const weekHours = 7 * 24

// week is the load of one part of the cluster, laid out.
type week struct {
	part link.Part
	// missing says why there are no plots.
	missing string
	plots   []plot
	axis    axis
}

// axis is the time that a plot spans. Its width is in the units of the plot's paths, and its span completes "GPUs …".
type axis struct {
	width int
	span  string
	ticks []tick
}

// tick is a moment on an axis, in its units.
type tick struct {
	at   float64
	name string
}

type plot struct {
	title, summary string
	top            float64
	layers         []layer
}

// layer is an area, drawn over those before it.
type layer struct{ class, title, path string }

// hourly has nil for an hour without a snapshot.
type hourly [weekHours]*cluster.Hour

func (sc scene) weekOf(all []cluster.Series, known bool, part link.Part) week {
	if _, described := sc.total(part); !described {
		part = link.Part{}
	}
	start := sc.now.Truncate(time.Hour).Add(-(weekHours - 1) * time.Hour)
	w, hours := week{part: part}, sumHours(all, part, start)
	switch {
	case !known:
		w.missing = "The portal cannot read the history just now."
	case *hours == hourly{}:
		w.missing = "Nothing was recorded in the past week."
	default:
		w.plots = append(hours.gpuPlots(), hours.jobPlot())
		w.axis = axis{weekHours, "in each hour of the past week", midnights(sc.site.Local(start))}
	}
	return w
}

// sumHours adds up the servers. In an hour when one was silent, the plot is that much lower, GPUs in all included.
func sumHours(all []cluster.Series, part link.Part, start time.Time) *hourly {
	var hours hourly
	for _, series := range all {
		if series.Queue != part.Queue || series.Model != part.Model || part.Server != "" && series.Server != part.Server {
			continue
		}
		for _, h := range series.Hours {
			at := int(h.Start.Sub(start) / time.Hour)
			if at < 0 || at >= weekHours {
				continue
			}
			if hours[at] == nil {
				hours[at] = &cluster.Hour{}
			}
			sum := hours[at]
			sum.GPUs, sum.BusyGPUs, sum.DownGPUs = sum.GPUs+h.GPUs, sum.BusyGPUs+h.BusyGPUs, sum.DownGPUs+h.DownGPUs
			sum.Running, sum.Waiting = sum.Running+h.Running, sum.Waiting+h.Waiting
		}
	}
	return &hours
}

type measure func(*cluster.Hour) float64

func allGPUs(h *cluster.Hour) float64     { return h.GPUs }
func workingGPUs(h *cluster.Hour) float64 { return h.GPUs - h.DownGPUs }
func busyGPUs(h *cluster.Hour) float64    { return h.BusyGPUs }
func allJobs(h *cluster.Hour) float64     { return h.Running + h.Waiting }
func runningJobs(h *cluster.Hour) float64 { return h.Running }
func waitingJobs(h *cluster.Hour) float64 { return h.Waiting }

// gpuPlots is empty for nodes without GPUs.
func (hours *hourly) gpuPlots() []plot {
	all, most := hours.meanAndMost(allGPUs)
	if most == 0 {
		return nil
	}
	busy, _ := hours.meanAndMost(busyGPUs)
	top := math.Ceil(most)
	return []plot{{"GPUs", fmt.Sprintf("On average %.0f%% were in use or held.", 100*busy/all), top, []layer{
		{"down", "down", hours.area(allGPUs, top)},
		{"spare", "free or stranded", hours.area(workingGPUs, top)},
		{"used", "in use or held", hours.area(busyGPUs, top)},
	}}}
}

func (hours *hourly) jobPlot() plot {
	_, most := hours.meanAndMost(allJobs)
	waiting, mostWaiting := hours.meanAndMost(waitingJobs)
	top := max(1, math.Ceil(most))
	return plot{"Jobs", "On average " + rounded(waiting) + " waited, and in the worst hour " + rounded(mostWaiting) + ".", top, []layer{
		{"waiting", "waiting", hours.area(allJobs, top)},
		{"used", "running", hours.area(runningJobs, top)},
	}}
}

func rounded(mean float64) string { return job.Number(int(math.Round(mean))) }

func (hours *hourly) meanAndMost(value measure) (mean, most float64) {
	recorded := slices.DeleteFunc(slices.Clone(hours[:]), func(h *cluster.Hour) bool { return h == nil })
	for _, h := range recorded {
		mean += value(h) / float64(len(recorded))
		most = max(most, value(h))
	}
	return mean, most
}

// area is a step for each hour, which falls to nothing where there is no record.
func (hours *hourly) area(value measure, top float64) string {
	heights := make([]float64, weekHours)
	for at, h := range hours {
		if h != nil {
			heights[at] = value(h)
		}
	}
	return steps(heights, top)
}

// steps is the path round an area with a step of one unit for each height.
func steps(heights []float64, top float64) string {
	var path strings.Builder
	path.WriteString("M0 100")
	level := 100.0
	for at, height := range heights {
		next := 100 - math.Round(1000*height/top)/10
		if next != level {
			fmt.Fprintf(&path, "H%dV%.1f", at, next)
			level = next
		}
	}
	fmt.Fprintf(&path, "H%dV100Z", len(heights))
	return path.String()
}

// midnights leaves unnamed a last day that is too short for its name.
func midnights(start time.Time) []tick {
	const roomForName = 14
	var days []tick
	for n := 1; ; n++ {
		midnight := time.Date(start.Year(), start.Month(), start.Day()+n, 0, 0, 0, 0, start.Location())
		switch at := midnight.Sub(start).Hours(); {
		case at >= weekHours:
			return days
		case at > weekHours-roomForName:
			days = append(days, tick{at, ""})
		default:
			days = append(days, tick{at, midnight.Format("Mon")})
		}
	}
}
