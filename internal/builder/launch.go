package builder

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
)

// The codes that only the builder raises.
const (
	CodeNoProgram       job.Code = "no_program"
	CodeSeveralPrograms job.Code = "several_programs"
	CodeUnstartedTasks  job.Code = "unstarted_tasks"
)

func (j *Job) readLaunch() {
	form, launch := &j.Form, &j.Launch
	launch.Shell = choose(j, KeyShell, form.Shell, job.Bash, job.Csh)
	launch.Setup, launch.Command = form.Setup, form.Command
	usual := job.Plain
	// Where sbatch takes no task counts, each GPU brings the cores for a task of its own.
	if j.Nodes() > 1 || j.TasksGoToSrun() && j.rows[0].gpus > 1 || slices.ContainsFunc(j.rows, func(row counts) bool { return row.tasks > 1 }) {
		usual = job.MPI
	}
	switch preset := j.Site.Preset(form.Preset); {
	case slices.Contains(j.Presets(), preset):
		launch.Preset, usual = preset.Name, cmp.Or(preset.Launcher, usual)
	case form.Preset != "":
		j.echo(Slot{Key: KeyPreset}, fmt.Sprintf("The software %s is not on this hardware, so none is loaded.", job.Quote(form.Preset)))
	}
	slot := Slot{Key: KeyLauncher}
	j.note(slot, func(r *Reading) { r.Default = string(usual) })
	launch.Launcher = choose(j, KeyLauncher, form.Launcher, usual, job.Plain, job.MPI, job.Torchrun, job.Verbatim)
	if j.Reading(KeyCommand, 0).Fault == "" {
		j.work = directive.ReadWork(*launch)
	}
	switch {
	case launch.Launcher == job.Verbatim && strings.HasPrefix(launch.Command, "#!"):
		j.echo(Slot{Key: KeyShell}, "The first line of your command takes the place of this.")
	case launch.Launcher == job.Verbatim:
	case j.work.Own != nil:
		j.echo(slot, "Your command has "+j.work.Own.Name+", so no launcher is added.")
	}
}

// processesOn returns how many processes the script starts on each of a row's nodes if its tasks are left blank, and so
// how many tasks it asks for.
func (j *Job) processesOn(row counts) int {
	own, launcher := j.work.Own, j.work.StartedBy(j.Launch.Launcher)
	switch {
	case launcher == job.Plain, launcher == job.Verbatim:
		return 1
	case own != nil && own.Count > 0:
		return min(job.MaxCount, (own.Count-1)/j.Nodes()+1)
	case own != nil && (own.Ranks && own.PerGPU || j.startsOneOnEachNode()):
		return 1
	}
	return max(1, row.gpus)
}

// startsOneOnEachNode reports a launcher of the user's that neither sbatch nor its own options give a count to.
func (j *Job) startsOneOnEachNode() bool {
	return j.TasksGoToSrun() && j.work.Own != nil && j.work.Own.Name == "srun" && j.work.Own.Bare
}

// checkLaunch warns of a script that may not start what was meant.
func (j *Job) checkLaunch() []job.Finding {
	work, launcher := j.work, j.Launch.Launcher
	if j.Request.Interactive || launcher == job.Verbatim || work.Code == "" {
		return nil
	}
	warn := func(code job.Code, format string, args ...any) []job.Finding {
		return []job.Finding{job.Warnf(code, job.FieldCommand, format, args...)}
	}
	switch {
	case work.Fault != nil && (j.Launch.Shell != job.Csh || launcher != job.Plain):
		return warn(job.CodeShellSyntax, "The command cannot be read as shell code (%s), so it stands as you typed it, with no launcher.", work.Fault)
	case work.Fault != nil:
		return nil
	case len(work.Programs) == 0 && launcher != job.Plain:
		return warn(CodeNoProgram, "The command names no program that a launcher could start, so it has none. Add your program, or write the launcher yourself.")
	case len(work.Programs) > 1 && work.Takes() && launcher != job.Plain:
		return warn(CodeSeveralPrograms, "The launcher starts %s, the first of %s, and the others run once. "+
			"To start another, write the launcher in front of it yourself.", job.Quote(work.Programs[0].Name), job.Count(len(work.Programs), "program"))
	}
	if p := j.Estimate.Placement; p != nil && p.Totals().Nodes > 1 && work.StartedBy(launcher) == job.Plain {
		return warn(estimate.CodeFirstNodeOnly, "The job pays for %s, and with no launcher the command runs only on the first. It must start work on the others itself.",
			job.Count(p.Totals().Nodes, "node"))
	}
	return j.checkTasksStart()
}

// checkTasksStart warns where typed tasks are not the processes that are started.
func (j *Job) checkTasksStart() []job.Finding {
	asked, gpus := 0, 0
	for _, row := range j.rows {
		asked += max(1, row.nodes) * max(1, row.tasks)
		gpus += max(1, row.nodes) * row.gpus
	}
	asked = cmp.Or(j.Request.Slurm.Tasks, asked)
	gpus = cmp.Or(j.Request.Slurm.GPUs.Count, gpus)
	own, launcher := j.work.Own, j.work.StartedBy(j.Launch.Launcher)
	var started int
	var who string
	switch {
	case asked == j.Nodes():
		return nil
	case launcher == job.Plain:
		started, who = 1, "with no launcher the script"
	case own == nil && launcher == job.Torchrun:
		started, who = max(j.Nodes(), gpus), "torchrun, with one for each GPU,"
	case j.startsOneOnEachNode():
		started, who = j.Nodes(), "with no --ntasks of its own your srun"
	case own != nil && own.Count > 0 && own.Count < asked: // More than were asked for is a trap that any script is checked for.
		started, who = own.Count, "your "+own.Name
	default:
		return nil
	}
	if started == asked {
		return nil
	}
	return []job.Finding{job.Warnf(CodeUnstartedTasks, job.FieldTasks, "The job asks for %s, and %s starts %s.", job.Count(asked, "task"), who, job.Number(started))}
}

// sizeSrunLine divides the cores that came with the GPUs among the tasks.
func (j *Job) sizeSrunLine() {
	if !j.TasksGoToSrun() || j.Estimate.Placement == nil {
		return
	}
	cpus, tasks := j.Estimate.Placement.Groups[0].Node().Assigned.CPUs, j.Launch.RanksPerNode
	j.Launch.ThreadsPerRank = max(1, cpus/tasks)
	if tasks > cpus {
		j.Estimate.Add(job.Errorf(estimate.CodeTooManyRanks, job.FieldTasks, "The job gets %s on a node, so srun cannot start %s there.",
			job.Count(cpus, j.Site.CPUNoun(j.Model())), job.Count(tasks, "task")))
	}
}

// LaunchesItself reports whether the user's command decides how many processes start, so that those do not follow the fields.
func (j *Job) LaunchesItself() bool { return j.work.Own != nil || j.Launch.Launcher == job.Verbatim }
