package acctlog

import (
	"slices"
	"strings"

	"gpuportal/internal/job"
)

// values are the parts of a record's message that the portal uses, as they were written.
type values struct {
	user, group, account, project, name, queue, reservation      string
	created, eligible, start, end, elapsed, exitStatus, runCount string
	execHost, execVnode, selectStatement, place, walltime, gpus  string
	// siteResources are written name=value.
	siteResources []string
	use           job.Use
	torqueKeys    bool

	// lastProject is the latest that has been seen, and figures gathers use.
	lastProject string
	figures     []byte
	// gpuMeans and gpuMemory are the lists of Altair's hook.
	gpuMeans, gpuMemory string
	// imitated says that the record can be read in two ways.
	imitated bool
}

// read takes in key=value pairs. A value may be quoted, and an unquoted one runs to the next word that has an "=".
// It is lent some room, which it gives back.
func (v *values) read(message string, scratch []byte) []byte {
	// A quote that a user opens can hide the server's own values, so they are counted in the plain text.
	v.imitated = strings.Count(message, " ctime=") > 1
	v.figures = scratch[:0]
	for equals := strings.IndexByte(message, '='); equals >= 0; {
		key, text := message[:equals], message[equals+1:]
		var value string
		value, message, equals = cutValue(text)
		v.set(key, value)
	}
	// Most jobs are eligible at once, and need no figure for it.
	if v.eligible != v.created && v.eligible != "0" {
		v.figures = job.AppendFigure(v.figures, "eligible", v.eligible)
	}
	v.use = job.Use(v.figures)
	if v.gpuMeans != "" || v.gpuMemory != "" {
		v.use = v.use.With(gpuFigure(v.gpuMeans, v.gpuMemory))
	}
	return v.figures
}

// fromTorque reports whether the record is of PBS's other descendant, whose logs look alike but have no vnodes.
func (v *values) fromTorque() bool { return v.torqueKeys && v.execVnode == "" }

// cutValue also returns where the "=" of the next pair is in rest, or -1.
func cutValue(text string) (value, rest string, equals int) {
	if text != "" && (text[0] == '"' || text[0] == '\'') {
		if end := closingQuote(text); end > 0 {
			rest = strings.TrimLeft(text[end+1:], " ")
			return text[1:end], rest, strings.IndexByte(rest, '=')
		}
	}
	end := strings.IndexByte(text, ' ')
	if end < 0 {
		return text, "", -1
	}
	rest = text[end+1:]
	equals = strings.IndexByte(rest, '=')
	if equals < 0 {
		return text, "", -1
	}
	if strings.IndexByte(rest[:equals], ' ') < 0 {
		return text[:end], rest, equals
	}
	more := strings.LastIndexByte(rest[:equals], ' ') + 1
	return strings.TrimRight(text[:end+more], " "), rest[more:], equals - more
}

// closingQuote returns where the quote that opens text closes, which is before a blank or at the end, or -1.
func closingQuote(text string) int {
	closer := `" `
	if text[0] == '\'' {
		closer = `' `
	}
	if at := strings.Index(text[1:], closer); at >= 0 {
		return at + 1
	}
	if len(text) > 1 && text[len(text)-1] == text[0] {
		return len(text) - 1
	}
	return -1
}

// set goes by the order in which PBS writes a record, since it escapes nothing in the text that a user chooses.
// An account, a project or a name comes before ctime, and the value of a resource between that and session.
func (v *values) set(key, value string) {
	switch key {
	case "user":
		setOnce(&v.user, value)
	case "group":
		setOnce(&v.group, value)
	case "account":
		if v.lastProject == "" || v.lastProject == noProject {
			setOnce(&v.account, value)
		}
	case "project":
		v.lastProject = value
		setOnce(&v.project, value)
	case "jobname":
		if v.created == "" {
			v.name, v.project = value, v.lastProject
		}
	case "queue":
		if v.created == "" || v.queue == "" {
			v.forgetRun()
			v.queue = value
		}
	case "resvID":
		if v.created == "" || v.execVnode == "" {
			v.reservation = value
		}
	case "ctime":
		v.created, v.eligible = value, ""
	case "etime":
		setOnce(&v.eligible, value)
	case "session":
		v.elapsed, v.figures = "", v.figures[:0]
		v.gpuMeans, v.gpuMemory = "", ""
	case "end":
		v.end = value
	case "Exit_status":
		v.exitStatus = value
	case "run_count":
		v.runCount = value
	case "eligible_time":
		v.figures = job.AppendFigure(v.figures, key, value)
	case "resources_used.walltime":
		v.elapsed = value
	case "owner", "total_execution_slots":
		v.torqueKeys = true
	default:
		v.setOfRun(key, value)
	}
}

// forgetRun drops what came before the queue and looked like the values after it.
func (v *values) forgetRun() {
	v.reservation, v.start, v.execHost, v.execVnode = "", "", "", ""
	v.selectStatement, v.place, v.walltime, v.gpus, v.siteResources = "", "", "", "", nil
}

func (v *values) setOfRun(key, value string) {
	var field *string
	switch key {
	case "start":
		field = &v.start
	case "exec_host":
		field = &v.execHost
	case "exec_vnode":
		field = &v.execVnode
	case "Resource_List.select":
		field = &v.selectStatement
	case "Resource_List.place":
		field = &v.place
	case "Resource_List.walltime":
		field = &v.walltime
	case "Resource_List.ngpus":
		field = &v.gpus
	default:
		v.setResource(key, value)
		return
	}
	v.imitated = v.imitated || *field != "" && *field != value
	*field = value
}

func (v *values) setResource(key, value string) {
	name, used := strings.CutPrefix(key, "resources_used.")
	if used {
		v.setUsed(name, value)
		return
	}
	name, listed := strings.CutPrefix(key, "Resource_List.")
	if listed && IsSiteResource(name, value) {
		name += "="
		v.imitated = v.imitated || slices.ContainsFunc(v.siteResources, func(had string) bool { return strings.HasPrefix(had, name) })
		v.siteResources = append(v.siteResources, name+value)
	}
}

func (v *values) setUsed(name, value string) {
	switch {
	case !isGPUList(name):
		v.figures = job.AppendFigure(v.figures, name, value)
	case name == gpuMeans:
		v.gpuMeans = value
	case name == gpuMemory:
		v.gpuMemory = value
	}
}

func setOnce(field *string, value string) {
	if *field == "" {
		*field = value
	}
}
