package jobstats

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"

	"gpuportal/internal/job"
)

var (
	errOtherRun  = errors.New("it covers another length of time than the run, as it may after a requeue")
	errOtherNode = errors.New("it names a node that the run was not on, as it may after a requeue")
	errNoHost    = errors.New("it names a node by something that is no host's name")
)

// Figures returns what a blob says of the run in whose record it stands, which was on some hosts if the record names them.
// If the job started more than once, the blob may be that of another start.
func Figures(blob string, r *job.Run, hosts []string, restarted bool) (job.Use, error) {
	s, err := unpack(blob)
	if err != nil {
		return "", err
	}
	if s.Elapsed != nil && !isAbout(*s.Elapsed, r.Duration().Seconds()) && !isAbout(*s.Elapsed, r.End.Sub(r.Start).Seconds()) {
		return "", errOtherRun
	}
	var nodes []Node
	var gpus []job.GPUUse
	own := make(map[string]string, len(hosts))
	for _, host := range hosts {
		own[job.ShortHostName(host)] = host
	}
	for i, name := range slices.Sorted(maps.Keys(s.Nodes)) {
		node, host := s.Nodes[name], own[job.ShortHostName(name)]
		switch {
		case !job.IsHostName(name):
			return "", errNoHost
		case hosts == nil:
			host = name
		case host == "" && restarted:
			return "", errOtherNode
		case !job.IsHostName(host):
			// Prometheus may know a node by another name than Slurm does. That name is a comment's text, so it is not kept.
			host = "node" + strconv.Itoa(i+1)
		}
		nodes = append(nodes, node)
		gpus = append(gpus, node.gpus(host)...)
	}
	if len(gpus) > job.MostMeasuredGPUs {
		return "", errTooLarge
	}
	return sums(nodes, r.Assigned.Nodes).With(job.GPUFigure(gpus)), nil
}

// isAbout allows a tenth and a minute, for the time that a job takes to end.
func isAbout(seconds, want float64) bool { return math.Abs(seconds-want) <= want/10+60 }

// sums gives a sum only if each of the job's nodes has its part.
func sums(nodes []Node, held int) job.Use {
	var cpu, cores, memory, fullest float64
	hasCPU := len(nodes) >= max(1, held)
	hasCores, hasMemory := hasCPU, hasCPU
	for _, n := range nodes {
		used := upTo(n.CPUTime, math.MaxInt32)
		peak := upTo(&n.PeakMemory, float64(job.MaxSize)).Value
		hasCPU = hasCPU && used.Set
		hasCores = hasCores && n.CPUs >= 1 && n.CPUs <= job.MaxCount
		hasMemory = hasMemory && peak > 0
		cpu += used.Value
		cores += n.CPUs
		memory += peak
		fullest = max(fullest, peak)
	}
	var text []byte
	add := func(known bool, name string, value float64, places int) {
		if known {
			text = job.AppendFigure(text, name, strconv.FormatFloat(value, 'f', places, 64))
		}
	}
	add(hasCPU, job.JobstatsCPU, cpu, 1)
	add(hasCPU && hasCores, job.JobstatsCores, cores, 0)
	add(hasMemory, job.JobstatsMemory, memory, 0)
	add(fullest > 0, job.JobstatsNodeMemory, fullest, 0)
	return job.Use(text)
}

// gpus returns each GPU that any of the lists names by a plain number.
func (n Node) gpus(host string) []job.GPUUse {
	var devices []int
	for _, list := range [...]map[string]*float64{n.GPUMean, n.GPUPeak, n.GPUMemory} {
		for key := range list {
			if device, err := strconv.ParseUint(key, 10, 16); err == nil {
				devices = append(devices, int(device))
			}
		}
	}
	slices.Sort(devices)
	return job.Each(slices.Compact(devices), func(device int) job.GPUUse {
		key := strconv.Itoa(device)
		g := job.GPUUse{Node: host, Device: device, Mean: upTo(n.GPUMean[key], 100), PeakMemory: sizeOf(n.GPUPeak[key]), Memory: sizeOf(n.GPUMemory[key])}
		if g.Mean.Set {
			g.Seen = 100
		}
		return g
	})
}

// upTo leaves unset a value that is absent or out of range.
func upTo(value *float64, most float64) job.Optional[float64] {
	if value == nil || *value < 0 || *value > most {
		return job.Optional[float64]{}
	}
	return job.Some(*value)
}

func sizeOf(bytes *float64) job.Optional[job.Size] {
	size := upTo(bytes, float64(job.MaxSize))
	return job.Optional[job.Size]{Value: job.Size(size.Value), Set: size.Set}
}
