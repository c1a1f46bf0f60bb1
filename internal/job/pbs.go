package job

import "slices"

// PBSRequest is the select and place statements of a PBS job.
type PBSRequest struct {
	Chunks      []Chunk
	Arrangement Arrangement
	// Group is the resource that place=group=… names.
	Group string
	// Choices are the job-wide resources that choose a price factor.
	Choices ResourceList
	// InSelect says that the job writes a select statement for what its site also takes job-wide: its totals, or a label
	// of every chunk. Otherwise Chunks are what the site's hook makes of those.
	InSelect bool
	// NoSelect says that the one chunk holds job-wide resources, as in -l ncpus=8. It is set only where that changes the defaults.
	NoSelect bool
	// Routed says that PBS has already put the job in its queue, which may be one that users cannot name.
	Routed bool
}

// Chunk is one term of a select statement: Count equal sets of resources, each on one host.
type Chunk struct {
	Count                int
	CPUs, GPUs           Optional[int]
	Mem                  Optional[Size]
	MPIProcs, OMPThreads Optional[int]
	// Labels are the term's other resources, in the order written.
	Labels []Label
}

// Resources returns what one chunk asks for once the site's defaults fill its gaps.
func (c Chunk) Resources(defaults Resources) Resources {
	return Resources{CPUs: c.CPUs.Or(defaults.CPUs), GPUs: c.GPUs.Or(defaults.GPUs), Mem: c.Mem.Or(defaults.Mem)}
}

// Names reports whether the chunk gives a resource other than its cores, GPUs and memory.
func (c Chunk) Names(resource string) bool {
	return HasLabel(c.Labels, resource) || resource == "mpiprocs" && c.MPIProcs.Set || resource == "ompthreads" && c.OMPThreads.Set
}

// Label is a resource that is matched and not consumed, such as a model name.
type Label struct {
	Name  string `yaml:"name"`
	Value string `yaml:"value"`
}

// HasLabel reports whether any of the labels has that name.
func HasLabel(labels []Label, name string) bool {
	return slices.ContainsFunc(labels, func(l Label) bool { return l.Name == name })
}

// Arrangement says how chunks spread over hosts. Left empty, it is Free.
type Arrangement string

// The arrangements of a place statement.
const (
	Free     Arrangement = "free"
	Pack     Arrangement = "pack"
	Scatter  Arrangement = "scatter"
	VScatter Arrangement = "vscatter"
)
