package reservation

import "slices"

// tile is some nodes for some time. Jobs cannot cover more whole tiles than the domains have, whatever the packing.
type tile struct {
	width int
	time  seconds
	// all counts the tiles of every job that have no place yet, and bound those of the jobs that stay inside one domain.
	all, bound int64
}

// tilesOf counts the tiles of every size that the tasks suggest, beginning with the finest.
func tilesOf(tasks []task) []tile {
	widths, times := []int{1}, []seconds{1}
	for _, t := range tasks {
		widths = append(widths, t.nodes)
		times = append(times, t.time)
	}
	slices.Sort(widths)
	slices.Sort(times)
	widths, times = slices.Compact(widths), slices.Compact(times)
	var tiles []tile
	for _, width := range widths {
		for _, time := range times {
			next := tile{width: width, time: time}
			for _, t := range tasks {
				covered := int64(t.nodes/width*t.count) * int64(t.time/time)
				next.all += covered
				if t.bound {
					next.bound += covered
				}
			}
			if !next.placed() {
				tiles = append(tiles, next)
			}
		}
	}
	return tiles
}

func (t tile) placed() bool { return t.all <= 0 && t.bound <= 0 }

// turns counts how often the tile's time fits into a domain's.
func (t tile) turns(d domain) int64 { return int64(d.limit / t.time) }

// less takes off the tiles of a domain. A job that spreads may add what is left over of the nodes before it, which last as long.
func (t tile) less(d domain, nodesBefore int) tile {
	turns := t.turns(d)
	t.all -= int64((nodesBefore%t.width+d.size)/t.width) * turns
	t.bound -= int64(d.size/t.width) * turns
	return t
}

// mayFit is false only if there is certainly no packing.
func (p puzzle) mayFit() bool {
	for _, t := range p.tiles {
		nodes := 0
		for _, d := range p.domains {
			if t.placed() {
				break
			}
			t = t.less(d, nodes)
			nodes += d.size
		}
		if !t.placed() {
			return false
		}
	}
	return true
}
