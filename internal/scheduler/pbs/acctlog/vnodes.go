package acctlog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gpuportal/internal/job"
)

// Vnode is what exec_vnode gives a job on one vnode.
type Vnode struct {
	// Host is what exec_host calls the machine that the vnode is part of.
	Name, Host string
	job.Resources
	// Bare marks a vnode that is listed without resources, because exclhost keeps it from others.
	Bare bool
}

// AppendVnodes reads an exec_vnode, and appends each vnode once, in order of host and then name.
// exec_host has an entry for each chunk. Without one, a vnode's host is its name without an index.
func AppendVnodes(vnodes []Vnode, execHost, execVnode string) ([]Vnode, error) {
	from := len(vnodes)
	chunks := strings.Count(execVnode, "(")
	if chunks != strings.Count(execVnode, ")") {
		return nil, fmt.Errorf("exec_vnode %s is cut short", job.Quote(execVnode))
	}
	inStep := execHost != "" && strings.Count(execHost, "+")+1 == chunks
	host, hosts := "", execHost
	for part := range strings.SplitSeq(execVnode, "+") {
		text, opens := strings.CutPrefix(part, "(")
		vnode, ok := parseVnode(strings.TrimSuffix(text, ")"))
		if !ok || len(vnodes)-from >= maxVnodes {
			return nil, fmt.Errorf("%s in exec_vnode is not a vnode with its resources", job.Quote(part))
		}
		if !inStep {
			host = likeliestHost(execHost, vnode.Name)
		} else if opens {
			host, hosts = nextHost(hosts)
		}
		vnode.Host = cmp.Or(host, vnode.Host)
		vnodes = append(vnodes, vnode)
	}
	slices.SortFunc(vnodes[from:], func(a, b Vnode) int {
		if order := strings.Compare(a.Host, b.Host); order != 0 {
			return order
		}
		return strings.Compare(a.Name, b.Name)
	})
	merged := vnodes[:from+1]
	for _, v := range vnodes[from+1:] {
		if last := &merged[len(merged)-1]; last.Name == v.Name {
			last.Resources, last.Bare = last.Add(v.Resources), last.Bare && v.Bare
		} else {
			merged = append(merged, v)
		}
	}
	return merged, nil
}

// nextHost takes the first entry, such as cab01/0*16, off an exec_host.
func nextHost(execHost string) (host, rest string) {
	entry, rest, _ := cut(execHost, '+')
	host, _, _ = cut(entry, '/')
	return host, rest
}

// likeliestHost is for an exec_host that is not in step with the chunks. It returns the longest host that a vnode is
// named after, or nothing.
func likeliestHost(execHost, vnode string) string {
	const longestSearched = 64 << 10
	best := ""
	for rest := execHost[:min(len(execHost), longestSearched)]; rest != ""; {
		var host string
		host, rest = nextHost(rest)
		after, named := strings.CutPrefix(vnode, host)
		if named && len(host) > len(best) && (after == "" || after[0] < '0' || after[0] > '9') {
			best = host
		}
	}
	return best
}

// These two keep a job's total memory within range.
const (
	maxVnodes      = 120_000
	maxVnodeMemory = 64 * job.TiB
)

func parseVnode(text string) (Vnode, bool) {
	name, rest, more := cut(text, ':')
	host, _, _ := cut(name, '[')
	vnode, ok := Vnode{Name: name, Host: host, Bare: !more}, name != ""
	for more && ok {
		var resource string
		resource, rest, more = cut(rest, ':')
		switch name, value, _ := cut(resource, '='); name {
		case "ncpus":
			vnode.CPUs, ok = parseCount(value)
		case "ngpus":
			vnode.GPUs, ok = parseCount(value)
		case "mem":
			vnode.Mem, ok = Memory(value)
		}
	}
	return vnode, ok
}

// parseCount reads a count below zero as none, since PBS runs a job with ngpus=-1.
func parseCount(text string) (int, bool) {
	digits, negative := strings.CutPrefix(text, "-")
	n, ok := parseDigits(digits)
	if negative {
		return 0, ok
	}
	return int(n), ok && n <= job.MaxCount
}

// Memory reads the memory of one vnode, in a log or a listing.
func Memory(text string) (job.Size, bool) {
	size, ok := Size(text)
	return size, ok && size <= maxVnodeMemory
}

// Size reads a whole number, then k, m, g, t or p, then b or w, as PBS does everywhere. With neither it is bytes.
// Past job.MaxSize it gives some larger size.
func Size(text string) (job.Size, bool) {
	const tooLarge, wordSize = job.MaxSize + job.KiB, 8
	var n job.Size
	suffix := text
	for ; suffix != "" && '0' <= suffix[0] && suffix[0] <= '9'; suffix = suffix[1:] {
		n = min(n*10+job.Size(suffix[0]-'0'), tooLarge)
	}
	hasDigits, unit := suffix != text, job.Size(1)
	if suffix != "" {
		if i := strings.IndexByte("kKmMgGtTpP", suffix[0]); i >= 0 {
			suffix, unit = suffix[1:], job.KiB<<(10*(i/2))
		}
	}
	if suffix == "w" || suffix == "W" {
		unit *= wordSize
	} else if suffix != "" && suffix != "b" && suffix != "B" {
		return 0, false
	}
	if n > job.MaxSize/unit {
		return tooLarge, true
	}
	return n * unit, hasDigits
}

// AddVnodes counts the resources and hosts of vnodes, in the order that AppendVnodes gives, into a total.
func AddVnodes(total *job.Allotment, vnodes []Vnode) {
	for i, v := range vnodes {
		total.Resources = total.Add(v.Resources)
		if i == 0 || v.Host != vnodes[i-1].Host {
			total.Nodes++
		}
	}
}
