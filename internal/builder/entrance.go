package builder

import (
	"fmt"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// readEntrance puts a routing queue in the place of a queue that takes only routed jobs, and says so.
func (j *Job) readEntrance() {
	name, _, _ := strings.Cut(j.Form.Queue, "@")
	q := job.Find(j.Site.Queues, func(q *site.Queue) bool {
		return q.Name == name && !q.TakesSubmissions() && j.Site.LeadsTo(q, j.Hardware)
	})
	if q == nil {
		return
	}
	entrances := j.Site.Entrances(q)
	if len(entrances) > 0 {
		j.Form.Queue = entrances[0].Name + strings.TrimPrefix(j.Form.Queue, name)
		j.echo(Slot{Key: KeyQueue}, fmt.Sprintf("%s takes only routed jobs, so this one is submitted to %s.", name, entrances[0].Name))
	}
}
