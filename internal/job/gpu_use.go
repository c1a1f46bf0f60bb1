package job

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// GPUUse is what was measured of one of a run's GPUs. A figure that is not set is unknown, and not zero.
type GPUUse struct {
	// Device is its number on its node.
	Node   string
	Device int
	// Mean is its utilisation over time, from 0 to 100. It is 0 only if no use at all was seen.
	Mean Optional[float64]
	// Seen is the percentage of the run that the mean is over, from 1 to 100.
	Seen               int
	PeakMemory, Memory Optional[Size]
}

// Idle reports whether it was measured, and never used.
func (g GPUUse) Idle() bool { return g.Mean.Set && g.Mean.Value == 0 }

// CountMeasured returns how many of some GPUs sat idle, and how many have a mean at all.
func CountMeasured(gpus []GPUUse) (idle, measured int) {
	for _, g := range gpus {
		if g.Mean.Set {
			measured++
		}
		if g.Idle() {
			idle++
		}
	}
	return idle, measured
}

// LiveGPU is what has lately been measured of one of a running job's GPUs.
type LiveGPU struct {
	// Mean is its utilisation over the job's recent past, from 0 to 100.
	Mean float64
	// IdleFor is how long every sample up to now has been 0, with none missing.
	IdleFor time.Duration
}

// gpuFigure holds node:device:mean:seen:peak memory:memory for each GPU, with commas between them.
const gpuFigure = "gpu_use"

// MostMeasuredGPUs bounds the GPUs that one job has figures for.
const MostMeasuredGPUs = 16_384

// GPUFigure returns the Use that holds the figures of some GPUs.
func GPUFigure(gpus []GPUUse) Use {
	if len(gpus) == 0 || len(gpus) > MostMeasuredGPUs {
		return ""
	}
	texts := Each(gpus, func(g GPUUse) string {
		mean := ""
		if g.Mean.Set {
			mean = strconv.FormatFloat(RoundMean(g.Mean.Value), 'f', -1, 64)
		}
		return fmt.Sprintf("%s:%d:%s:%d:%s:%s", g.Node, g.Device, mean, g.Seen, bytesText(g.PeakMemory), bytesText(g.Memory))
	})
	return Use(gpuFigure + "=" + strings.Join(texts, ","))
}

// RoundMean keeps one decimal, and never makes a GPU that did some work look idle.
func RoundMean(mean float64) float64 {
	if mean == 0 {
		return 0
	}
	return max(0.1, math.Round(mean*10)/10)
}

func bytesText(size Optional[Size]) string {
	if !size.Set {
		return ""
	}
	return strconv.FormatInt(int64(size.Value), 10)
}

// GPUs returns the figures of each GPU that has some. If any cannot be read, it returns none.
func (u Use) GPUs() []GPUUse {
	list := u.Figure(gpuFigure)
	if list == "" || strings.Count(list, ",") >= MostMeasuredGPUs {
		return nil
	}
	var gpus []GPUUse
	for text := range strings.SplitSeq(list, ",") {
		g, ok := gpuUseOf(text)
		if !ok {
			return nil
		}
		gpus = append(gpus, g)
	}
	return gpus
}

// DisagreesOnIdleGPUs returns how many GPUs each of two records has idle, if they saw as much of a run and those differ.
func (u Use) DisagreesOnIdleGPUs(other Use) (own, others int, differ bool) {
	if u == other || u.gpusSeen() != other.gpusSeen() {
		return 0, 0, false
	}
	own, _ = CountMeasured(u.GPUs())
	others, _ = CountMeasured(other.GPUs())
	return own, others, own != others
}

func (u Use) gpusSeen() (percent int) {
	for _, g := range u.GPUs() {
		percent += g.Seen
	}
	return percent
}

func gpuUseOf(text string) (GPUUse, bool) {
	fields := strings.Split(text, ":")
	if len(fields) != 6 {
		return GPUUse{}, false
	}
	device, err := strconv.Atoi(fields[1])
	g := GPUUse{Node: fields[0], Device: device, PeakMemory: bytesOf(fields[4]), Memory: bytesOf(fields[5])}
	mean, meanErr := strconv.ParseFloat(fields[2], 64)
	seen, _ := strconv.Atoi(fields[3])
	if meanErr == nil && mean >= 0 && mean <= 100 && seen >= 1 && seen <= 100 {
		g.Mean, g.Seen = Some(mean), seen
	}
	return g, err == nil
}

func bytesOf(text string) Optional[Size] {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 0 {
		return Optional[Size]{}
	}
	return Some(Size(n))
}

// GPUTime is seconds of GPUs. Measured is those that a mean over time was recorded for, and Idle those of them whose mean was 0.
// Busy is the measured seconds, each weighted by its GPU's mean.
type GPUTime struct{ Measured, Idle, Busy int64 }

// Add returns t + other.
func (t GPUTime) Add(other GPUTime) GPUTime {
	return GPUTime{t.Measured + other.Measured, t.Idle + other.Idle, t.Busy + other.Busy}
}

// Hours returns the three in GPU-hours.
func (t GPUTime) Hours() (measured, idle, busy Amount) {
	return GPUHours(Whole(t.Measured)), GPUHours(Whole(t.Idle)), GPUHours(Whole(t.Busy))
}

// GPUTime adds up the run's measured GPUs. The figures of a card that jobs share are nobody's own, and those of a run
// that gave up nodes do not say how long each GPU was held, so such runs have none.
func (r *Run) GPUTime() GPUTime {
	if r.Assigned.Shares != nil || len(r.Phases) > 1 {
		return GPUTime{}
	}
	var t GPUTime
	for _, g := range r.Use.GPUs() {
		seen := int64(r.Duration()/time.Second) * int64(g.Seen) / 100
		t.Measured += seen
		t.Busy += int64(math.Round(float64(seen) * g.Mean.Value / 100))
		if g.Idle() {
			t.Idle += seen
		}
	}
	return t
}
