package browsertest

import (
	"context"
	_ "embed" // for axe-core
	"os"
	"path/filepath"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// axe-core is Deque's, unchanged from its npm package, under the licence beside it.
//
//go:embed axe/axe-4.14.1.min.js
var axe string

//go:embed cut_figures.js
var cutFigures string

const axeFaults = `axe.run({resultTypes: ["violations"]}).then(results => results.violations
	.filter(v => v.impact === "serious" || v.impact === "critical")
	.flatMap(v => v.nodes.map(n => v.id + " at " + n.target + ": " + n.failureSummary)))`

// Window widths, in pixels.
const (
	wide   = 1360
	Narrow = 360
)

// Resize sets the window's width.
func (tab *Tab) Resize(width int64) {
	tab.t.Helper()
	run(tab, "resize", chromedp.EmulateViewport(width, 900))
}

// Inspect looks at the page wide and light, then narrow and dark. It fails the test if axe-core finds anything serious, the page
// scrolls sideways, or the narrow window cuts a figure.
// If PORTAL_SCREENSHOTS names a directory, NAME-wide.png and NAME-narrow.png are left there.
func (tab *Tab) Inspect(name string) {
	tab.t.Helper()
	for _, look := range [...]struct {
		name, scheme string
		width        int64
	}{{"narrow", "dark", Narrow}, {"wide", "light", wide}} {
		tab.Resize(look.width)
		tab.preferScheme(look.scheme)
		tab.Audit(name + ", " + look.name)
		tab.screenshot(name + "-" + look.name)
	}
}

// Audit makes Inspect's checks on the page as it is.
func (tab *Tab) Audit(name string) {
	tab.t.Helper()
	if !Evaluate[bool](tab, "'axe' in window") {
		Evaluate[bool](tab, axe+"\n; true")
	}
	for _, fault := range Evaluate[[]string](tab, axeFaults) {
		tab.t.Errorf("%s: %s", name, fault)
	}
	if over := Evaluate[int](tab, "document.documentElement.scrollWidth - document.documentElement.clientWidth"); over > 0 {
		tab.t.Errorf("%s: the page is %d px wider than the window", name, over)
	}
	if Evaluate[int](tab, "innerWidth") > Narrow {
		return
	}
	for _, fault := range Evaluate[[]string](tab, cutFigures) {
		tab.t.Errorf("%s: %s", name, fault)
	}
}

func (tab *Tab) preferScheme(scheme string) {
	tab.t.Helper()
	run(tab, "choose a colour scheme", chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		return err
	}))
}

func (tab *Tab) screenshot(name string) {
	tab.t.Helper()
	dir := os.Getenv("PORTAL_SCREENSHOTS")
	if dir == "" {
		return
	}
	const lossless = 100
	if err := os.WriteFile(filepath.Join(dir, name+".png"), run(tab, "take a screenshot", chromedp.FullScreenshot(lossless)), 0o600); err != nil { //nolint:gosec // Whoever runs the tests names the directory.
		tab.t.Fatal(err)
	}
}
