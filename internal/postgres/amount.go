package postgres

import (
	"context"
	"math/big"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"gpuportal/internal/job"
)

// registerAmounts lets a connection's queries take and return a job.Amount for a numeric, with every digit.
func registerAmounts(_ context.Context, conn *pgx.Conn) error {
	conn.TypeMap().RegisterType(&pgtype.Type{Name: "numeric", OID: pgtype.NumericOID, Codec: amountCodec{}})
	return nil
}

type amountCodec struct{ pgtype.NumericCodec }

// PreferredFormat is text, which an amount reads and writes itself. Only COPY insists on binary.
func (amountCodec) PreferredFormat() int16 { return pgtype.TextFormatCode }

func (c amountCodec) PlanScan(m *pgtype.Map, oid uint32, format int16, target any) pgtype.ScanPlan {
	if _, isAmount := target.(*job.Amount); isAmount && format == pgtype.TextFormatCode {
		return amountFromText{}
	}
	return c.NumericCodec.PlanScan(m, oid, format, target)
}

// PlanEncode gives COPY a direct way to binary. By itself, pgx gets there from text only by way of an error.
func (c amountCodec) PlanEncode(m *pgtype.Map, oid uint32, format int16, value any) pgtype.EncodePlan {
	if _, isAmount := value.(job.Amount); isAmount {
		return amountAsNumeric{c.NumericCodec.PlanEncode(m, oid, format, pgtype.Numeric{})}
	}
	return c.NumericCodec.PlanEncode(m, oid, format, value)
}

type amountFromText struct{}

func (amountFromText) Scan(text []byte, target any) error {
	return target.(*job.Amount).UnmarshalText(text)
}

var zero = pgtype.Numeric{Int: new(big.Int), Valid: true}

type amountAsNumeric struct{ next pgtype.EncodePlan }

func (a amountAsNumeric) Encode(value any, buf []byte) ([]byte, error) {
	amount := value.(job.Amount)
	// Most amounts of a run are zero, and reading digits is what takes the time.
	if amount.IsZero() {
		return a.next.Encode(zero, buf)
	}
	var number pgtype.Numeric
	if err := number.Scan(amount.String()); err != nil {
		return nil, err
	}
	return a.next.Encode(number, buf)
}
