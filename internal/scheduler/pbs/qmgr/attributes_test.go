package qmgr

import (
	"os"
	"strings"
	"testing"
)

func TestEveryAttributeOfTheManualsIsClassed(t *testing.T) {
	text, err := os.ReadFile("testdata/manual-attributes.txt")
	if err != nil {
		t.Fatal(err)
	}
	kinds := map[string]kind{"server": ofServer, "queue": ofQueue, "node": ofNode, "sched": ofScheduler}
	count := 0
	for line := range strings.Lines(string(text)) {
		words := strings.Fields(line)
		if words[0] == "#" {
			continue
		}
		for _, name := range words[1:] {
			count++
			if classOf(kinds[words[0]], strings.ToLower(name)).effect == unknownEffect {
				t.Errorf("the %s attribute %s is not classed", words[0], name)
			}
		}
	}
	if count < 200 {
		t.Errorf("only %d attributes were found", count)
	}
}

func TestNoAttributeIsClassedTwiceAndEachFlaggedOneSaysWhy(t *testing.T) {
	for i, row := range table {
		if (row.class == flagged) != (row.effect != "") {
			t.Errorf("%s: a row has an effect if and only if it is flagged", row.names)
		}
		for _, earlier := range table[:i] {
			for name := range strings.FieldsSeq(row.names) {
				if earlier.of&row.of != 0 && strings.Contains(" "+strings.Join(strings.Fields(earlier.names), " ")+" ", " "+name+" ") {
					t.Errorf("%s is classed twice", name)
				}
			}
		}
	}
}
