package slurm

import "gpuportal/internal/site"

// askedCPUs returns the CPUs that a share asks for, before any rounding.
func (d *demand) askedCPUs(s share) int { return max(d.taskCPUs(s), s.gpus*d.cpusPerGPU) }

func (d *demand) taskCPUs(s share) int {
	if d.cappedCPUs {
		return min(s.tasks*d.cpusPerTask, d.leastCPUs)
	}
	return s.tasks * d.cpusPerTask
}

// cores returns how many cores a share needs. Rounding happens once for the node, unless each task has its own cores.
func (d *demand) cores(s share) int {
	threads := d.usableThreads(s.model)
	cores := ceilDiv(d.askedCPUs(s), threads)
	switch {
	case d.taskCPUs(s) < s.tasks*d.cpusPerTask:
	case d.tasksPerCore == 1 && d.cpusPerTask == 1 && d.tasksPerNode == 0 && !d.old:
		// A core then counts as one CPU, for the GPUs too.
		return d.askedCPUs(s)
	case d.tasksPerCore == 1:
		return max(cores, s.tasks*ceilDiv(d.cpusPerTask, threads))
	case d.tasksPerCore > 1:
		return max(cores, ceilDiv(s.tasks, d.tasksPerCore))
	}
	return cores
}

// cpus returns how many CPUs a share is given, and how many of them bring the memory of a CPU.
func (d *demand) cpus(s share) (given, withMemory int) {
	m, cores := s.model, d.cores(s)
	threads := d.usableThreads(m)
	switch {
	case d.exclusive:
		return m.Cores * m.Threads(), max(cores, d.coresOf(m)) * threads
	case d.unit == site.CPUs:
		return d.askedCPUs(s), d.askedCPUs(s)
	case d.unit == site.Sockets:
		sockets, filled := d.sockets(s)
		given := max(cores, sockets*coresPerSocket(m))
		if !filled {
			return given * m.Threads(), cores * threads
		}
		cores = given
	}
	return cores * m.Threads(), cores * threads
}

func coresPerSocket(m *site.Model) int { return m.Cores / max(1, m.Sockets) }

// sockets returns how many sockets a share touches, and whether their spare cores bring memory too.
// Slurm keeps a task of several CPUs on one socket if it can, and deals all other cores out to the sockets in turn.
func (d *demand) sockets(s share) (sockets int, filled bool) {
	m, threads := s.model, d.usableThreads(s.model)
	all, cores, each := max(1, m.Sockets), d.cores(s), coresPerSocket(m)
	whole := each * threads / d.cpusPerTask
	// For a job without GPUs, Slurm 24.11 looks only at as many of the first cores as whole tasks can use.
	narrowed := !d.old && !d.wantsGPUs() && d.gpuShares.Count == 0
	switch {
	case d.spreadsGPUJobs, s.gpus > 0 && d.trimsCores():
	case d.packsSockets:
		return ceilDiv(cores, each), true
	case narrowed && d.tasksPerNode > 0:
		return ceilDiv(cores, each), cores <= each || each*threads%d.cpusPerTask == 0
	case narrowed && whole == 0:
		usable := ceilDiv(m.Cores*threads/d.cpusPerTask*d.cpusPerTask, threads)
		return ceilDiv(usable, each), usable > cores
	case d.cpusPerTask > 1 && whole > 0:
		return min(all, ceilDiv(s.tasks, whole)), true
	}
	return min(all, cores), true
}

// trimsCores reports whether Slurm 22.05 would offer a GPU job only the cores of the tasks that it names, taken evenly from the sockets.
func (d *demand) trimsCores() bool {
	return d.old && d.tasksPerCore != 1 && (d.tasksPerNode+d.threadsPerCore > 0 || d.tasks > 0 && d.maxNodes == 1)
}

// coresOf returns how many cores of a node Slurm takes to be free for jobs.
func (d *demand) coresOf(m *site.Model) int {
	if d.overlooksReserved {
		return m.Cores + m.CoreSpecCount()
	}
	return m.Cores
}

// room returns how many CPUs of a node the job may take.
func (d *demand) room(m *site.Model) int {
	all, most := d.coresOf(m)*m.Threads(), d.maxCPUs
	if most == 0 || d.unit == site.Nodes {
		return all
	}
	// Reserved cores count as taken by the partition's jobs, and threads that a shared job leaves idle do not.
	if !d.old {
		most = max(0, most-m.ReservedCores*m.Threads())
	}
	if !d.exclusive {
		most = most * m.Threads() / d.usableThreads(m)
	}
	return min(all, most)
}
