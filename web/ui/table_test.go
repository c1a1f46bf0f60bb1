package ui

import (
	"strings"
	"testing"
)

func TestEachCellCarriesItsColumnsHeading(t *testing.T) {
	const head = `<table><thead><tr><th>A &#34;1&#34;</th> <th><a>B</a></th> <th>C</th></tr></thead>`
	got := withLabels(strings.NewReader(head + `<tr><td colspan="2">tr</td><td>&lt;td&gt;</td></tr><tr><th>x</th><td>y</td></tr></table>`))
	const want = head + `<tr><td colspan="2" data-label="A &#34;1&#34;">tr</td><td data-label="C">&lt;td&gt;</td></tr>` +
		`<tr><th data-label="A &#34;1&#34;">x</th><td data-label="B">y</td></tr></table>`
	if string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
