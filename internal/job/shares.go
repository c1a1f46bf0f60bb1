package job

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// ShareKind is a way in which Slurm lets several jobs use one GPU. It is the name of the resource in --gres.
type ShareKind string

// The kinds.
const (
	Shard ShareKind = "shard"
	MPS   ShareKind = "mps"
)

// Valid reports whether k is one of the kinds.
func (k ShareKind) Valid() bool { return k == Shard || k == MPS }

// Noun is what one share is called.
func (k ShareKind) Noun() string {
	if k == MPS {
		return "MPS share"
	}
	return "shard"
}

// Title is the plural with a capital.
func (k ShareKind) Title() string { return strings.ToUpper(k.Noun()[:1]) + k.Noun()[1:] + "s" }

// GPUShares is a number of shards or MPS shares. An empty Type means those of any GPU.
type GPUShares struct {
	Kind  ShareKind
	Type  string `json:",omitempty"`
	Count int
}

// Name is the resource as Slurm writes it: shard, or shard:a100.
func (s GPUShares) Name() string { return strings.TrimSuffix(string(s.Kind)+":"+s.Type, ":") }

// Gres writes them as --gres does: shard:a100:2.
func (s GPUShares) Gres() string { return s.Name() + ":" + strconv.Itoa(s.Count) }

// TRES writes them as --tres-per-task does: gres/shard:a100=2.
func (s GPUShares) TRES() string { return "gres/" + s.Name() + "=" + strconv.Itoa(s.Count) }

// String reads "2 shards".
func (s GPUShares) String() string { return Count(s.Count, s.Kind.Noun()) }

// OrGPUs words the shares if there are any, and otherwise so many GPUs.
func (s GPUShares) OrGPUs(gpus int) string {
	if s.Count == 0 {
		return Count(gpus, "GPU")
	}
	return s.String()
}

// Of returns how many there are of a kind.
func (s GPUShares) Of(kind ShareKind) int {
	if s.Kind != kind {
		return 0
	}
	return s.Count
}

// Times returns n times as many.
func (s GPUShares) Times(n int) GPUShares { return GPUShares{s.Kind, s.Type, s.Count * n} }

// SharesNamed returns so many of the resource that Name writes. It reports false for any other resource.
func SharesNamed(name string, count int) (GPUShares, bool) {
	kind, gpuType, _ := strings.Cut(name, ":")
	return GPUShares{ShareKind(kind), gpuType, count}, ShareKind(kind).Valid()
}

// TotalShares adds up shares, and keeps the type only if all have it. No node has both kinds.
func TotalShares(all []GPUShares) GPUShares {
	if len(all) == 0 {
		return GPUShares{}
	}
	total := all[0]
	total.Count = Sum(all, func(s GPUShares) int { return s.Count })
	if slices.ContainsFunc(all, func(s GPUShares) bool { return s.Type != total.Type }) {
		total.Type = ""
	}
	return total
}

// ShareState is the shards or MPS shares of a node, and their use.
type ShareState struct {
	Kind          ShareKind
	Has, Assigned int
	// Free leaves out those of GPUs that a job has whole, and MostFree is the most that are free on one GPU.
	Free, MostFree int
	// GPUs is how many have a share in use. They count among the node's assigned GPUs.
	GPUs int
}

// Uncounted reports that some shares are in use and the listing does not say how many, as before Slurm 23.11.
// Free then counts only those of GPUs that no job has.
func (s ShareState) Uncounted() bool { return s.GPUs > 0 && s.Assigned == 0 }

func (s ShareState) inRange() bool {
	counts := []int{s.Has, s.Assigned, s.Free, s.MostFree, s.GPUs}
	return s == ShareState{} || s.Kind.Valid() && slices.Min(counts) >= 0 && slices.Max(counts) <= maxRunCount
}

// GPUHours turns seconds of whole cards into hours. A fraction of a card such as 1/3 is cut off at 19 places, and
// the first rounding gives that back, so that a figure which is exactly half way still goes up.
func GPUHours(cardSeconds Amount) Amount {
	const soundPlaces = 10
	return cardSeconds.Div(Whole(int64(time.Hour / time.Second))).Round(soundPlaces).Round(ChargePlaces)
}
