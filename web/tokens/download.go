package tokens

import (
	"strings"

	"gpuportal/internal/account"
	"gpuportal/internal/job"
	"gpuportal/internal/table"
)

func tokensFile(tokens []account.Token) table.Table {
	columns := []string{"name", "site", "scopes", "created", "expires", "last_used"}
	return table.Table{Name: "Tokens", Columns: columns, Rows: table.Each(tokens, func(t account.Token) table.Row {
		scopes := job.Each(t.Scopes, func(s account.Scope) string { return string(s) })
		return table.Row{
			table.Text(t.Name), table.Text(t.Site), table.Text(strings.Join(scopes, " ")),
			table.Time(t.CreatedAt.UTC()), table.Time(t.ExpiresAt.UTC()), table.Time(t.UsedAt.UTC()),
		}
	})}
}
