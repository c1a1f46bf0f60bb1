// Package drawing draws a node and a job's part of it: the job's own, held but idle, open to others, and already taken.
package drawing

import (
	"context"
	"io"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Measures of the drawing, in its own units.
const (
	width      = 244.0
	margin     = 6.0
	gap        = 5.0
	between    = 3.0
	gpuHeight  = 24.0
	memHeight  = 8.0
	leastPitch = 6.4
	mostPitch  = 10.0
	// Past these counts, a vnode's GPUs and CPUs are drawn as bars.
	mostGPUs = 16
	mostCPUs = 512
	// Past this count, a node is drawn as one vnode.
	mostVnodes = 8
)

// usualSize is room for the SVG of most nodes, in bytes.
const usualSize = 1280

// picture is a node laid out.
type picture struct {
	height float64
	layers [len(uses)]layer
	pitch  float64
}

func layOut(m *site.Model, l look) *picture {
	vnodes, capacity := l.Vnodes, m.Vnode()
	if len(vnodes) > mostVnodes {
		vnodes, capacity = []job.Vnode{l.Node()}, m.Node()
	}
	p := new(picture)
	for i := range p.layers {
		p.layers[i] = layer{make([]byte, 0, usualSize/4), make([]byte, 0, usualSize/12)}
	}
	column := (width - 2*margin - gap*float64(len(vnodes)-1)) / float64(len(vnodes))
	for i, v := range vnodes {
		x, y := margin+float64(i)*(column+gap), margin
		others := l.others.vnodes[i]
		gpus := stretches(int64(others.GPUs), int64(v.Asked.GPUs), int64(v.Held.GPUs), int64(capacity.GPUs))
		cpus := stretches(int64(others.CPUs), int64(v.Asked.CPUs), int64(v.Held.CPUs), int64(capacity.CPUs))
		memory := stretches(int64(others.Mem), int64(v.Asked.Mem), int64(v.Held.Mem), int64(capacity.Mem))
		if capacity.GPUs > 0 {
			if l.Shares.Count > 0 {
				p.drawShares(m, l, x, y, column)
			} else {
				p.drawGPUs(gpus, i*capacity.GPUs, x, y, column)
			}
			y += gpuHeight + gap
		}
		y = gap + p.drawCPUs(cpus, m.Threads(), x, y, column)
		p.drawBar(memory, x, y, column, memHeight)
		p.height = y + memHeight + margin
	}
	return p
}

func (p *picture) drawBar(parts division, x, y, length, height float64) {
	scale := length / float64(parts.all())
	for i, part := range parts {
		if part.end > part.first {
			p.layers[i].addBox(x+float64(part.first)*scale, y, float64(part.end-part.first)*scale, height)
		}
	}
}

func (p *picture) drawGPUs(parts division, firstNumber int, x, y, length float64) {
	count := parts.all()
	if count > mostGPUs {
		p.drawBar(parts, x, y, length, gpuHeight)
		return
	}
	const roomForWord = 40.0
	step := (length + between) / float64(count)
	for i, part := range parts {
		for gpu := part.first; gpu < part.end; gpu++ {
			left := x + float64(gpu)*step
			p.layers[i].addBox(left, y, step-between, gpuHeight)
			p.layers[i].addGPUNumber(firstNumber+int(gpu), step > roomForWord, left+(step-between)/2, y+gpuHeight/2)
		}
	}
}

// drawCPUs sets cores side by side with their threads stacked, and returns where they end.
func (p *picture) drawCPUs(parts division, threadsPerCore int, x, y, length float64) float64 {
	if parts.all() > mostCPUs {
		p.drawBar(parts, x, y, length, gpuHeight)
		return y + gpuHeight
	}
	threads := int64(threadsPerCore)
	cores := parts.all() / threads
	perRow := coresPerRow(cores, int64(length/leastPitch))
	p.pitch = min(mostPitch, (length+1)/float64(perRow))
	for rowStart := int64(0); rowStart < cores; rowStart += perRow {
		for thread := range threads {
			for i, part := range parts {
				// Thread t of core c is CPU c × threads + t.
				firstCore := max(rowStart, (part.first-thread+threads-1)/threads)
				endCore := min(rowStart+perRow, (part.end-thread+threads-1)/threads)
				if endCore > firstCore {
					p.layers[i].addCPUs(x+float64(firstCore-rowStart)*p.pitch, y+p.cell()/2, float64(endCore-firstCore-1)*p.pitch+p.cell())
				}
			}
			y += p.pitch
		}
		if threads > 1 && rowStart+perRow < cores {
			y += gap / 2
		}
	}
	return y - (p.pitch - p.cell())
}

// coresPerRow prefers rows that are all full.
func coresPerRow(cores, most int64) int64 {
	for n := most; n > most/2; n-- {
		if cores%n == 0 {
			return n
		}
	}
	return min(cores, most)
}

// cell is the side of one CPU's square.
func (p *picture) cell() float64 { return p.pitch - 1.2 }

// viewBox is the attribute that fits the drawing.
func (p *picture) viewBox() string {
	return string(appendLengths(nil, []string{"0 0 ", " "}, width, p.height))
}

// Render writes the SVG of the node's case and of all that is in it.
func (p *picture) Render(_ context.Context, w io.Writer) error {
	svg := appendLengths(make([]byte, 0, usualSize), []string{`<rect class="case" x=".5" y=".5" rx="7" width="`, `" height="`}, width-1, p.height-1)
	svg = append(svg, `"/>`...)
	for i, u := range uses {
		svg = p.layers[i].appendTo(svg, u, p.cell(), p.pitch)
	}
	_, err := w.Write(svg)
	return err
}
