package slurmconf

import (
	"cmp"
	"strconv"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

// geometry is how a NodeName line divides a node. Zero is a figure that the line leaves out.
type geometry struct {
	boards, sockets, coresPerSocket, threads, cpus int
	// countsSockets says that each socket of several cores is one CPU.
	countsSockets bool
}

// settle fills in the figures as Slurm does. CPUs must count the sockets, the cores or the threads, or else they are ignored.
func (g geometry) settle() geometry {
	g.coresPerSocket, g.threads = max(1, g.coresPerSocket), max(1, g.threads)
	if each := g.coresPerSocket * g.threads; g.sockets == 0 && g.cpus%each == 0 {
		g.sockets = g.cpus / each
	}
	g.sockets = min(cmp.Or(g.sockets, g.boards, 1), job.MaxCount)
	switch g.cpus {
	case g.sockets * g.coresPerSocket:
		g.threads = 1
	case g.sockets:
		g.coresPerSocket, g.threads, g.countsSockets = 1, 1, true
	}
	return g
}

// flagSocketCPUs marks the nodes whose CPUs count sockets. The site must have its models.
func (c *conf) flagSocketCPUs(im *setting.Import) {
	for _, l := range c.countingSockets {
		im.Flag(site.Unmodelled{
			Setting: "CPUs=" + cmp.Or(l.get("CPUs"), l.get("Procs")), Models: modelsOf(im.Site, l),
			Effect: "These nodes count a socket as one CPU, but Slurm gives some jobs more CPUs than that.",
		})
	}
}

// coresIn counts the cores that a CpuSpecList touches. Slurm ignores a list that it cannot read.
func (g geometry) coresIn(cpuList string) int {
	touched := map[int]bool{}
	for item := range strings.SplitSeq(cpuList, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, errFirst := strconv.Atoi(from)
		last, errLast := strconv.Atoi(to)
		if errFirst != nil || errLast != nil || last/g.threads >= min(g.sockets*g.coresPerSocket, job.MaxCount) {
			return 0
		}
		for core := first / g.threads; core <= last/g.threads; core++ {
			touched[core] = true
		}
	}
	return len(touched)
}

// reserve takes from a model the cores that are kept for the system. A list of CPUs beats a count of cores.
func (g geometry) reserve(m *site.Model, cpuList string, count int) {
	listed := g.coresIn(cpuList)
	m.ReservedCores, m.ReservedByList = cmp.Or(listed, count), listed > 0
	m.Cores -= m.ReservedCores
}
