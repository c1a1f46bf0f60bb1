package browsertest

import (
	"crypto/rand"
	"strconv"
	"time"

	"github.com/chromedp/chromedp"
)

// Back presses the browser's Back button, and waits for the earlier page.
func (tab *Tab) Back() {
	tab.t.Helper()
	tab.leavePage("Back", func() { Evaluate[bool](tab, "history.back(), true") })
}

// Reload loads the page again, and so sends again any form that it answers.
func (tab *Tab) Reload() {
	tab.t.Helper()
	run(tab, "reload", chromedp.Reload())
}

// ClickTwice presses the mouse on something, and again at the same spot when pause returns. It waits for the page that is loaded.
func (tab *Tab) ClickTwice(selector string, pause func()) {
	tab.t.Helper()
	run(tab, "find "+selector, chromedp.WaitVisible(chromedp.CSS(selector)))
	middle := Evaluate[[2]float64](tab, `{
		const element = document.querySelector(`+strconv.Quote(selector)+`);
		element.scrollIntoView({block: "center"});
		const box = element.getBoundingClientRect();
		[box.x + box.width / 2, box.y + box.height / 2]
	}`)
	tab.leavePage("a double click on "+selector, func() {
		run(tab, "click "+selector, chromedp.MouseClickXY(middle[0], middle[1]))
		pause()
		run(tab, "click again", chromedp.MouseClickXY(middle[0], middle[1], chromedp.ClickCount(2)))
	})
}

// leavePage waits for another page. A page from the browser's memory gives no sign of loading, so this puts a token in
// the page that is left, and waits until the token is gone.
func (tab *Tab) leavePage(what string, leave func()) {
	tab.t.Helper()
	token := strconv.Quote(rand.Text())
	Evaluate[string](tab, "window.left = "+token)
	leave()
	for deadline := time.Now().Add(stepTimeout); time.Now().Before(deadline); time.Sleep(25 * time.Millisecond) {
		arrived, err := chromedp.Run(tab.ctx, chromedp.Evaluate[bool]("window.left !== "+token+" && document.readyState === 'complete'"))
		if err == nil && arrived {
			return
		}
	}
	tab.t.Fatal(what + " leads nowhere")
}
