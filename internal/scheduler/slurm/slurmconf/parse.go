// Package slurmconf reads slurm.conf and what sacctmgr and scontrol show of it, and writes lines and commands for them.
package slurmconf

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

var (
	shownLine   = regexp.MustCompile(`\b(?:TotalNodes|CPUAlloc)=|^Configuration data as of`)
	includeLine = regexp.MustCompile(`(?i)^include\s+([^\s=]+)$`)
	pair        = regexp.MustCompile(`^\s*(\w+)\s*\+?=[ \t]*(?:"([^"]*)"|([^\s"]*))`)
	comment     = regexp.MustCompile(`(^|[^\\])#.*`)
)

// IsConf reports whether text is slurm.conf, or a part that it includes.
func IsConf(text string) bool {
	confLine := regexp.MustCompile(`(?im)^[ \t]*(?:(?:ClusterName|SlurmctldHost|NodeName|PartitionName|NodeSet|SelectType|AccountingStorage\w+|Priority\w+|DefMemPer\w+)[ \t]*=|Include[ \t]+\S+[ \t]*$)`)
	return confLine.MatchString(text) && !isGres(text)
}

// isGres reports whether text is gres.conf, whose lines may start as those of slurm.conf do.
func isGres(text string) bool {
	gresLine := regexp.MustCompile(`(?im)^(?:[^#\n]*[ \t])?(?:Name|AutoDetect)[ \t]*=`)
	return gresLine.MatchString(text) && !strings.Contains(strings.ToLower(text), "partitionname")
}

// line is the keys of a node, a partition or the whole cluster, in lower case, with their values.
type line struct {
	file   setting.File
	number int
	// spelt has the keys as the file writes them.
	values, spelt map[string]string
	// defaults are the values of the DEFAULT lines above it.
	defaults map[string]string
}

func newLine(file setting.File, number int) line {
	return line{file: file, number: number, values: map[string]string{}, spelt: map[string]string{}}
}

func (l line) get(key string) string {
	if value, own := l.values[strings.ToLower(key)]; own {
		return value
	}
	return l.defaults[strings.ToLower(key)]
}

func (l line) set(key, value string) {
	l.values[strings.ToLower(key)], l.spelt[strings.ToLower(key)] = value, key
}

func (l line) list(key string) []string {
	return strings.FieldsFunc(l.get(key), func(r rune) bool { return r == ',' || r == ' ' })
}

// has reports whether a list holds a word, in any case.
func (l line) has(key, word string) bool {
	return slices.ContainsFunc(l.list(key), func(item string) bool { return strings.EqualFold(item, word) })
}

func (l line) fault(format string, args ...any) error { return l.file.Fault(l.number, format, args...) }

// place adds l to the nodes or partitions, or if it is a DEFAULT line to the defaults of those that follow.
func (l line) place(kind string, lines *[]line, defaults *map[string]string) {
	l.defaults = *defaults
	if !strings.EqualFold(l.get(kind), "DEFAULT") {
		*lines = append(*lines, l)
		return
	}
	*defaults = map[string]string{}
	maps.Copy(*defaults, l.defaults)
	maps.Copy(*defaults, l.values)
}

// mostKeys is more than any line of Slurm's can have.
const mostKeys = 100

type conf struct {
	cluster                     line
	nodes, partitions, nodeSets []line
	// missing are the included files that were not given.
	missing []string
	// countingSockets are the nodes whose CPUs equal their sockets.
	countingSockets []line

	nodeDefaults, partitionDefaults map[string]string
	// weighed counts the times that a node was considered for a partition.
	weighed int
	unread  []setting.File
}

// parse starts with the file that includes others, so that its DEFAULT lines reach them.
func parse(files []setting.File) (*conf, error) {
	c := &conf{cluster: newLine(setting.File{}, 0), unread: slices.Clone(files)}
	mainLine := regexp.MustCompile(`(?im)^[ \t]*(?:Include[ \t]|ClusterName[ \t]*=)`)
	for len(c.unread) > 0 {
		first := max(0, slices.IndexFunc(c.unread, func(f setting.File) bool { return mainLine.MatchString(f.Text) }))
		if err := c.read(first); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *conf) read(at int) error {
	f := c.unread[at]
	c.unread = slices.Delete(c.unread, at, at+1)
	var joined strings.Builder
	first := 1
	for i, text := range strings.Split(f.Text+"\n", "\n") {
		if strings.Contains(text, "#") {
			text = comment.ReplaceAllString(text, "$1")
		}
		text, continues := strings.CutSuffix(strings.TrimRight(text, " \t"), `\`)
		joined.WriteString(text)
		if continues {
			continue
		}
		if err := c.take(newLine(f, first), strings.TrimSpace(joined.String())); err != nil {
			return err
		}
		joined.Reset()
		first = i + 2
	}
	return nil
}

func (c *conf) take(l line, text string) error {
	if text == "" {
		return nil
	}
	if m := includeLine.FindStringSubmatch(text); m != nil {
		return c.include(m[1])
	}
	if shownLine.MatchString(text) {
		return l.fault("this is what scontrol shows; give slurm.conf itself")
	}
	kind, err := l.fill(text)
	if err != nil {
		return err
	}
	switch kind {
	case "nodename":
		l.place(kind, &c.nodes, &c.nodeDefaults)
	case "partitionname":
		l.place(kind, &c.partitions, &c.partitionDefaults)
	case "nodeset":
		c.nodeSets = append(c.nodeSets, l)
	default:
		maps.Copy(c.cluster.values, l.values)
		maps.Copy(c.cluster.spelt, l.spelt)
	}
	if max(len(c.nodeDefaults), len(c.partitionDefaults)) > mostKeys {
		return l.fault("the DEFAULT lines have more keys than the portal's limit of %d", mostKeys)
	}
	if len(c.nodes) > job.MaxCount || len(c.partitions) > site.LongestList || len(c.nodeSets) > site.LongestList {
		return l.fault("the portal's limit is %s nodes and %s partitions or node sets", job.Number(job.MaxCount), job.Number(site.LongestList))
	}
	return nil
}

// fill reads Key=value pairs, and returns the first key.
func (l line) fill(text string) (first string, err error) {
	for rest := text; rest != ""; {
		m := pair.FindStringSubmatch(rest)
		if m == nil && strings.HasSuffix(first, "name") || len(l.values) > mostKeys {
			return "", l.fault("%s is not Key=value", job.Quote(strings.TrimSpace(rest)))
		}
		if m == nil { // Words that name no node or partition, such as a banner or a program's arguments, change nothing here.
			break
		}
		first = cmp.Or(first, strings.ToLower(m[1]))
		key := m[1]
		if strings.EqualFold(key, "Feature") {
			key = "Features"
		}
		l.set(key, m[2]+m[3])
		rest = rest[len(m[0]):]
	}
	if len(l.values) > 0 && strings.HasSuffix(first, "name") && l.get(first) == "" {
		return "", l.fault("%s has no value", l.spelt[first])
	}
	return first, nil
}

// include finds a file by its last name, since it has been copied from where Slurm keeps it.
func (c *conf) include(name string) error {
	wanted := strings.ReplaceAll(path.Base(name), "%c", c.cluster.get("ClusterName"))
	for found := false; ; found = true {
		at := slices.IndexFunc(c.unread, func(f setting.File) bool {
			matched, _ := path.Match(wanted, path.Base(f.Name))
			return matched
		})
		if at < 0 {
			if !found {
				c.missing = append(c.missing, name)
			}
			return nil
		}
		if err := c.read(at); err != nil {
			return err
		}
	}
}

// lacks is the error for a configuration with no lines of some kind.
func (c *conf) lacks(key string) error {
	if len(c.missing) > 0 {
		return fmt.Errorf("there is no %s line: add %s, which slurm.conf includes", key, setting.Some(c.missing))
	}
	return fmt.Errorf("there is no %s line: give slurm.conf with the files that it includes", key)
}
