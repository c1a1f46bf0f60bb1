package browsertest

import (
	"context"
	"os"
	"path/filepath"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// OnPaper lays the page out as it prints on A4. If PORTAL_SCREENSHOTS names a directory, NAME.pdf is left there.
func (tab *Tab) OnPaper(name string) {
	tab.t.Helper()
	const inchesWide, inchesHigh, pixelsWithinMargins = 8.27, 11.69, 717
	tab.Resize(pixelsWithinMargins)
	run(tab, "print", chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
		dir := os.Getenv("PORTAL_SCREENSHOTS")
		if err != nil || dir == "" {
			return err
		}
		pdf, err := chromedp.Call(ctx, page.PrintToPDF, page.PrintToPDFParams{PaperWidth: inchesWide, PaperHeight: inchesHigh})
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, name+".pdf"), pdf.Data, 0o600) //nolint:gosec // Whoever runs the tests names the directory.
	}))
}
