package job

import "time"

// Demand is one job as a queue's limits see it. What is not Set passes every limit.
type Demand struct {
	Walltime   Optional[time.Duration]
	Chunks     Optional[int]
	CPUs, GPUs Optional[int]
	Mem        Optional[Size]
	// Jobs counts the tasks of an array.
	Jobs int
}
