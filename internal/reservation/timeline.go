package reservation

import "time"

// Slot is where and when one job runs.
type Slot struct {
	// Row is the job's place in the work.
	Row int
	// Start and End count from the start of the blocks. End includes the margin.
	Start, End time.Duration
	// Nodes ascend, and count from zero through one block after another.
	Nodes []int
	// Blocks are the places in the booking of the blocks that hold those nodes.
	Blocks []int
}

// Timeline puts every job on its nodes, in order of start.
func (o *Option) Timeline() []Slot {
	freeAt := make([]seconds, o.Nodes())
	slots := make([]Slot, len(o.packing))
	for i, job := range o.packing {
		slots[i] = Slot{Row: job.task, Start: job.start.duration(), End: job.end.duration()}
		for _, s := range job.shares {
			slots[i].Blocks = append(slots[i].Blocks, s.domain)
			for node, needed := o.Booking[:s.domain].Nodes(), s.nodes; needed > 0; node++ {
				if freeAt[node] <= job.start {
					slots[i].Nodes = append(slots[i].Nodes, node)
					freeAt[node] = job.end
					needed--
				}
			}
		}
	}
	return slots
}
