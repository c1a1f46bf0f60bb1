package job

// Resources is an amount of the three things that a job consumes. CPUs are the scheduler's: threads, where a node has SMT.
type Resources struct {
	CPUs int  `yaml:"cpus,omitempty"`
	GPUs int  `yaml:"gpus,omitempty"`
	Mem  Size `yaml:"memory,omitempty"`
}

// Add returns r + other.
func (r Resources) Add(other Resources) Resources {
	return Resources{r.CPUs + other.CPUs, r.GPUs + other.GPUs, r.Mem + other.Mem}
}

// Sub returns r − other.
func (r Resources) Sub(other Resources) Resources { return r.Add(other.Times(-1)) }

// Times returns n × r.
func (r Resources) Times(n int) Resources { return Resources{r.CPUs * n, r.GPUs * n, r.Mem * Size(n)} }

// Min returns the smaller of each resource.
func (r Resources) Min(other Resources) Resources {
	return Resources{min(r.CPUs, other.CPUs), min(r.GPUs, other.GPUs), min(r.Mem, other.Mem)}
}

// Within reports whether room has enough of every resource.
func (r Resources) Within(room Resources) bool {
	return r.GPUs <= room.GPUs && r.CPUs <= room.CPUs && r.Mem <= room.Mem
}

// Less returns what is left of r once other is taken, and nothing below zero.
func (r Resources) Less(other Resources) Resources { return r.Sub(r.Min(other)) }

// IsZero reports whether r holds nothing.
func (r Resources) IsZero() bool { return r == Resources{} }

// GPUCount is a number of GPUs of one type. An empty type means any.
type GPUCount struct {
	Type  string `yaml:"type"`
	Count int    `yaml:"count"`
}

// CountGPUs adds up GPUs of all types.
func CountGPUs(gpus []GPUCount) int { return Sum(gpus, func(g GPUCount) int { return g.Count }) }

// Extent is the least that one job of a request asks for in all, whether or not it can be placed.
type Extent struct {
	// Nodes counts chunks on PBS.
	Nodes int
	Resources
	// Shares counts shards or MPS shares.
	Shares int
}
