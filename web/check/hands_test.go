package check_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gpuportal/internal/browsertest"
	"gpuportal/web/webtest"
)

func lasting(walltime string) string {
	return "#!/bin/bash\n#PBS -q gpu_normal\n#PBS -l select=1:model=mil_a100\n#PBS -l walltime=" + walltime + "\n"
}

func TestTheNewerOfTheTextAndTheFileIsChecked(t *testing.T) {
	portal := webtest.Start(t)
	file := filepath.Join(t.TempDir(), "old.pbs")
	if err := os.WriteFile(file, []byte(lasting("1:00:00")), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, scripts := range []bool{true, false} {
		tab := browsertest.Open(t)
		if !scripts {
			tab.DisableScripts()
		}
		tab.Go(portal.URL + cabeus)
		tab.Upload("#file", file)
		tab.Follow("#check")
		tab.Expect("#total", "9.465")
		tab.Back()
		tab.Type("#script", lasting("2:00:00"))
		tab.Follow("#check")
		tab.Expect("#total", "18.93")

		tab.Type("#script", lasting("4:00:00"))
		tab.Upload("#file", file)
		tab.Follow("#check")
		if scripts {
			tab.Expect("#total", "9.465")
		} else {
			tab.Expect("[data-caution]", "not the file “old.pbs”")
		}
	}
}

func TestAfterAnEditAButtonAppliesItsOwnFixOrNone(t *testing.T) {
	const shellFix = "[data-code=wrong_shell] button"
	portal, tab := webtest.Start(t), browsertest.Open(t)
	script := lasting("1:00:00") + "setenv A 1\n"
	tab.Go(portal.URL + cabeus)
	tab.Type("#script", script)
	tab.Follow("#check")
	tab.Expect("#line-ends", "Line ends were not checked")

	// The edit earns an error, which is listed first.
	tab.Type("#script", strings.Replace(script, "1:00:00", "99:00:00\n", 1))
	tab.Expect("#edited:not([hidden])", "The text has changed")
	tab.Follow(shellFix)
	tab.Expect("#fix", "Use export.")

	tab.Type("#script", lasting("99:00:00"))
	tab.Follow("#use-fix")
	tab.Expect("[data-caution]", "that fix no longer applies")
	if got := tab.Value("#script"); got != lasting("99:00:00") {
		t.Errorf("the text became\n%s", got)
	}

	tab.Type("#script", strings.Replace(lasting("3:00:00"), "model", "aoe=toss4:model", 1))
	tab.Follow("#to-builder")
	tab.Expect("#differences", "aoe=toss4")
	tab.Inspect("checker-differences")
	tab.Follow("#to-builder")
	tab.Expect("#script", "walltime=03:00:00")
}

func TestPastedWindowsLineEndsAreReported(t *testing.T) {
	portal, tab := webtest.Start(t), browsertest.Open(t)
	tab.Go(portal.URL + cabeus)
	tab.Type("#script", lasting("1:00:00"))
	browsertest.Evaluate[bool](tab, `(() => {
		const clipboardData = new DataTransfer();
		clipboardData.setData("text/plain", "date\r\n");
		return document.getElementById("script").dispatchEvent(new ClipboardEvent("paste", {clipboardData}));
	})()`)
	tab.Follow("#check")
	tab.Expect("[data-caution]", "What you pasted had Windows line ends")
}
