package drawing

import (
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

func sharesPerGPU(m *site.Model, group job.NodeGroup) int {
	return m.PoolsFor(group.Shares)[0].PerGPU()
}

// drawShares fills as much of each GPU as the job's shares take of it.
func (p *picture) drawShares(m *site.Model, group job.NodeGroup, x, y, length float64) {
	gpus, perGPU, left := m.Node().GPUs, int64(sharesPerGPU(m, group)), int64(group.Shares.Count)
	held := int64(group.Node().Held.GPUs) * perGPU
	if gpus > mostGPUs {
		p.drawBar(stretches(left, max(left, held), int64(gpus)*perGPU), x, y, length, gpuHeight)
		return
	}
	step := (length + between) / float64(gpus)
	for gpu := range gpus {
		p.drawBar(stretches(left, max(left, held), perGPU), x+float64(gpu)*step, y, step-between, gpuHeight)
		left = max(0, left-perGPU)
	}
}
