package drawing

// use is who has a part of a node. It is also the part's class.
type use string

const (
	taken use = "taken"
	yours use = "yours"
	idle  use = "idle"
	open  use = "open"
)

// uses is the order of a picture's layers, and of a division's stretches.
var uses = [...]use{taken, yours, idle, open}

// stretch is the units of one resource, from first up to end, that have one use.
type stretch struct{ first, end int64 }

// division is all the units of one resource, by use.
type division [len(uses)]stretch

// stretches divides a resource among a job's neighbours, what it asked for, the rest that it holds, and what is left.
func stretches(others, asked, held, all int64) division {
	asked = min(asked, held, all)
	others = min(others, all-asked)
	held = min(others+held, all)
	return division{{0, others}, {others, others + asked}, {others + asked, held}, {held, all}}
}

func (d division) all() int64 { return d[len(d)-1].end }

// within returns the division of so many units, from the one at first.
func (d division) within(first, count int64) division {
	for i, part := range d {
		d[i] = stretch{min(max(part.first-first, 0), count), min(max(part.end-first, 0), count)}
	}
	return d
}
