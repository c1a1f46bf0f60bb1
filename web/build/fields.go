package build

import (
	"cmp"
	"strings"

	"gpuportal/internal/builder"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/web/drawing"
	"gpuportal/web/ui"
)

// rowFields returns a row's controls in the site's own terms. Those that do not apply are hidden, and keep their text.
func (v *view) rowFields(index int) (shown, hidden []ui.Field) {
	row := v.Form.Rows[index]
	add := func(key builder.Key, label, value string, asked bool) {
		f := v.rowField(builder.Slot{Key: key, Row: index}, cmp.Or(v.Label(key), label), value, "")
		f.Hint = ""
		if asked {
			shown = append(shown, f)
		} else {
			hidden = append(hidden, f)
		}
	}
	nodes := "Nodes"
	if v.traits().HasChunks && v.Form.Layout != string(job.Scatter) && !v.WritesTotals() {
		nodes = "Chunks"
	}
	add(builder.KeyNodes, nodes, row.Nodes, true)
	add(builder.KeyGPUs, "GPUs each", row.GPUs, v.Asks(builder.KeyGPUs))
	cpus := "Cores each"
	if !v.traits().HasChunks {
		cpus = "CPUs per task"
		add(builder.KeyTasks, "Tasks each", row.Tasks, true)
	}
	add(builder.KeyCPUs, cpus, row.CPUs, v.Asks(builder.KeyCPUs))
	add(builder.KeyMem, "Memory each", row.Mem, v.Asks(builder.KeyMem))
	return shown, hidden
}

func (v *view) ranksField(index int) ui.Field {
	label := "MPI ranks a chunk" + ofKind(index)
	if v.WritesTotals() {
		label = "MPI ranks a node"
	}
	return v.rowField(builder.Slot{Key: builder.KeyTasks, Row: index}, label, v.Form.Rows[index].Tasks, "")
}

func (v *view) threadsField(index int) ui.Field {
	return v.rowField(builder.Slot{Key: builder.KeyThreads, Row: index}, "Threads a rank"+ofKind(index), v.Form.Rows[index].Threads, "")
}

func ofKind(index int) string {
	if index == 0 {
		return ""
	}
	return ", kind " + job.Number(index+1)
}

func (v *view) optionsField() ui.Field {
	f := v.field(builder.KeyOptions, "Options for "+v.traits().Submit, v.Form.Options, "For what has no field here. They count in the price.")
	return like(f, v.traits().SampleOption)
}

// resourcesHint says what the blank fields stand for.
func (v *view) resourcesHint() string {
	model, defaults := v.Model(), v.Destination.Queue.Defaults
	var hints []string
	switch {
	case v.OmitsBlanks():
		hints = append(hints, "Blank fields are left out of the script, so "+v.Site.Scheduler.Title()+" or the other options decide them.")
	case !v.HasGPUs():
	case v.Hardware.Shares != "":
		pool := builder.SharePool(v.Hardware)
		hints = append(hints, job.Count(pool.PerGPU(), pool.Kind.Noun())+" make one GPU, and other jobs may use the rest of it. "+
			"Blank fields take the same part of the node.")
	case !v.Asks(builder.KeyCPUs) && defaults.CPUsPerGPU > 0:
		hints = append(hints, "Each GPU brings "+drawing.Resources(v.Site, model, job.Resources{CPUs: defaults.CPUsPerGPU, Mem: defaults.MemPerGPU})+".")
	case v.HoldsWholeNodes():
		hints = append(hints, "A job here holds whole nodes. Blank fields share them out among its tasks.")
	default:
		share := v.Share(1)
		share.GPUs = 0
		hint := "Blank fields take " + drawing.Resources(v.Site, model, share) + " for each GPU."
		if v.SizeIsAssumed() {
			hint = "The size of these nodes is assumed, so blank fields ask for a modest " + drawing.Resources(v.Site, model, share) + " for each GPU."
		}
		hints = append(hints, hint)
	}
	if v.WritesTotals() {
		hints = append(hints, "The script asks for the totals, and a job on several nodes takes all their cores.")
	}
	if v.TasksGoToSrun() {
		hints = append(hints, "This site's sbatch takes no task counts, so they go on the srun line.")
	}
	return strings.Join(hints, " ")
}

var layouts = []ui.Option{
	{Value: string(job.Scatter), Label: "One chunk on each node (scatter)"},
	{Value: string(job.Free), Label: "Wherever chunks fit (free)"},
	{Value: string(job.Pack), Label: "All chunks on one node (pack)"},
	{Value: string(job.VScatter), Label: "One chunk on each vnode, or piece of a node (vscatter)"},
}

func (v *view) layouts() []ui.Option {
	if v.OmitsBlanks() {
		return append([]ui.Option{{Label: "As the server chooses"}}, layouts...)
	}
	return layouts
}

func (v *view) layoutTitle() string {
	for _, layout := range v.layouts() {
		if layout.Value == v.Form.Layout {
			return strings.ToLower(layout.Label)
		}
	}
	return v.Form.Layout
}

func (v *view) layoutNeedsALook() bool {
	for i := range v.Form.Rows {
		if v.ranksField(i).Fault != "" || v.threadsField(i).Fault != "" {
			return true
		}
	}
	return len(v.Form.Rows) > 1 || v.anyFault(builder.KeyLayout)
}

func (v *view) projectField() ui.Field {
	hint := "Your account"
	switch v.Site.Rules.ProjectOption {
	case site.GroupList:
		hint = "Your project's group ID"
	case site.Project:
		hint = "Your project's code"
	case site.Account:
	}
	if v.chargesSoleProject() {
		hint = v.available(v.funds())
	}
	return v.field(builder.KeyProject, "Charge to", v.Form.Project, hint)
}

var shells = []ui.Option{{Value: "", Label: "bash"}, {Value: string(job.Csh), Label: "csh"}}

func (v *view) launcherField() (ui.Field, []ui.Option) {
	f := v.field(builder.KeyLauncher, "Start it with", v.Form.Launcher, "")
	options := []ui.Option{
		{}, {Value: string(job.Plain), Label: "Nothing"}, {Value: string(job.MPI), Label: "MPI"}, {Value: string(job.Torchrun), Label: "torchrun"},
		{Value: string(job.Verbatim), Label: "Nothing, and add no lines"},
	}
	for _, option := range options[1:] {
		if option.Value == f.Placeholder {
			options[0].Label = "Auto: " + strings.Replace(option.Label, "Nothing", "nothing", 1)
		}
	}
	f.Placeholder = ""
	return f, options
}

func (v *view) presetOptions() []ui.Option {
	options := []ui.Option{{Label: "None"}}
	for _, preset := range v.Presets() {
		label := preset.Title
		if preset.Recommended {
			label += " (recommended)"
		}
		options = append(options, ui.Option{Value: preset.Name, Label: label})
	}
	// The choice is kept for a return to hardware that has it.
	if kept := v.Site.Preset(v.Form.Preset); kept != nil && v.Launch.Preset == "" {
		options = append(options, ui.Option{Value: kept.Name, Label: kept.Title + " (not on this hardware)"})
	}
	return options
}

var mailEvents = []ui.Option{{Value: builder.MailOnBegin, Label: "starts"}, {Value: builder.MailOnEnd, Label: "ends"}, {Value: builder.MailOnFail, Label: "fails"}}
