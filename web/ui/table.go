package ui

import (
	"bytes"
	"context"
	"io"
	"strconv"
	"strings"

	"github.com/a-h/templ"
	"golang.org/x/net/html"
)

// labelled draws its children, a table, with each column's heading on its cells, as data-label.
// A narrow window folds each row into a block, and shows the label above the cell.
func labelled() templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		var drawn bytes.Buffer
		table := templ.GetChildren(ctx)
		if err := table.Render(templ.ClearChildren(ctx), &drawn); err != nil {
			return err
		}
		_, err := w.Write(withLabels(&drawn))
		return err
	})
}

func withLabels(table io.Reader) (out []byte) {
	var headings []string
	var inHead bool
	var column int
	tokens := html.NewTokenizer(table)
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		out = append(out, tokens.Raw()...)
		token := tokens.Token()
		opensCell := kind == html.StartTagToken && (token.Data == "th" || token.Data == "td")
		switch {
		case kind == html.TextToken:
			if inHead && len(headings) > 0 {
				headings[len(headings)-1] += token.Data
			}
		case token.Data == "thead":
			inHead = kind == html.StartTagToken
		case token.Data == "tr":
			column = 0
		case opensCell && inHead:
			headings = append(headings, "")
		case opensCell && column < len(headings):
			label := html.EscapeString(strings.TrimSpace(headings[column]))
			out = append(out[:len(out)-len(">")], ` data-label="`+label+`">`...)
			column += columnsOf(token)
		}
	}
	return out
}

func columnsOf(cell html.Token) int {
	for _, attribute := range cell.Attr {
		if attribute.Key == "colspan" {
			columns, _ := strconv.Atoi(attribute.Val)
			return max(columns, 1)
		}
	}
	return 1
}
