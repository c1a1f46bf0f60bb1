package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
)

const checkout = "../.."

// dataLanguages mark the fenced blocks that hold no command. A block marked output holds lines that the one before it prints.
var dataLanguages = []string{"csv", "go", "ini", "json", "nginx", "text", "yaml"}

// readDocs returns the README and each page of the manual as HTML, by path.
func readDocs(t *testing.T) map[string]*goquery.Document {
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithParserOptions(parser.WithAutoHeadingID()))
	paths, _ := filepath.Glob(filepath.Join(checkout, "docs/*.md"))
	if len(paths) == 0 {
		t.Fatal("no page was found")
	}
	pages := map[string]*goquery.Document{}
	for _, path := range append(paths, filepath.Join(checkout, "README.md")) {
		var html bytes.Buffer
		if err := markdown.Convert(must(os.ReadFile(path)), &html); err != nil {
			t.Fatal(err)
		}
		pages[path] = must(goquery.NewDocumentFromReader(&html))
	}
	return pages
}

func TestDocsLinksResolve(t *testing.T) {
	pages := readDocs(t)
	for path, page := range pages {
		for _, element := range page.Find("a, img").EachIter() {
			address := element.AttrOr("href", element.AttrOr("src", ""))
			if strings.Contains(address, "://") {
				continue
			}
			target := path
			file, anchor, _ := strings.Cut(address, "#")
			if file != "" {
				target = filepath.Join(filepath.Dir(path), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which does not exist", path, address)
			} else if anchor != "" && (pages[target] == nil || pages[target].Find(`[id="`+anchor+`"]`).Length() == 0) {
				t.Errorf("%s links to %s, which is no heading", path, address)
			}
		}
		if name := "docs/" + filepath.Base(path); name != "docs/README.md" {
			if pages[filepath.Join(checkout, "README.md")].Find(`table a[href="`+name+`"]`).Length() == 0 {
				t.Errorf("the README does not list %s", name)
			}
		}
	}
}

func TestDocsNameOnlyCommandsThatExist(t *testing.T) {
	for path, page := range readDocs(t) {
		for _, code := range page.Find(":not(pre) > code").EachIter() {
			switch words := strings.Fields(code.Text()); {
			case len(words) < 2:
			case words[0] == "make":
				expectMakeTarget(t, words[1])
			case words[0] == "portal":
				cmd, rest, err := newRootCommand().Find(words[1:])
				cmd.InitDefaultHelpFlag()
				cmd.InitDefaultVersionFlag()
				if err != nil || cmd.HasSubCommands() && len(rest) > 0 && !strings.HasPrefix(rest[0], "-") {
					t.Errorf("%s names %q, which is no command", path, code.Text())
				}
				for _, word := range rest {
					if name, isFlag := strings.CutPrefix(word, "--"); isFlag && cmd.Flags().Lookup(name) == nil {
						t.Errorf("%s names %q, which has no %s", path, code.Text(), word)
					}
				}
			}
		}
	}
}

func expectMakeTarget(t *testing.T, target string) {
	t.Helper()
	included, _ := filepath.Glob(filepath.Join(checkout, "scripts/*.mk"))
	rule := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(target) + `:`)
	if !slices.ContainsFunc(append(included, filepath.Join(checkout, "Makefile")), func(path string) bool { return rule.Match(must(os.ReadFile(path))) }) {
		t.Errorf("make has no target %s", target)
	}
}

func TestDocsCommandsRun(t *testing.T) {
	for path, page := range readDocs(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			var shell *reader
			var printed string
			for _, block := range page.Find("pre > code").EachIter() {
				switch language := strings.TrimPrefix(block.AttrOr("class", ""), "language-"); {
				case language == "output":
					for line := range strings.Lines(block.Text()) {
						if !strings.Contains(printed, line) {
							t.Errorf("%q is not in what the commands printed:\n%s", line, printed)
						}
					}
				case !slices.Contains(dataLanguages, language):
					// Under -short this skips the test, which sync.OnceValue would turn into a panic.
					if shell == nil {
						shell = newReader(t)
					}
					printed = shell.run(block.Text())
				}
			}
		})
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
