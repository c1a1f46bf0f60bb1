package wire_test

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/collector/wire"
	"gpuportal/internal/job"
)

// fill gives every field a value of its own, so that one which is forgotten or swapped shows.
func fill(v reflect.Value, next *int64) {
	*next++
	switch {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(*next, 0).UTC()))
	case v.CanInt():
		v.SetInt(*next * int64(time.Second))
	case v.CanFloat():
		v.SetFloat(float64(*next))
	case v.Kind() == reflect.String:
		v.SetString(job.Number(int(*next)))
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), next)
	default:
		for _, field := range v.Fields() {
			fill(field, next)
		}
	}
}

func filled[T any]() (value T) {
	fill(reflect.ValueOf(&value).Elem(), new(int64))
	return value
}

func across[T any](t *testing.T, sent T) *T {
	var received T
	text, err := json.Marshal(sent)
	if err == nil {
		err = json.Unmarshal(text, &received)
	}
	if err != nil {
		t.Fatal(err)
	}
	return &received
}

func TestEveryFactOfASnapshotArrives(t *testing.T) {
	snap := filled[job.Snapshot]()
	snap.Jobs[0].RawID = "" // Only the collector needs it.
	snap.Jobs = append(snap.Jobs, job.Live{}, job.Live{Walltime: job.Some(time.Duration(0))})
	if diff := cmp.Diff(snap, across(t, wire.SnapshotOf(&snap)).Facts(snap.Server)); diff != "" {
		t.Errorf("(-sent +received):\n%s", diff)
	}
}

func TestEveryFactOfARunArrives(t *testing.T) {
	runs := []job.Run{filled[job.Run](), {}, {ExitStatus: job.Some(0), Billing: job.Some(0), Elapsed: job.Some(time.Duration(0))}}
	runs[0].Phases = nil        // The ledger works them out.
	runs[0].HourInDoubt = false // A collector reads only epoch times.
	if diff := cmp.Diff(runs, across(t, wire.BatchOf(runs, "")).Facts()); diff != "" {
		t.Errorf("(-sent +received):\n%s", diff)
	}
}

func TestASelectLosesItsPathsAndNothingElse(t *testing.T) {
	for typed, want := range map[string]string{
		"1:image=/home/a.sif:ngpus=1+2:ncpus=4": "1:image=path:ngpus=1+2:ncpus=4",
		`1:image="docker://a/b":ngpus=1`:        "1:image=path:ngpus=1",
		"1:ngpus=1:dir=a/b":                     "1:ngpus=1:dir=path",
	} {
		if got := wire.BatchOf([]job.Run{{Select: typed}}, "").Runs[0].Select; got != want {
			t.Errorf("%s is sent as %s, want %s", typed, got, want)
		}
	}
}
