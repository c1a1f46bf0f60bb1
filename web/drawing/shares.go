package drawing

import (
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

func sharesPerGPU(m *site.Model, group job.NodeGroup) int {
	return m.PoolsFor(group.Shares)[0].PerGPU()
}

// drawShares fills as much of each GPU as the job's shares and its neighbours' take of it.
func (p *picture) drawShares(m *site.Model, l look, x, y, length float64) {
	gpus, perGPU := m.Node().GPUs, int64(sharesPerGPU(m, l.NodeGroup))
	own := int64(l.Shares.Count)
	parts := stretches(int64(l.others.shares), own, max(own, int64(l.Node().Held.GPUs)*perGPU), int64(gpus)*perGPU)
	if gpus > mostGPUs {
		p.drawBar(parts, x, y, length, gpuHeight)
		return
	}
	step := (length + between) / float64(gpus)
	for gpu := range gpus {
		p.drawBar(parts.within(int64(gpu)*perGPU, perGPU), x+float64(gpu)*step, y, step-between, gpuHeight)
	}
}
