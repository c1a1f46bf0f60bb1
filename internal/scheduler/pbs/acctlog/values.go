package acctlog

import "strings"

// values are the parts of a record's message that the portal uses, as they were written.
type values struct {
	user, group, account, project, name, queue, reservation string
	created, start, end, elapsed, exitStatus, runCount      string
	execVnode, selectStatement, place, walltime, gpus       string
	// siteResources are written name=value.
	siteResources []string
	torqueKeys    bool
}

// read takes in key=value pairs. A value may be quoted, and an unquoted one runs to the next word that has an "=".
func (v *values) read(message string) {
	for equals := strings.IndexByte(message, '='); equals >= 0; {
		key, text := message[:equals], message[equals+1:]
		var value string
		value, message, equals = cutValue(text)
		v.set(key, value)
	}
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

// set keeps the first value of the keys that PBS writes before the job's name, and the last of the rest,
// so that a name which looks like "x queue=free" changes neither.
func (v *values) set(key, value string) {
	switch key {
	case "user":
		setOnce(&v.user, value)
	case "group":
		setOnce(&v.group, value)
	case "account":
		setOnce(&v.account, value)
	case "project":
		setOnce(&v.project, value)
	case "jobname":
		setOnce(&v.name, value)
	case "queue":
		v.queue, v.siteResources = value, nil // Any so far were part of the name.
	case "resvID":
		v.reservation = value
	case "ctime":
		v.created = value
	case "start":
		v.start = value
	case "end":
		v.end = value
	case "exec_vnode":
		v.execVnode = value
	case "Exit_status":
		v.exitStatus = value
	case "run_count":
		v.runCount = value
	case "Resource_List.select":
		v.selectStatement = value
	case "Resource_List.place":
		v.place = value
	case "Resource_List.walltime":
		v.walltime = value
	case "Resource_List.ngpus":
		v.gpus = value
	case "resources_used.walltime":
		v.elapsed = value
	case "owner", "total_execution_slots":
		v.torqueKeys = true
	default:
		name, listed := strings.CutPrefix(key, "Resource_List.")
		if listed && IsSiteResource(name, value) {
			v.siteResources = append(v.siteResources, name+"="+value)
		}
	}
}

func setOnce(field *string, value string) {
	if *field == "" {
		*field = value
	}
}
