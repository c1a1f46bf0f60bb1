package slurm

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
)

// modelled are the options that a Request holds, in the order in which scripts list them.
var modelled = []option{
	text("job-name", 'J', job.FieldName, func(r *job.Request) *string { return &r.Name }),
	text("account", 'A', job.FieldProject, func(r *job.Request) *string { return &r.Project }),
	text("partition", 'p', job.FieldQueue, func(r *job.Request) *string { return &r.Queue }),
	text("qos", 'q', job.FieldQoS, func(r *job.Request) *string { return &r.QoS }),
	{name: "time", short: 't', field: job.FieldWalltime, read: readTime, write: writeTime, meant: meantTime},
	{name: "nodes", short: 'N', field: job.FieldNodes, read: readNodes, write: writeNodes, meant: meantCount},
	count("ntasks", 'n', job.FieldTasks, func(r *job.Request) *int { return &r.Slurm.Tasks }),
	count("ntasks-per-node", 0, job.FieldTasks, func(r *job.Request) *int { return &r.Slurm.TasksPerNode }),
	count("ntasks-per-gpu", 0, job.FieldTasks, func(r *job.Request) *int { return &r.Slurm.TasksPerGPU }),
	count("ntasks-per-core", 0, job.FieldTasks, func(r *job.Request) *int { return &r.Slurm.TasksPerCore }),
	count("cpus-per-task", 'c', job.FieldCPUs, func(r *job.Request) *int { return &r.Slurm.CPUsPerTask }),
	count("cpus-per-gpu", 0, job.FieldCPUs, func(r *job.Request) *int { return &r.Slurm.CPUsPerGPU }),
	count("threads-per-core", 0, job.FieldCPUs, func(r *job.Request) *int { return &r.Slurm.ThreadsPerCore }),
	{name: "hint", field: job.FieldCPUs, read: readHint, write: func(r *job.Request) string { return r.Slurm.Hint }, meant: meantHint},
	{name: "gres", field: job.FieldGPUs, read: readGres, write: writeGres, meant: meantGres},
	gpus("gpus", 'G', func(r *job.Request) *job.GPUCount { return &r.Slurm.GPUs }),
	gpus("gpus-per-node", 0, func(r *job.Request) *job.GPUCount { return &r.Slurm.GPUsPerNode }),
	gpus("gpus-per-task", 0, func(r *job.Request) *job.GPUCount { return &r.Slurm.GPUsPerTask }),
	memory("mem", func(r *job.Request) *job.Optional[job.Size] { return &r.Slurm.Mem }),
	memory("mem-per-cpu", func(r *job.Request) *job.Optional[job.Size] { return &r.Slurm.MemPerCPU }),
	memory("mem-per-gpu", func(r *job.Request) *job.Optional[job.Size] { return &r.Slurm.MemPerGPU }),
	features("constraint", 'C', func(r *job.Request) *string { return &r.Slurm.Constraint }),
	features("prefer", 0, func(r *job.Request) *string { return &r.Slurm.Prefer }),
	count("segment", 0, job.FieldArrangement, func(r *job.Request) *int { return &r.Slurm.Segment }),
	{name: "exclusive", takes: attachedValue, field: job.FieldSharing, read: readExclusive, write: writeExclusive},
	{name: "array", short: 'a', field: job.FieldArray, read: readArray, write: func(r *job.Request) string { return r.Array.String() }, meant: meantArray},
	text("mail-user", 0, job.FieldMail, func(r *job.Request) *string { return &r.Mail.Address }),
	{name: "mail-type", field: job.FieldMail, read: readMailType, write: writeMailType},
}

// Options returns the options that ask for a request.
func (Scheduler) Options(r job.Request) []directive.Option {
	var written []directive.Option
	for i := range modelled {
		o := &modelled[i]
		switch value := o.write(&r); {
		case value == "":
		case o.takes == attachedValue:
			written = append(written, directive.Option{Key: o.name, Words: []string{"--" + o.name}})
		default:
			written = append(written, directive.Option{Key: o.name, Words: []string{"--" + o.name + "=" + value}})
		}
	}
	if r.Slurm.SharesPerTask.Count > 0 {
		written = append(written, directive.Option{Key: sharesPerTask.name, Words: []string{"--" + tresPerTask + "=" + sharesPerTask.write(&r)}})
	}
	return written
}

// stored returns an option that keeps one parsed value in the request.
func stored[T any](o option, at func(*job.Request) *T, parse func(string) (T, error), format func(T) string) option {
	o.read = func(r *job.Request, value string) error {
		parsed, err := parse(value)
		if err == nil {
			*at(r) = parsed
		}
		return err
	}
	o.write = func(r *job.Request) string { return format(*at(r)) }
	o.clear = func(r *job.Request) { *at(r) = *new(T) }
	return o
}

func verbatim(value string) string { return value }

func text(name string, short byte, field job.Field, at func(*job.Request) *string) option {
	return stored(option{name: name, short: short, field: field}, at, func(value string) (string, error) { return value, nil }, verbatim)
}

func count(name string, short byte, field job.Field, at func(*job.Request) *int) option {
	return stored(option{name: name, short: short, field: field, meant: meantCount}, at,
		func(value string) (int, error) { return parseCount(value, 1) },
		func(n int) string { return strings.TrimPrefix(strconv.Itoa(n), "0") })
}

func gpus(name string, short byte, at func(*job.Request) *job.GPUCount) option {
	return stored(option{name: name, short: short, field: job.FieldGPUs, meant: meantGPUs}, at, parseGPUs, formatGPUs)
}

func memory(name string, at func(*job.Request) *job.Optional[job.Size]) option {
	return stored(option{name: name, field: job.FieldMemory, meant: meantMemory}, at,
		func(value string) (job.Optional[job.Size], error) {
			size, err := parseMemory(value)
			return job.Some(size), err
		},
		func(size job.Optional[job.Size]) string {
			if !size.Set {
				return ""
			}
			return formatMemory(size.Value)
		})
}

func features(name string, short byte, at func(*job.Request) *string) option {
	return stored(option{name: name, short: short, field: job.FieldHardware, meant: meantConstraint}, at,
		func(value string) (string, error) {
			_, err := parseConstraint(value)
			return value, err
		}, verbatim)
}

func readTime(r *job.Request, value string) error {
	limit, err := Time(value)
	if err == nil {
		r.Walltime, r.Slurm.Unlimited = job.Optional[time.Duration]{Value: limit, Set: limit > 0}, limit == 0
	}
	return err
}

func writeTime(r *job.Request) string {
	switch {
	case unlimited(*r):
		return "UNLIMITED"
	case r.Walltime.Set:
		return job.FormatClock(r.Walltime.Value)
	}
	return ""
}

func unlimited(r job.Request) bool {
	return r.Walltime.Value == 0 && (r.Walltime.Set || r.Slurm.Unlimited)
}

func readNodes(r *job.Request, value string) error {
	least, most, err := parseNodes(value)
	if err == nil {
		r.Slurm.MinNodes, r.Slurm.MaxNodes = least, most
	}
	return err
}

func writeNodes(r *job.Request) string {
	least, most := r.Slurm.MinNodes, r.Slurm.MaxNodes
	switch {
	case least == 0:
		return ""
	case most > least:
		return fmt.Sprintf("%d-%d", least, most)
	default:
		return strconv.Itoa(least)
	}
}

var hints = []string{job.HintNoMultithread, "multithread", "compute_bound", "memory_bound"}

func readHint(r *job.Request, value string) error {
	value = strings.ToLower(value)
	if !slices.Contains(hints, value) {
		return errors.New(job.List(hints, "or"))
	}
	r.Slurm.Hint = value
	return nil
}

func readGres(r *job.Request, value string) error {
	list, err := parseGres(value)
	if err != nil {
		return err
	}
	r.Slurm.Gres, r.Slurm.Shares = job.GPUCount{}, job.GPUShares{}
	if len(list.gpus) > 0 {
		r.Slurm.Gres = list.gpus[len(list.gpus)-1]
	}
	if len(list.shares) > 0 {
		r.Slurm.Shares = list.shares[len(list.shares)-1]
	}
	return nil
}

func writeGres(r *job.Request) string {
	gpus := ""
	if r.Slurm.Gres.Count > 0 {
		gpus = "gpu:" + formatGPUs(r.Slurm.Gres)
	}
	if r.Slurm.Shares.Count == 0 {
		return gpus
	}
	return strings.TrimPrefix(gpus+","+r.Slurm.Shares.Gres(), ",")
}

func readExclusive(r *job.Request, value string) error {
	switch strings.ToLower(value) {
	case "", "exclusive", "topo":
		r.Sharing = job.ExclusiveNodes
	case "user", "mcs", "oversubscribe":
		// These keep other people's jobs away, and allocate no more than was asked for.
		r.Sharing = ""
	default:
		return errors.New("no value, user or mcs")
	}
	return nil
}

func writeExclusive(r *job.Request) string {
	if r.Sharing.Exclusive() {
		return "exclusive"
	}
	return ""
}

func readArray(r *job.Request, value string) error {
	array, err := parseArray(value)
	if err == nil {
		r.Array = array
	}
	return err
}

var mailTypes = []string{
	"NONE", "BEGIN", "END", "FAIL", "ALL", "REQUEUE", "INVALID_DEPEND", "STAGE_OUT", "ARRAY_TASKS",
	"TIME_LIMIT", "TIME_LIMIT_90", "TIME_LIMIT_80", "TIME_LIMIT_50",
}

// readMailType adds to earlier types, unlike every other option. sbatch skips a name that it does not know if it knows another.
func readMailType(r *job.Request, value string) error {
	types := strings.Split(strings.ToUpper(value), ",")
	if !slices.ContainsFunc(types, func(t string) bool { return slices.Contains(mailTypes, t) }) {
		return errors.New("a list of BEGIN, END, FAIL or ALL")
	}
	has := func(name string) bool { return slices.Contains(types, name) || slices.Contains(types, "ALL") }
	m := &r.Mail
	m.Begin = m.Begin || has("BEGIN")
	m.End = m.End || has("END")
	m.Fail = m.Fail || has("FAIL")
	return nil
}

func writeMailType(r *job.Request) string {
	var types []string
	for i, wanted := range [...]bool{r.Mail.Begin, r.Mail.End, r.Mail.Fail} {
		if wanted {
			types = append(types, mailTypes[i+1])
		}
	}
	return strings.Join(types, ",")
}

// modelledOption returns the option of that name if a Request holds it, or nil.
func modelledOption(name string) *option {
	return job.Find(modelled, func(o *option) bool { return o.name == name })
}
