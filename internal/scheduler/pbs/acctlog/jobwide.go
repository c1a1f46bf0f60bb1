package acctlog

import "strings"

// longestWord is that of a name or a value in a site's rules.
const longestWord = 64

// IsSiteResource reports whether an entry of Resource_List is one that a site's rules could go by: a resource that the
// site defined, with one plain word as its value. That leaves out paths and free text, which stay on the cluster.
func IsSiteResource(name, value string) bool {
	switch name {
	case "select", "place", "walltime", "ncpus", "ngpus", "mem", "vmem", "nodect", "nodes", "mpiprocs", "ompthreads", "host", "vnode", "arch",
		"cput", "pcput", "pmem", "pvmem", "file", "nice", "min_walltime", "max_walltime", "soft_walltime", "preempt_targets":
		return false
	}
	return isWord(name) && isWord(value)
}

func isWord(text string) bool {
	return text != "" && len(text) <= longestWord && !strings.ContainsFunc(text, func(c rune) bool {
		return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && !strings.ContainsRune("_.+-", c)
	})
}

// CountsGPUs reports whether Resource_List.ngpus is what a job with that select statement asked for.
// Where no chunk asks for any, PBS shows the queue's default or maximum there, and gives the job none.
func CountsGPUs(statement string) bool {
	for resource := range strings.FieldsFuncSeq(statement, func(c rune) bool { return c == ':' || c == '+' }) {
		count, named := strings.CutPrefix(resource, "ngpus=")
		gpus, _ := parseCount(count)
		if named && gpus > 0 {
			return true
		}
	}
	return statement == ""
}
