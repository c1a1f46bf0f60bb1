package slurmlist

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"gpuportal/internal/job"
)

// request is what squeue shows of a job's options. It mixes them with defaults, and its flags tell the two apart.
type request struct {
	Flags, Shared  words
	Features       string
	Prefer         string
	NodeCount      number `json:"node_count"`
	MaxNodes       number `json:"max_nodes"`
	Tasks          number
	TasksPerNode   number `json:"tasks_per_node"`
	TasksPerCore   number `json:"tasks_per_core"`
	CPUsPerTask    number `json:"cpus_per_task"`
	ThreadsPerCore number `json:"threads_per_core"`
	MemPerCPU      number `json:"memory_per_cpu"`
	MemPerNode     number `json:"memory_per_node"`
	PerJob         string `json:"tres_per_job"`
	PerNode        string `json:"tres_per_node"`
	PerSocket      string `json:"tres_per_socket"`
	PerTask        string `json:"tres_per_task"`
	CPUsPerGPU     string `json:"cpus_per_tres"`
	MemPerGPU      string `json:"memory_per_tres"`
}

func (r *request) exclusive() bool { return r.Shared.has("NONE") }

// gpus counts what the job asks for, on a cluster that leaves GPUs out of its totals. A socket counts as a node.
func (r *request) gpus() int {
	nodes, tasks := min(max(1, r.NodeCount.Value), job.MaxCount), min(max(1, r.Tasks.Value), job.MaxCount)
	return cmp.Or(countIn(r.PerJob), countIn(r.PerNode)*nodes, countIn(r.PerTask)*tasks, countIn(r.PerSocket)*nodes)
}

type optionList []string

func (o *optionList) add(name, value string) {
	if value != "" {
		*o = append(*o, "--"+name+"="+value)
	}
}

func (o *optionList) count(name string, n int) {
	if n > 0 {
		o.add(name, strconv.Itoa(n))
	}
}

func (o *optionList) gpus(name, prefix, list string) {
	var items []string
	for _, g := range GPUs(list) {
		items = append(items, prefix+strings.TrimPrefix(fmt.Sprintf("%s:%d", g.Type, g.Count), ":"))
	}
	o.add(name, strings.Join(items, ","))
}

// options returns sbatch's options for the same request.
func (r *request) options(asked job.Allotment) []string {
	var o optionList
	// Without --nodes, node_count is only Slurm's guess. Once the job starts, it is what the job got.
	nodes, tasks := r.NodeCount.Value, max(1, r.Tasks.Value)
	// After scontrol update, the guess can be more than the job allows.
	nodes = min(nodes, cmp.Or(r.MaxNodes.Value, nodes))
	if r.MaxNodes.Value > nodes {
		o.add("nodes", fmt.Sprintf("%d-%d", nodes, r.MaxNodes.Value))
	} else if r.MaxNodes.Value > 0 || nodes > 1 && tasks == nodes && r.PerJob == "" {
		o.count("nodes", nodes)
	}
	perNode := r.TasksPerNode.Value
	if r.Flags.has("EXACT_TASK_COUNT_REQUESTED", "JOB_NTASKS_SET") || tasks > nodes || (countIn(r.PerTask) > 0 || sharesIn(r.PerTask) != nil) && perNode == 0 {
		o.count("ntasks", tasks)
	}
	o.count("ntasks-per-node", perNode)
	o.count("ntasks-per-core", r.TasksPerCore.Value)
	o.count("threads-per-core", r.ThreadsPerCore.Value)
	if r.Flags.has("EXACT_CPU_COUNT_REQUESTED", "JOB_CPUS_SET") {
		// 22.05 leaves cpus_per_task out.
		o.count("cpus-per-task", cmp.Or(r.CPUsPerTask.Value, asked.CPUs/tasks))
	} else {
		o.count("cpus-per-gpu", countIn(r.CPUsPerGPU))
	}
	switch perGPU := countIn(r.MemPerGPU); {
	case r.Flags.has("EXACT_MEMORY_REQUESTED", "JOB_MEM_SET") && r.MemPerNode.Set:
		// memory_per_node may have been overwritten with a partition's default for each GPU.
		if perGPU > 0 && asked.Nodes > 0 {
			r.MemPerNode.Value = int((asked.Mem / job.Size(asked.Nodes)).In(job.MiB))
		}
		o.add("mem", strconv.Itoa(r.MemPerNode.Value)+"M")
	case r.Flags.has("EXACT_MEMORY_REQUESTED", "JOB_MEM_SET") && r.MemPerCPU.Set:
		o.add("mem-per-cpu", strconv.Itoa(r.MemPerCPU.Value)+"M")
	case perGPU > 0:
		o.add("mem-per-gpu", strconv.Itoa(perGPU)+"M")
	}
	o.gpus("gres", "gpu:", r.PerNode)
	o.shares(r)
	o.gpus("gpus", "", r.PerJob)
	o.gpus("gpus-per-task", "", r.PerTask)
	o.gpus("gpus-per-socket", "", r.PerSocket)
	o.add("constraint", r.Features)
	o.add("prefer", r.Prefer)
	if r.exclusive() {
		o = append(o, "--exclusive")
	}
	if o == nil {
		o.count("ntasks", tasks)
	}
	return o
}
