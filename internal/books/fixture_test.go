package books_test

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/books"
	"gpuportal/internal/table"
	"gpuportal/web/spend/spendtest"
)

func must[T any](value T, err error) T { return spendtest.Must(value, err) }

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func refused(t *testing.T, want string, err error) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("the error is %v, want %q", err, want)
	}
}

// portal has spendtest's projects and runs.
type portal struct {
	*spendtest.Portal
	t *testing.T
}

func start(t *testing.T) portal {
	t.Parallel()
	return portal{spendtest.Start(t).Fill(), t}
}

func month(text string) books.Month { return must(books.ParseMonth(text)) }

func days(first, last string) allocation.Span {
	return allocation.Span{First: spendtest.Day(first), Last: spendtest.Day(last)}
}

func (p portal) close(text string) []books.Closing {
	return must(p.Books.Close(p.t.Context(), account.Operator(), spendtest.Site, month(text)))
}

func (p portal) reopen(text, reason string) error {
	_, err := p.Books.Reopen(p.t.Context(), account.Operator(), spendtest.Site, month(text), reason)
	return err
}

func (p portal) add(runs ...spendtest.Run) { p.Import(spendtest.Site, spendtest.Log(runs...)) }

func (p portal) export(span allocation.Span, by books.Grouping) table.Table {
	return must(p.Books.Export(p.t.Context(), access.Operator(), spendtest.Site, span, by)).Table()
}

func (p portal) statement(span allocation.Span) books.Statement {
	return must(p.Books.Statement(p.t.Context(), access.Operator(), p.Project, span))
}

func (p portal) lines(span allocation.Span) table.Table {
	return p.statement(span).Table(p.t.Context())
}

func (p portal) verify() {
	p.t.Helper()
	same(p.t, nil, must(p.Books.Verify(p.t.Context())).Wrong)
}

func file(t table.Table, format table.Format) string {
	var out bytes.Buffer
	must(0, t.Write(&out, format))
	return out.String()
}

// columns gives some columns of each row, with commas between.
func columns(t table.Table, titles string) (rows []string) {
	records := must(csv.NewReader(strings.NewReader(file(t, table.CSV))).ReadAll())
	for _, record := range records[1:] {
		var cells []string
		for title := range strings.FieldsSeq(titles) {
			cells = append(cells, record[slices.Index(records[0], title)])
		}
		rows = append(rows, strings.Join(cells, ","))
	}
	return rows
}
