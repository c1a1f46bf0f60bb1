package postgres_test

import (
	"testing"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/job"
	"gpuportal/internal/postgres/pgtest"
)

func TestAnAmountKeepsEveryDigitThroughAQueryAndACopy(t *testing.T) {
	pool, ctx := pgtest.Open(t).Pool, t.Context()
	if _, err := pool.Exec(ctx, "CREATE TABLE amounts (written text, amount numeric)"); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"0", "-0.000001", "37.86", "10000", "999999999999.999999", "123456789012345678901234567890.1234567890123456789"} {
		amount, err := job.ParseAmount(text)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := pool.CopyFrom(ctx, pgx.Identifier{"amounts"}, []string{"written", "amount"}, pgx.CopyFromRows([][]any{{text, amount}})); err != nil {
			t.Fatal(err)
		}
		var stored, sent string
		var read job.Amount
		err = pool.QueryRow(ctx, "SELECT amount::text, $2::numeric::text, amount FROM amounts WHERE written = $1", text, amount).Scan(&stored, &sent, &read)
		if err != nil || stored != text || sent != text || read.String() != text {
			t.Errorf("%s was copied as %s, sent as %s and read as %s (%v)", text, stored, sent, read, err)
		}
	}
	for _, notAmount := range []string{"NULL", "'NaN'", "'Infinity'"} {
		var read job.Amount
		if err := pool.QueryRow(ctx, "SELECT "+notAmount+"::numeric").Scan(&read); err == nil {
			t.Errorf("%s was read as %s", notAmount, read)
		}
	}
}
