package sacct

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/job"
)

// tres is Slurm's list of trackable resources, as far as the portal uses it.
type tres struct {
	job.Allotment
	billing job.Optional[int]
}

// add takes in one resource by the name that sacct's text gives it, in lower case. Memory is in MiB.
func (t *tres) add(name string, count int) {
	switch name {
	case "cpu":
		t.CPUs = count
	case "mem":
		t.Mem = job.Size(count) * job.MiB
	case "node":
		t.Nodes = count
	case "billing":
		t.billing = job.Some(count)
	case "gres/gpu":
		t.GPUs = count
	default:
		if gpuType, typed := strings.CutPrefix(name, "gres/gpu:"); typed && count > 0 {
			t.GPUTypes = append(t.GPUTypes, job.GPUCount{Type: gpuType, Count: count})
		} else if shares, is := sharesNamed(name, count); is && len(t.Shares) < mostShareTypes {
			t.Shares = append(t.Shares, shares)
		}
	}
}

// settle counts GPUs once, whether the list gave their total, their types or both.
func (t *tres) settle() {
	slices.SortFunc(t.GPUTypes, func(a, b job.GPUCount) int { return strings.Compare(a.Type, b.Type) })
	t.GPUs = max(t.GPUs, job.CountGPUs(t.GPUTypes))
	t.Shares = countedOnce(t.Shares)
}

// maxCount keeps sums and sizes in range. Run.Check has the tighter limits.
const maxCount = 1 << 40

// inMiB is the power of 1024 that memory is counted in.
const inMiB = 2

// Allotment reads a list of trackable resources, which squeue writes as sacct does. Errors name it as field.
func Allotment(field, text string) (job.Allotment, error) {
	t, err := parseTRES(field, text)
	return t.Allotment, err
}

// parseTRES reads "billing=8,cpu=6,gres/gpu:a100=1,mem=62.50G,node=1". Memory may also be for each CPU or node: 3000Mc.
func parseTRES(column, text string) (tres, error) {
	var t tres
	if text == "" {
		return t, nil
	}
	memoryIsFor := ""
	for item := range strings.SplitSeq(text, ",") {
		name, value, ok := strings.Cut(strings.TrimSpace(item), "=")
		count := 0
		name = strings.ToLower(name)
		switch {
		case !ok || value == "":
			ok = false
		case name == "mem":
			size := strings.TrimRight(value, "cn")
			memoryIsFor = value[len(size):]
			count, ok = parseScaled(size, inMiB)
		case name == "cpu", name == "node", name == "billing", name == "gres/gpu", strings.HasPrefix(name, "gres/gpu:"), isShare(name):
			count, ok = parseScaled(value, 0)
		}
		if !ok {
			return tres{}, fmt.Errorf("%s in %s is not a resource such as cpu=4 or mem=16G", job.Quote(item), column)
		}
		t.add(name, count)
	}
	t.settle()
	if memoryIsFor != "" {
		each := max(1, t.CPUs)
		if memoryIsFor == "n" {
			each = max(1, t.Nodes)
		}
		if t.Mem > job.MaxSize/job.Size(each) {
			return tres{}, fmt.Errorf("the memory in %s is over the portal's limit of %s", column, job.MaxSize)
		}
		t.Mem *= job.Size(each)
	}
	return t, nil
}

// parseScaled reads a number that may have a fraction and a suffix, and rounds it to a whole number of 1024 to the
// power of unit. sacct shortens any count that it can, so 1,024 nodes may read 1K.
func parseScaled(text string, unit int) (int, bool) {
	power := unit
	if last := len(text) - 1; last > 0 {
		if at := strings.IndexByte("KMGTP", text[last]&^0x20); at >= 0 {
			text, power = text[:last], at+1
		}
	}
	whole, fraction, _ := strings.Cut(text, ".")
	digits, err := strconv.ParseUint(whole+fraction, 10, 40)
	if err != nil || len(fraction) > 2 || whole == "" {
		return 0, false
	}
	numerator := int(digits)
	denominator := [...]int{1, 10, 100}[len(fraction)]
	for ; power < unit; power++ {
		denominator *= 1024
	}
	for ; power > unit && numerator <= maxCount; power-- {
		numerator *= 1024
	}
	return (numerator + denominator/2) / denominator, power == unit && numerator/denominator <= maxCount
}
