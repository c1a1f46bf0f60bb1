package browsertest

import (
	"net/url"
	"strings"
	"testing"
)

func TestAFigureThatIsNotShownWholeIsFound(t *testing.T) {
	tab := Open(t)
	tab.Resize(Narrow)
	for page, want := range map[string]string{
		`<p style="width: 60px">1 of 2,000 SBU</p>`:                                               "",
		`<p style="width: 60px; overflow-wrap: anywhere">s1234567890123</p>`:                      "",
		`<p style="width: 60px; overflow-wrap: anywhere">12,345<small>.678901</small></p>`:        "12,345.678901 is broken over two lines",
		`<p style="width: 30px">12,345.678</p>`:                                                   "12,345.678 runs out of its box",
		`<div style="width: 30px; overflow-x: auto"><table><td>12,345.678</td></table></div>`:     "12,345.678 is cut off",
		`<div class="scroll" style="width: 30px; overflow-x: auto">unbreakable</div>`:             "scrolls sideways",
		`<svg width="100" height="30"><text x="20" y="20" text-anchor="end">500,000</text></svg>`: "500,000 is cut off",
	} {
		tab.Go("data:text/html," + url.PathEscape(page))
		got := strings.Join(Evaluate[[]string](tab, cutFigures), "\n")
		if !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q, want %q", page, got, want)
		}
	}
}
