package builder

import (
	"slices"
	"strings"

	"gpuportal/internal/job"
)

// spelling is a Slurm option that a field can stand for in place of its usual one, so that a script keeps its own.
type spelling struct {
	key           Key
	option, label string
	// inAll says that it counts for the whole job, and not for each node.
	inAll bool
	// One of count and size gives its place in a request.
	count func(*job.SlurmRequest) *int
	size  func(*job.SlurmRequest) *job.Optional[job.Size]
}

var spellings = []spelling{
	{key: KeyGPUs, option: "gpus-per-node", label: "GPUs each", count: func(r *job.SlurmRequest) *int { return &r.GPUsPerNode.Count }},
	{key: KeyGPUs, option: "gpus", label: "GPUs in all", inAll: true, count: func(r *job.SlurmRequest) *int { return &r.GPUs.Count }},
	{key: KeyTasks, option: "ntasks", label: "Tasks in all", inAll: true, count: func(r *job.SlurmRequest) *int { return &r.Tasks }},
	{key: KeyCPUs, option: "cpus-per-gpu", label: "CPUs per GPU", count: func(r *job.SlurmRequest) *int { return &r.CPUsPerGPU }},
	{key: KeyMem, option: "mem-per-cpu", label: "Memory per CPU", size: func(r *job.SlurmRequest) *job.Optional[job.Size] { return &r.MemPerCPU }},
	{key: KeyMem, option: "mem-per-gpu", label: "Memory per GPU", size: func(r *job.SlurmRequest) *job.Optional[job.Size] { return &r.MemPerGPU }},
}

func (r *Row) text(key Key) *string {
	fields := r.fields()
	return fields[slices.IndexFunc(fields[:], func(f field) bool { return f.key == key })].text
}

// spellingOf returns the option that a field stands for, or nil for its usual one. A blank that takes a default takes the usual one.
func (j *Job) spellingOf(key Key) *spelling {
	for i := range spellings {
		s := &spellings[i]
		if s.key == key && slices.Contains(strings.Fields(j.Form.Spelling), s.option) && j.allows(s) && (j.OmitsBlanks() || !blank(*j.Form.Rows[0].text(key))) {
			return s
		}
	}
	return nil
}

func (j *Job) allows(s *spelling) bool {
	if s.key == KeyGPUs && j.Hardware.Shares != "" {
		return false
	}
	return !j.Asks(KeyLayout) && j.Asks(s.key) && !j.Site.Rules.Forbids(s.option) && (s.key != KeyTasks || !j.TasksGoToSrun())
}

// Label returns what a field of the first row is called if it stands for another option than its usual one, and otherwise nothing.
func (j *Job) Label(key Key) string {
	if key == KeyGPUs && j.Hardware.Shares != "" {
		return j.Hardware.Shares.Title() + " each"
	}
	if s := j.spellingOf(key); s != nil {
		return s.label
	}
	return ""
}

// onEachNode turns a count that is for the whole job into the most that one node has.
func (j *Job) onEachNode(key Key, count, nodes int) int {
	if s := j.spellingOf(key); s != nil && s.inAll {
		return (count + max(1, nodes) - 1) / max(1, nodes)
	}
	return count
}

// respell moves each field's value from its usual option to the one that it stands for, and reports whether there was any.
func (j *Job) respell(r *job.SlurmRequest, others job.SlurmRequest) (respelt bool) {
	for _, key := range [...]Key{KeyGPUs, KeyTasks, KeyCPUs, KeyMem} {
		s := j.spellingOf(key)
		text := *j.Form.Rows[0].text(key)
		if s == nil || blank(text) {
			continue
		}
		respelt = true
		if key == KeyMem {
			*s.size(r), r.Mem = r.Mem, others.Mem
			continue
		}
		*s.count(r), _ = job.ParseCount(text, 0) // Any fault has been recorded.
		switch key {
		case KeyGPUs:
			r.Gres = others.Gres
		case KeyTasks:
			r.TasksPerNode = others.TasksPerNode
		default:
			r.CPUsPerTask = others.CPUsPerTask
		}
	}
	return respelt
}

// takeSpelt fills each field that is still blank from another option for the same, and takes that out of the request.
func (f *Form) takeSpelt(j *Job, r *job.SlurmRequest) {
	var options []string
	for i := range spellings {
		s, text := &spellings[i], f.Rows[0].text(spellings[i].key)
		// A type that the hardware does not give must stay with its option.
		typed := s.key == KeyGPUs && r.GPUs.Type+r.GPUsPerNode.Type != ""
		switch {
		case *text != "" || !j.allows(s) || typed:
			continue
		case s.count != nil && *s.count(r) > 0:
			*text, *s.count(r) = countText(*s.count(r)), 0
		case s.size != nil && s.size(r).Value > 0:
			*text, *s.size(r) = sizeText(s.size(r).Value), job.Optional[job.Size]{}
		default:
			continue
		}
		options = append(options, s.option)
	}
	f.Spelling = strings.Join(options, " ")
}
