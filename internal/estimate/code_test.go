package estimate_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gpuportal/internal/site"
)

func TestTheManualListsEveryFindingCode(t *testing.T) {
	manual, err := os.ReadFile("../../docs/users.md")
	if err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob("../scheduler/*/*.go")
	declaration, declared := regexp.MustCompile(`\bCode = "(\w+)"`), 0
	for _, file := range append(files, "../job/code.go", "code.go") {
		code, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range declaration.FindAllSubmatch(code, -1) {
			if declared++; !strings.Contains(string(manual), "`"+string(m[1])+"`") {
				t.Errorf("%s declares %s, which the manual lacks", file, m[1])
			}
		}
	}
	for _, code := range site.SwitchableFindings() {
		if !strings.Contains(string(manual), "`"+code+"`") {
			t.Errorf("a site may switch off %s, which is no finding", code)
		}
	}
	if declared == 0 {
		t.Error("no code was found")
	}
}
