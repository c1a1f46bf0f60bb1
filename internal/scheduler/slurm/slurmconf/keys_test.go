package slurmconf

import (
	"os"
	"slices"
	"strings"
	"testing"

	"gpuportal/internal/job"
)

func TestEveryKeyOfTheManualIsModelledHarmlessOrFlagged(t *testing.T) {
	manual, err := os.ReadFile("testdata/manual-keys.txt")
	if err != nil {
		t.Fatal(err)
	}
	tables := map[string]keyTable{"cluster": clusterTable, "node": nodeTable, "nodeset": nodeSetTable, "partition": partitionTable}
	keys := 0
	for _, text := range slices.Collect(strings.Lines(string(manual)))[1:] {
		words := strings.Fields(strings.ReplaceAll(text, " Feature ", " Features "))
		table := tables[words[0]]
		flagged := strings.Join(job.Each(table.flagged, func(k flaggedKey) string { return k.name }), " ")
		for _, key := range words[1:] {
			keys++
			classes := slices.DeleteFunc([]string{table.modelled, table.harmless, flagged}, func(list string) bool { return !lists(list, key) })
			if len(classes) != 1 {
				t.Errorf("%s of a %s is in %d classes, want one", key, words[0], len(classes))
			}
		}
	}
	if keys < 300 {
		t.Errorf("only %d keys were read", keys)
	}
}
