package dcgm

import (
	"context"
	"fmt"
	"time"
)

// Survey counts the whole GPUs that have a utilisation now, and those of them that have a job's id.
func (p *Prometheus) Survey(ctx context.Context, now time.Time) (gpus, withJob int, err error) {
	count := func(jobs string) (int, error) {
		found, err := p.query(ctx, fmt.Sprintf("count by (UUID, gpu) (%s)", p.Selector.wholeGPUs(utilisation, jobs)), now)
		return len(found), err
	}
	gpus, err = count(".*")
	if err != nil {
		return 0, 0, err
	}
	withJob, err = count(".+")
	return gpus, withJob, err
}
