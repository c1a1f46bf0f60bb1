package reservation

import (
	"time"

	"gpuportal/internal/job"
)

// Option is a booking that holds the work.
type Option struct {
	Booking
	// Finish is when the last job ends, margin included, and End when the longest block does.
	Finish, End time.Time
	// Late says that it misses the deadline.
	Late bool

	// The work's own GPU-seconds leave out the margin, and the GPUs of a node that a job did not ask for.
	usedGPUSeconds, paidGPUSeconds int64
	packing                        packing
}

func (p *Plan) option(s schedule) *Option {
	gpus := p.gpusPerNode(s.booking[0].Offer)
	length := s.packing.length()
	o := &Option{
		Booking: s.booking, Finish: p.at(length), End: p.Start.Add(s.booking[0].Length()), Late: length > p.inTime(s.booking[0].Days),
		usedGPUSeconds: p.Work.gpuSeconds(gpus), packing: s.packing,
	}
	for _, block := range s.booking {
		o.paidGPUSeconds += int64(block.Offer.Nodes*gpus) * int64(block.Length()/time.Second)
	}
	return o
}

// GPUHours returns how many the work uses.
func (o *Option) GPUHours() job.Amount {
	return job.Whole(o.usedGPUSeconds).Div(job.Whole(3600)).Round(job.ChargePlaces)
}

// UsedPercent returns the share of what is paid for that the work uses.
func (o *Option) UsedPercent() job.Amount { return Percent(o.usedGPUSeconds, o.paidGPUSeconds) }

// IdleCost returns the part of the price that runs no work.
func (o *Option) IdleCost() job.Amount {
	return o.Price().Mul(job.Whole(o.paidGPUSeconds - o.usedGPUSeconds)).Div(job.Whole(o.paidGPUSeconds)).Round(job.ChargePlaces)
}

// PerGPUHour returns the whole price over the GPU-hours that are used.
func (o *Option) PerGPUHour() job.Amount {
	return o.Price().Mul(job.Whole(3600)).Div(job.Whole(o.usedGPUSeconds)).Round(job.ChargePlaces)
}

// ListPerGPUHour returns the whole price over the GPU-hours that are paid for.
func (o *Option) ListPerGPUHour() job.Amount {
	return o.Price().Mul(job.Whole(3600)).Div(job.Whole(o.paidGPUSeconds)).Round(job.ChargePlaces)
}

// Percent returns a share to one decimal place.
func Percent(part, whole int64) job.Amount {
	return job.Whole(part).Mul(job.Whole(100)).Div(job.Whole(whole)).Round(1)
}
