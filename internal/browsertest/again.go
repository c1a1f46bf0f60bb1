package browsertest

import (
	"context"
	"strconv"
	"time"

	"github.com/chromedp/chromedp"
)

// ClickTwice presses the mouse on something, and again at the same spot when pause returns. It waits for the page that is loaded.
func (tab *Tab) ClickTwice(selector string, pause func()) {
	tab.t.Helper()
	run(tab, "find "+selector, chromedp.WaitVisible(chromedp.CSS(selector)))
	middle := Evaluate[[2]float64](tab, `{
		const element = document.querySelector(`+strconv.Quote(selector)+`);
		element.scrollIntoView({block: "center"});
		window.clickedTwice = true;
		const box = element.getBoundingClientRect();
		[box.x + box.width / 2, box.y + box.height / 2]
	}`)
	run(tab, "click "+selector, chromedp.MouseClickXY(middle[0], middle[1]))
	pause()
	run(tab, "click again", chromedp.MouseClickXY(middle[0], middle[1], chromedp.ClickCount(2)))

	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	// The question fails while one page gives way to the next.
	for ; ctx.Err() == nil; time.Sleep(25 * time.Millisecond) {
		loaded, _ := chromedp.Run(ctx, chromedp.Evaluate[bool]("!window.clickedTwice && document.readyState === 'complete'"))
		if loaded {
			return
		}
	}
	tab.t.Fatalf("two clicks on %s load no page", selector)
}

// Reload loads the page again, and so sends again any form that it answers.
func (tab *Tab) Reload() { tab.t.Helper(); run(tab, "reload", chromedp.Reload()) }
