// Package browsertest drives the machine's Chromium for tests, as a person would: by typing, clicking and looking.
package browsertest

import (
	"context"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// stepTimeout only ends a step that will never finish. It is no speed target.
const stepTimeout = time.Minute

// Keys for Press.
const (
	TabKey   = kb.Tab
	EnterKey = kb.Enter
	DownKey  = kb.ArrowDown
)

// Tab is a page in a browser of its own. Any step that fails ends the test. Selectors are CSS.
type Tab struct {
	t   *testing.T
	ctx context.Context
}

// Open starts a browser, which closes when the test ends. A script error or a breach of the content security policy fails the test.
// Under go test -short it skips the test instead.
func Open(t *testing.T) *Tab {
	t.Helper()
	if testing.Short() {
		t.Skip("-short starts no browser")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.WSURLReadTimeout(stepTimeout))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stop := chromedp.NewContext(allocator)
	t.Cleanup(stopAllocator)
	t.Cleanup(stop)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("start Chromium, which `make test` installs: %v", err)
	}
	tab := &Tab{t, ctx}
	tab.failOnConsoleErrors()
	tab.Resize(wide)
	return tab
}

func (tab *Tab) failOnConsoleErrors() {
	ctx, stop := context.WithCancel(tab.ctx)
	messages := chromedp.Console(ctx)
	done := make(chan struct{})
	tab.t.Cleanup(func() {
		stop()
		<-done
	})
	go func() {
		defer close(done)
		for message, err := range messages {
			if err != nil {
				return
			}
			if strings.Contains(message.Text, "Content Security Policy") || message.Type == chromedp.ConsoleException {
				tab.t.Errorf("the browser's console says: %s", message.Text)
			}
		}
	}()
}

func run[T any](tab *Tab, what string, action chromedp.Action[T]) T {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, stepTimeout)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		tab.t.Fatalf("%s: %v", what, err)
	}
	return result
}

// Evaluate returns the value of a JavaScript expression, once any promise has settled.
func Evaluate[T any](tab *Tab, expression string) T {
	tab.t.Helper()
	return run(tab, "evaluate", chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// DisableScripts turns JavaScript off for the pages that follow.
func (tab *Tab) DisableScripts() {
	tab.t.Helper()
	run(tab, "disable scripts", chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
		return err
	}))
}

// Go loads an address.
func (tab *Tab) Go(url string) {
	tab.t.Helper()
	run(tab, "go to "+url, chromedp.Navigate(url))
}

// URL returns what the address bar shows.
func (tab *Tab) URL() string {
	tab.t.Helper()
	return Evaluate[string](tab, "location.href")
}

// Click clicks something that changes the page in place.
func (tab *Tab) Click(selector string) {
	tab.t.Helper()
	run(tab, "click "+selector, chromedp.Click(chromedp.CSS(selector)))
}

// Follow clicks a link or button, and waits for the page that it loads.
func (tab *Tab) Follow(selector string) {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, stepTimeout)
	defer cancel()
	if _, err := chromedp.RunResponse(ctx, chromedp.Click(chromedp.CSS(selector))); err != nil {
		tab.t.Fatalf("follow %s: %v", selector, err)
	}
}

// Type replaces a field's text, key by key.
func (tab *Tab) Type(selector, text string) {
	tab.t.Helper()
	run(tab, "focus "+selector, chromedp.Focus(chromedp.CSS(selector), chromedp.NodeVisible))
	Evaluate[bool](tab, "document.activeElement.select(), true")
	tab.Press(kb.Backspace + strings.ReplaceAll(text, "\n", kb.Enter))
}

// Press sends keys to whatever has the focus.
func (tab *Tab) Press(keys string) {
	tab.t.Helper()
	run(tab, "press keys", chromedp.KeyEvent(keys))
}

// Set gives a value to a control that is not typed into, such as a list or a date.
func (tab *Tab) Set(selector, value string) {
	tab.t.Helper()
	run(tab, "set "+selector, chromedp.SetValue(chromedp.CSS(selector), value))
}

// Upload chooses a file.
func (tab *Tab) Upload(selector, path string) {
	tab.t.Helper()
	run(tab, "upload to "+selector, chromedp.SetUploadFiles(chromedp.CSS(selector), []string{path}))
}

// Value returns what a field holds.
func (tab *Tab) Value(selector string) string {
	tab.t.Helper()
	return run(tab, "read "+selector, chromedp.Value(chromedp.CSS(selector)))
}

// Text returns the text of the first match as it is shown, or nothing if there is no match.
func (tab *Tab) Text(selector string) string {
	tab.t.Helper()
	return Evaluate[string](tab, "document.querySelector("+strconv.Quote(selector)+")?.innerText ?? ''")
}

// Expect waits until the first match shows some text.
func (tab *Tab) Expect(selector, want string) {
	tab.t.Helper()
	for deadline := time.Now().Add(stepTimeout); ; time.Sleep(25 * time.Millisecond) {
		got := tab.Text(selector)
		if strings.Contains(got, want) {
			return
		}
		if time.Now().After(deadline) {
			tab.t.Fatalf("%s shows %q, without %q, at %s", selector, got, want, tab.URL())
		}
	}
}
