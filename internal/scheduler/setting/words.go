package setting

import (
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Words are the settings of a Slurm partition or QoS that are no figures, in Slurm's own words. Of a key that is absent, nothing is known.
type Words map[Key]string

// The keys of Words. PartitionQoS is a partition's, and the others are a QoS's.
const (
	PartitionQoS     Key = "partition_qos"
	Overrides        Key = "overrides"
	DenyOnLimit      Key = "deny_on_limit"
	NeedsReservation Key = "needs_reservation"
	TRESLimits       Key = "tres_limits"
)

// QoSWordKeys lists a QoS's keys, in the order in which they are shown.
var QoSWordKeys = []Key{TRESLimits, Overrides, DenyOnLimit, NeedsReservation}

// QoSFlag is a flag of a QoS that a site holds.
type QoSFlag struct {
	Name string
	// Key is the field that holds it, and Of returns that field.
	Key Key
	Of  func(*site.QoS) *bool
}

// QoSFlags lists them all.
var QoSFlags = []QoSFlag{
	{"OverPartQOS", Overrides, func(q *site.QoS) *bool { return &q.Overrides.PartitionQoS }},
	{"PartitionTimeLimit", Overrides, func(q *site.QoS) *bool { return &q.Overrides.MaxWalltime }},
	{"PartitionMinNodes", Overrides, func(q *site.QoS) *bool { return &q.Overrides.MinNodes }},
	{"PartitionMaxNodes", Overrides, func(q *site.QoS) *bool { return &q.Overrides.MaxNodes }},
	{"DenyOnLimit", DenyOnLimit, func(q *site.QoS) *bool { return &q.DenyOnLimit }},
	{"RequiresReservation", NeedsReservation, func(q *site.QoS) *bool { return &q.NeedsReservation }},
}

// WordsOf returns what a QoS says under one of QoSWordKeys, with blanks between the items.
func (k Key) WordsOf(q *site.QoS) string {
	var words []string
	for _, flag := range QoSFlags {
		if flag.Key == k && *flag.Of(q) {
			words = append(words, flag.Name)
		}
	}
	if k == TRESLimits {
		words = job.Each(q.TRESLimits, func(l site.TRESLimit) string { return string(l.Limit) + "=" + TRESItem(l, l.Amount) })
	}
	slices.Sort(words)
	return strings.Join(slices.Compact(words), " ")
}

// SetWords is the reverse of WordsOf. It leaves out a limit on a type of GPU that the site lacks.
func (k Key) SetWords(s *site.Site, q *site.QoS, text string) {
	words := strings.Fields(text)
	for _, flag := range QoSFlags {
		if flag.Key == k {
			*flag.Of(q) = slices.Contains(words, flag.Name)
		}
	}
	if k != TRESLimits {
		return
	}
	q.TRESLimits = nil
	for _, word := range words {
		limit, known := ReadTRESLimit(word)
		for _, gpuType := range TypesLike(s, limit.GPUType) {
			limit.GPUType = gpuType
			if known && !limit.SetBy(q) {
				q.TRESLimits = append(q.TRESLimits, limit)
			}
		}
	}
}

// TypesLike returns the site's GPU types that a name in Slurm's accounting stands for, which is in any case. No name stands for no type.
func TypesLike(s *site.Site, name string) []string {
	if name == "" {
		return []string{""}
	}
	return slices.DeleteFunc(s.Names(site.ToGPUType), func(own string) bool { return !strings.EqualFold(own, name) })
}

var tresNames = map[site.Resource]string{
	site.CPU: "cpu", site.Memory: "mem", site.Node: "node", site.BillingUnits: "billing",
	site.GPU: "gres/gpu", site.Shard: "gres/shard", site.MPS: "gres/mps",
}

// ReadTRES reads a name such as GRES/gpu:a100, in any case. The resource is empty for one that the portal does not count.
func ReadTRES(name string) (resource site.Resource, gpuType string) {
	name, gpuType, _ = strings.Cut(name, ":")
	for resource, known := range tresNames {
		if strings.EqualFold(name, known) && (gpuType == "" || resource.OfGPUs()) {
			return resource, gpuType
		}
	}
	return "", ""
}

// TRESItem writes an amount of a limit's resource as sacctmgr takes it: "gres/gpu:a100=4", or for jobs the number alone.
func TRESItem(l site.TRESLimit, amount int) string {
	switch {
	case l.Resource == site.Job:
		return strconv.Itoa(amount)
	case l.GPUType != "":
		return tresNames[l.Resource] + ":" + strings.ToLower(l.GPUType) + "=" + strconv.Itoa(amount)
	}
	return tresNames[l.Resource] + "=" + strconv.Itoa(amount)
}

// ReadTRESLimit reads a heading with a TRESItem, such as MaxTRESPU=cpu=4, and reports whether a site can hold it.
func ReadTRESLimit(word string) (site.TRESLimit, bool) {
	heading, item, _ := strings.Cut(word, "=")
	limit := site.TRESLimit{Limit: site.LimitKind(heading).Meaning().Kind, Resource: site.Job}
	if !limit.Limit.Meaning().CountsJobs() {
		var name string
		name, item, _ = strings.Cut(item, "=")
		limit.Resource, limit.GPUType = ReadTRES(name)
	}
	amount, err := strconv.ParseUint(item, 10, 31)
	limit.Amount = int(amount)
	return limit, err == nil && limit.Limit != "" && limit.Resource != ""
}
