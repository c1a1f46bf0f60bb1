package builder

import (
	"cmp"
	"slices"

	"gpuportal/internal/site"
)

// reluctance ranks a queue for a user who has not chosen one. The builder takes the lowest.
func reluctance(s *site.Site, q *site.Queue, h site.Hardware, project string) int {
	switch {
	case q.Closed:
		return 5
	case !q.Runs():
		return 4
	case q.Hidden || len(q.Groups) > 0:
		return 3
	case !q.OpenTo(project):
		return 2
	case len(h.Models[0].GPUs) > 0 && takesNoGPUs(s, q):
		return 1
	}
	return 0
}

func takesNoGPUs(s *site.Site, q *site.Queue) bool {
	own, _ := s.QoSOrder(site.Destination{Queue: q})
	return q.Limits.NoGPUs || own != nil && own.Limits.NoGPUs
}

// firstQueue returns the queue that a job which names none goes to: of those that are most open, the default or else the first.
func (j *Job) firstQueue(queues []*site.Queue) *site.Queue {
	rank := func(q *site.Queue) int {
		switch own := 2 * reluctance(j.Site, q, j.Hardware, j.Form.Project); {
		case q.Default && j.OmitsBlanks(): // The choice is the scheduler's.
			return -1
		case q.Default:
			return own
		default:
			return own + 1
		}
	}
	return slices.MinFunc(queues, func(a, b *site.Queue) int { return cmp.Compare(rank(a), rank(b)) })
}

// mostOpen returns those of the choices that have a queue as open as any.
func mostOpen(s *site.Site, choices []site.Hardware, project string) []site.Hardware {
	var best []site.Hardware
	least := 0
	for _, h := range choices {
		queue := slices.MinFunc(queuesFor(s, h), func(a, b *site.Queue) int {
			return cmp.Compare(reluctance(s, a, h, project), reluctance(s, b, h, project))
		})
		switch own := reluctance(s, queue, h, project); {
		case best == nil || own < least:
			best, least = []site.Hardware{h}, own
		case own == least:
			best = append(best, h)
		}
	}
	return best
}
