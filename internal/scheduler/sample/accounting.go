package sample

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/slurm/jobstats"
)

// NodeUse is what a run used of one node.
type NodeUse struct {
	Name    string
	CPUs    int
	CPUTime time.Duration
	Memory  job.Size
	GPUs    []GPUUse
}

// GPUUse is a GPU's mean utilisation in percent, and the peak of its memory.
type GPUUse struct {
	Mean   int
	Memory job.Size
}

// GPUSource is what measures a centre's GPUs.
type GPUSource int

// The sources. AltairHook is for PBS, and the others are for Slurm.
const (
	NoGPUSource GPUSource = iota
	AltairHook
	Jobstats
	SlurmPeaks
)

// Accounting is a file of records that have each run's id, times and use.
type Accounting struct {
	bytes.Buffer
	packer *gzip.Writer
}

func totalOf(nodes []NodeUse) (total NodeUse) {
	for _, n := range nodes {
		total.CPUTime += n.CPUTime
		total.Memory += n.Memory
	}
	return total
}

func recordToPBS(a *Accounting, r *job.Run, nodes []NodeUse, source GPUSource) {
	total := totalOf(nodes)
	fmt.Fprintf(a, "%s;E;%s.%s;start=%d end=%d resources_used.cput=%s resources_used.mem=%dkb",
		r.End.UTC().Format("01/02/2006 15:04:05"), r.ID, r.Server, r.Start.Unix(), r.End.Unix(), job.FormatClock(total.CPUTime), total.Memory.In(job.KiB))
	if source == AltairHook {
		a.listGPUs("maxGpuMemoryUsed", nodes, func(g GPUUse) string { return strconv.FormatInt(g.Memory.In(job.MiB), 10) + ".0MB" })
		a.listGPUs("smUtilization_average", nodes, func(g GPUUse) string { return strconv.Itoa(g.Mean) + "%" })
	}
	a.WriteByte('\n')
}

func (a *Accounting) listGPUs(name string, nodes []NodeUse, value func(GPUUse) string) {
	lists := job.Each(nodes, func(n NodeUse) string {
		items := make([]string, len(n.GPUs))
		for i, g := range n.GPUs {
			items[i] = "gpu" + strconv.Itoa(i) + ":" + value(g)
		}
		return n.Name + ":(" + strings.Join(items, "+") + ")"
	})
	fmt.Fprintf(a, " resources_used.GPU_%s_per_node_gpu=%s", name, strings.Join(lists, "+"))
}

// recordToSlurm gives a job one step, with a task on each node.
func recordToSlurm(a *Accounting, r *job.Run, nodes []NodeUse, source GPUSource) {
	if a.Len() == 0 {
		a.WriteString("JobID|State|Start|End|TotalCPU|NTasks|TRESUsageInTot|TRESUsageInMax|AdminComment\n")
	}
	total, comment, peaks := totalOf(nodes), "", ""
	switch {
	case source == Jobstats:
		comment = a.blob(r, nodes)
	case source == SlurmPeaks && len(nodes[0].GPUs) > 0:
		// A GPU that works at all is near its limit in some poll.
		g := nodes[0].GPUs[0]
		peaks = fmt.Sprintf(",gres/gpumem=%dM,gres/gpuutil=%d", g.Memory.In(job.MiB), min(100, g.Mean*3/2))
	}
	ran := fmt.Sprintf("COMPLETED|%d|%d|%d-%s", r.Start.Unix(), r.End.Unix(), total.CPUTime/job.Day, job.FormatClock(total.CPUTime%job.Day))
	fmt.Fprintf(a, "%s|%s||||%s\n", r.ID, ran, comment)
	fmt.Fprintf(a, "%s.0|%s|%d|mem=%dK|mem=%dK%s|\n", r.ID, ran, len(nodes), total.Memory.In(job.KiB), nodes[0].Memory.In(job.KiB), peaks)
}

func (a *Accounting) blob(r *job.Run, nodes []NodeUse) string {
	if r.Duration() < time.Minute {
		return jobstats.Prefix + "Short"
	}
	summary := jobstats.Summary{Elapsed: new(r.Duration().Seconds()), Nodes: map[string]jobstats.Node{}}
	for _, n := range nodes {
		means, peaks := map[string]*float64{}, map[string]*float64{}
		for i, g := range n.GPUs {
			means[strconv.Itoa(i)], peaks[strconv.Itoa(i)] = new(float64(g.Mean)), new(float64(g.Memory))
		}
		summary.Nodes[n.Name] = jobstats.Node{CPUs: float64(n.CPUs), CPUTime: new(n.CPUTime.Seconds()), PeakMemory: float64(n.Memory), GPUMean: means, GPUPeak: peaks}
	}
	// A packer takes far longer to make than to use. All this is in memory, and cannot fail.
	if a.packer == nil {
		a.packer, _ = gzip.NewWriterLevel(nil, gzip.NoCompression)
	}
	var packed bytes.Buffer
	a.packer.Reset(&packed)
	_ = json.NewEncoder(a.packer).Encode(summary)
	_ = a.packer.Close()
	return jobstats.Prefix + base64.StdEncoding.EncodeToString(packed.Bytes())
}
