package browsertest

import (
	"time"

	"github.com/chromedp/chromedp"
)

// Back presses the browser's Back button, and waits for the earlier page.
func (tab *Tab) Back() {
	tab.t.Helper()
	// A page that comes from the browser's memory is not loaded again, so the one that is left is marked instead.
	Evaluate[bool](tab, "window.left = true, history.back(), true")
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(25 * time.Millisecond) {
		arrived, err := chromedp.Run(tab.ctx, chromedp.Evaluate[bool]("!window.left && document.readyState === 'complete'"))
		if err == nil && arrived {
			return
		}
	}
	tab.t.Fatal("Back leads nowhere")
}
