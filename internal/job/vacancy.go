package job

// Vacancy is what a new job could be given of a host. An empty cluster has one for each model.
type Vacancy struct {
	// Host is empty where the vacancy stands for Count hosts that are alike.
	Host, Model string
	Count       int
	Vnodes      []FreeVnode
	// GPUs are the free ones by type. It is nil where any that the model has may be free.
	GPUs []GPUCount
	// Shares is nil where no share is known to be taken.
	Shares *ShareState
}

// FreeVnode is what one vnode has, and what is left of it.
type FreeVnode struct {
	Has, Free Resources
	// Closed says that it takes no job, whatever is left.
	Closed bool
}

// Idle reports whether a job could have the vnode to itself.
func (v FreeVnode) Idle() bool { return !v.Closed && v.Free == v.Has }

// Room adds up what is left of the vnodes that take jobs.
func (v *Vacancy) Room() Resources {
	var room Resources
	for _, vnode := range v.Vnodes {
		if !vnode.Closed {
			room = room.Add(vnode.Free)
		}
	}
	return room
}

// Idle reports whether a job could have the host to itself.
func (v *Vacancy) Idle() bool {
	for _, vnode := range v.Vnodes {
		if !vnode.Idle() {
			return false
		}
	}
	return true
}

// Group returns the node group that a job has there, before anything is put on it.
func (v *Vacancy) Group() NodeGroup {
	group := NodeGroup{Model: v.Model, Count: 1, GPUOrder: v.GPUs}
	if v.Host != "" {
		group.Hosts = []string{v.Host}
	}
	return group
}

// FreeGPUs counts the free GPUs of a type. An empty type means any.
func (v *Vacancy) FreeGPUs(gpuType string) int {
	free := v.Room().GPUs
	if gpuType == "" || v.GPUs == nil {
		return free
	}
	typed, _ := First(v.GPUs, func(g GPUCount) bool { return g.Type == gpuType })
	return min(free, typed.Count)
}

// Placer puts one job on a cluster in any state, by the rules that placed it on the empty one.
type Placer interface {
	// On returns where the job lands among vacancies that are in the scheduler's order, or nil if they do not hold it.
	On(vacancies []*Vacancy) *Placement
	// Need returns what a host of a model must have left to be of any use. It reports false if no such host is.
	Need(model string) (Need, bool)
}

// Need is the least that a job takes of a host.
type Need struct {
	Resources
	// Idle says that the host must have no other job.
	Idle bool
}
