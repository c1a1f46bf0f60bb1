package builder

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/site"
)

// Choices returns the hardware that some queue serves, GPUs first and then shares of them.
func Choices(s *site.Site) []site.Hardware {
	var withGPUs, without []site.Hardware
	for _, h := range s.Hardware() {
		switch {
		case len(queuesFor(s, h)) == 0:
		case len(h.Models[0].GPUs) > 0:
			withGPUs = append(withGPUs, h)
		default:
			without = append(without, h)
		}
	}
	return slices.Concat(withGPUs, shareChoices(s, withGPUs), without)
}

func queuesFor(s *site.Site, h site.Hardware) []*site.Queue {
	return job.Where(s.Queues, func(q *site.Queue) bool { return q.TakesSubmissions() && s.LeadsTo(q, h) })
}

// MostOpenQueue returns the queue that opens one of the Choices to the most users.
func MostOpenQueue(s *site.Site, h site.Hardware) *site.Queue {
	return slices.MinFunc(queuesFor(s, h), site.OpenFirst)
}

// Queues returns the queues that a user may submit to, and that serve the chosen hardware or route jobs to it.
func (j *Job) Queues() []*site.Queue { return queuesFor(j.Site, j.Hardware) }

// Presets returns the software that runs on the chosen hardware.
func (j *Job) Presets() []*site.Preset {
	return job.Where(j.Site.Presets, func(p *site.Preset) bool {
		return !slices.ContainsFunc(j.Hardware.Models, func(m *site.Model) bool { return !p.RunsOn(m.Name) })
	})
}

// DestinationIn returns the destination that choosing a queue leads to: the job keeps its QoS if the queue allows it.
func (j *Job) DestinationIn(queue *site.Queue) site.Destination {
	destination := site.Destination{Queue: queue}
	for i := range j.Site.QoS {
		switch qos := &j.Site.QoS[i]; {
		case !queue.AllowsQoS(qos.Name):
		case qos.Name == j.Form.QoS:
			return site.Destination{Queue: queue, QoS: qos}
		case destination.QoS == nil || qos.Default || !destination.QoS.Offered() && qos.Offered():
			destination.QoS = qos
		}
	}
	return destination
}

// anyHardware names none, and leaves the choice to the scheduler.
func anyHardware(s *site.Site) site.Hardware {
	return site.Hardware{Name: AnyHardware, Title: "Whatever fits", Models: job.Each(s.Names(site.ToModel), s.Model)}
}

func (j *Job) readHardware() {
	if j.Form.Hardware == AnyHardware {
		j.Choices = append(slices.Clip(j.Choices), anyHardware(j.Site))
	}
	at := slices.IndexFunc(j.Choices, func(h site.Hardware) bool { return h.Name == j.Form.Hardware })
	j.Hardware = j.Choices[max(0, at)]
	if at < 0 && j.Form.Hardware != "" {
		names := job.Each(j.Choices, func(h site.Hardware) string { return h.Name })
		j.fault(Slot{Key: KeyHardware}, fmt.Sprintf("%s has no hardware called %s. It has %s", j.Site.Name, job.Quote(j.Form.Hardware), job.List(names, "and")))
		return
	}
	j.Form.Hardware = j.Hardware.Name
}

// readDestination moves the job to another queue or QoS where its own cannot be had, as after a change of hardware, and says so.
func (j *Job) readDestination() {
	queues := j.Queues()
	j.readEntrance()
	name, _, namesServer := strings.Cut(j.Form.Queue, "@")
	at := slices.IndexFunc(queues, func(q *site.Queue) bool { return q.Name == name })
	if at < 0 {
		at = slices.Index(queues, j.firstQueue(queues))
		if name != "" {
			j.echo(Slot{Key: KeyQueue}, fmt.Sprintf("This hardware has no queue %s, so the job goes to %s.", job.Quote(name), queues[at].Name))
		}
	}
	j.Destination = j.DestinationIn(queues[at])
	j.readQoS()
	queue := j.Destination.Queue
	if j.OmitsBlanks() && name == "" && queue.Default {
		return
	}
	j.Form.Queue = queue.Name
	if queue.Routed {
		return
	}
	j.Request.Queue = queue.Name
	server := j.Site.Server(queue.Server).Name
	switch {
	case !scheduler.TraitsOf(j.Site.Scheduler).NamesServer:
	case namesServer:
		j.Form.Queue, j.Request.Server = queue.Name+"@"+server, server
	case len(j.Site.Servers) > 1 && !j.OmitsBlanks():
		j.Request.Server = server
	}
}

func (j *Job) readQoS() {
	qos := j.Destination.QoS
	if qos == nil || j.OmitsBlanks() && j.Form.QoS == "" && qos.Default {
		j.Form.QoS = ""
		return
	}
	if j.Form.QoS != "" && j.Form.QoS != qos.Name {
		j.echo(Slot{Key: KeyQoS}, fmt.Sprintf("%s has no QoS %s, so the job uses %s.", j.Destination.Queue.Name, job.Quote(j.Form.QoS), qos.Name))
	}
	j.Form.QoS, j.Request.QoS = qos.Name, qos.Name
}

func (j *Job) readSharing() {
	sharing := choose(j, KeyShare, j.Form.Share, scheduler.For(j.Site).Sharings()...)
	if j.OmitsBlanks() && j.Form.Share == "" && !sharing.Exclusive() {
		return
	}
	j.Form.Share = cmp.Or(j.Form.Share, string(sharing))
	j.Request.Sharing = sharing
}
