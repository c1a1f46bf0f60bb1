// Package pbslist reads what qstat -f and pbsnodes print with -F json, and what pbs_rstat -f prints.
package pbslist

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/site"
)

const errSummary = record.FileError("this is the summary that pbsnodes -S prints, which leaves out vnodes and models. Run pbsnodes -av -F json")

// Read reads a listing of nodes or of jobs. PBS prints its times in the zone that TZ names, and does not say which.
func Read(text []byte, zone *time.Location) (record.Listing, error) {
	// A server with no jobs lists nothing at all.
	l := record.Listing{Scheduler: site.PBS, Of: record.Jobs}
	jobs, nodes := jobReader{listing: &l, zone: zone}, nodeReader{index: map[string]int{}}
	summary := false
	err := scan(text, func(key, value string) {
		switch key {
		case "timestamp":
			l.Taken = moment(value, zone)
		case "pbs_server":
			l.Server = value
		case "nodes":
			l.Of = record.Nodes
		case "Queue", "Server":
			l.Of = record.Other
		}
	}, func(section, name string, a attributes) {
		switch section {
		case "Jobs":
			jobs.add(name, a)
		case "nodes":
			// Only the summary writes this key with a capital.
			summary = summary || a["State"] != ""
			nodes.add(name, a)
		}
	})
	if err != nil {
		return record.Listing{}, err
	}
	if summary {
		return record.Listing{}, errSummary
	}
	jobs.closeArray()
	for _, h := range nodes.hosts {
		l.AddNode(h.Node, h.fault)
	}
	return l, nil
}

// attributes are those of one job or vnode, named as qstat's text names them: Resource_List.select.
type attributes map[string]string

var (
	indented = regexp.MustCompile(`^\{\r?\n([ \t]+)"`)
	// A command's complaints follow its listing when both are sent to one file.
	message = regexp.MustCompile(`^(?:qstat|pbsnodes): `)
)

// scan goes by lines and their indentation, because what PBS prints is often not JSON: it leaves quotes, backslashes
// and line ends in users' values as they are. A line that does not fit where it stands is part of such a value.
func scan(text []byte, top func(key, value string), entry func(section, name string, a attributes)) error {
	if !indented.Match(text) {
		var relaid bytes.Buffer
		if err := json.Indent(&relaid, text, "", "\t"); err != nil || !indented.Match(relaid.Bytes()) {
			return record.FileError("the listing is neither JSON nor laid out as PBS prints it")
		}
		text = relaid.Bytes()
	}
	step := len(indented.FindSubmatch(text)[1])
	var section, name, group string
	a := attributes{}
	flush := func() {
		if name != "" {
			entry(section, name, a)
		}
		name, group = "", ""
		clear(a)
	}
	whole, before := false, 0
	for line := range bytes.Lines(text) {
		content := bytes.TrimLeft(line, " \t")
		indent := len(line) - len(content)
		content = bytes.TrimSpace(content)
		if len(content) == 0 || whole && message.Match(line) {
			continue
		}
		whole, before = indent == 0 && before == step && string(content) == "}", indent
		key, value, isPair := cutPair(content)
		switch opens := string(value) == "{"; {
		case group == "Variable_List.":
			if indent == 3*step && content[0] == '}' {
				group = ""
			}
		case !isPair:
		case indent == step && name == "":
			section = string(key)
			top(section, unquote(value))
		case indent == 2*step && opens:
			flush()
			name = string(key)
		case indent == 3*step && opens:
			group = string(key) + "."
		case indent == 3*step:
			group = ""
			a.setOnce(string(key), value)
		case indent == 4*step && group != "":
			a.setOnce(group+string(key), value)
		}
	}
	flush()
	if !whole {
		return record.ErrCutShort
	}
	return nil
}

func cutPair(line []byte) (key, value []byte, isPair bool) {
	rest, quoted := bytes.CutPrefix(line, []byte(`"`))
	key, value, found := bytes.Cut(rest, []byte(`":`))
	return key, bytes.TrimSpace(bytes.TrimSuffix(value, []byte(","))), quoted && found
}

// unquote gives a number, or a bare word such as inf, as it was written.
func unquote(value []byte) string {
	var text string
	if bytes.ContainsRune(value, '\\') && json.Unmarshal(value, &text) == nil {
		return text
	}
	return strings.TrimSuffix(strings.TrimPrefix(string(value), `"`), `"`)
}

func (a attributes) setOnce(key string, value []byte) {
	if _, set := a[key]; !set {
		a[key] = unquote(value)
	}
}

// count reads what is missing or below zero as none, since PBS runs a job with ngpus=-1.
func (a attributes) count(key string) int {
	whole := strings.TrimSuffix(a[key], ".0") // As a program that rewrites JSON may leave it.
	n, _ := strconv.ParseInt(whole, 10, 32)
	return int(max(0, n))
}
