package slurmconf

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/scheduler/slurm"
	"gpuportal/internal/site"
)

// parameters are the figures that a partition holds.
var parameters = setting.Figures(func(s site.Setting) bool { return s.Partition != "" })

func isUnset(text string) bool {
	return slices.Contains([]string{"", "0", "UNLIMITED", "INFINITE", "NONE", "N/A", "(NULL)"}, strings.ToUpper(text))
}

func readValue(key setting.Key, text string) (int64, bool) {
	if isUnset(text) {
		return 0, true
	}
	switch key.Kind() {
	case setting.Seconds:
		limit, err := slurm.Time(text)
		return int64((limit+time.Minute-1)/time.Minute) * 60, err == nil
	case setting.Bytes:
		size, err := job.ParseSizeIn(text, job.MiB)
		return int64(size), err == nil
	default:
		n, err := strconv.ParseInt(text, 10, 64)
		if n == 1 && (key == setting.MinNodes || key == setting.Priority) { // Slurm's own default.
			n = 0
		}
		return n, err == nil
	}
}

// entry reads a partition. It also returns the parameters whose values a site cannot hold.
func entry(partition, cluster line) (e setting.Entry, unread []string) {
	e = setting.Entry{Name: partition.get("PartitionName"), Values: setting.Values{
		setting.Closed:           setting.Flag(partition.has("State", "INACTIVE") || partition.has("State", "DRAIN")),
		setting.Default:          setting.Flag(isYes(partition.get("Default"))),
		setting.AdminsOnly:       setting.Flag(isYes(partition.get("RootOnly"))),
		setting.NeedsReservation: setting.Flag(isYes(partition.get("ReqResv"))),
	}}
	if e.Values[setting.Closed] == 0 {
		e.Values[setting.Stopped] = setting.Flag(partition.has("State", "DOWN"))
	}
	for _, p := range parameters {
		text := inForce(p, partition, cluster)
		if value, ok := readValue(p.Key, text); !ok || !e.Values.Put(p.Key, value) {
			unread = append(unread, p.Partition+"="+text)
		}
	}
	return e, unread
}

// withQoS adds to a partition's figures those of its QoS, for a site whose queue stands for both.
func withQoS(e setting.Entry, name string, all []qos) setting.Entry {
	keys := []setting.Key{setting.NoGPUs}
	for _, c := range columns {
		if c.Key != setting.Priority {
			keys = append(keys, c.Key)
		}
	}
	for _, key := range keys {
		if key.Description().Setting.Partition == "" {
			e.Values[key] = 0
		}
	}
	e.Words = setting.Words{setting.PartitionQoS: ""}
	if isUnset(name) {
		return e
	}
	e.Words[setting.PartitionQoS], e.Own = name, maps.Clone(e.Values)
	own, _ := job.First(all, func(q qos) bool { return strings.EqualFold(q.Name, name) })
	for _, key := range keys {
		limit, known := own.Values[key]
		if known {
			e.Values.Tighten(key, limit)
		} else if key.Description().Setting.Partition == "" {
			delete(e.Values, key)
		}
	}
	return e
}

var (
	// JobDefaults holds pairs of its own, so this finds a pair wherever it stands.
	shownPair        = regexp.MustCompile(`(\w+)=([^\s=,]*)(?:[\s,]|$)`)
	shownDefault     = regexp.MustCompile(`(?m)^(?:(?:Def|Max)MemPer\w+|DefCpuPerGPU|JobDefaults) *= .*$`)
	shownEnforcement = regexp.MustCompile(`(?m)^AccountingStorageEnforce *= *(\S*)`)
	keepsQoS         = regexp.MustCompile(`(?m)^AccountingStorageType *= .*slurmdbd`)
)

// KeepsQoS reports whether the cluster that scontrol show config describes has a database of QoS.
func KeepsQoS(config string) bool { return keepsQoS.MatchString(config) }

// Limits reads the output of scontrol show config, of scontrol --all --oneliner show partition, and of ShowQoS if there is any.
func Limits(config, partitions, qosList string) (limits setting.Limits, err error) {
	var all []qos
	if qosList != "" {
		if all, err = parseQoS(setting.File{Name: "sacctmgr", Text: qosList}, enforcementIn(config)); err != nil {
			return limits, err
		}
	}
	for _, q := range all {
		limits.QoS = append(limits.QoS, q.Entry)
	}
	cluster := shown(strings.ReplaceAll(strings.Join(shownDefault.FindAllString(config, -1), "\n"), " ", ""))
	for text := range strings.Lines(partitions) {
		if strings.HasPrefix(text, "PartitionName=") {
			partition := shown(text)
			e, _ := entry(partition, cluster)
			limits.Queues = append(limits.Queues, withQoS(e, partition.get("QOS"), all))
		}
	}
	if limits.Queues == nil {
		return limits, errors.New("scontrol showed no partition")
	}
	return limits, nil
}

// enforcementIn takes limits to be enforced where scontrol does not say.
func enforcementIn(config string) enforcement {
	m := shownEnforcement.FindStringSubmatch(config)
	if m == nil {
		return enforcement{limits: true}
	}
	cluster := newLine(setting.File{}, 0)
	cluster.set("AccountingStorageEnforce", m[1])
	return enforcementOf(cluster)
}

func shown(text string) line {
	l := newLine(setting.File{}, 0)
	for _, m := range shownPair.FindAllStringSubmatch(text, -1) {
		l.set(m[1], cmp.Or(l.get(m[1]), m[2]))
	}
	return l
}
