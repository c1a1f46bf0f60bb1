package allocation_test

import (
	"strings"
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/audit"
	"gpuportal/internal/job"
)

func TestReferencesAreForAdminsAndAreRecorded(t *testing.T) {
	f, ctx := open(t), t.Context()
	p := must(f.Create(ctx, admin, allocation.Project{Site: "cabeus", Code: "s1", CostCentre: " 0042 "}, "test"))
	same(t, "0042", p.CostCentre)
	f.ok(f.SetReferences(ctx, admin, p, "0043", "G/1", "test"))
	f.ok(f.SetReferences(ctx, admin, p, "", "G/1", "test"))
	refused(t, f.SetReferences(ctx, admin, p, "1", strings.Repeat("x", 101), "test"), allocation.FieldGrantReference, "may have 100")
	refused(t, f.SetReferences(ctx, admin, p, "1", "", ""), allocation.FieldReason, "")
	same(t, []string{
		"Removed the cost centre “0043”", "Set the grant reference to “G/1”", "Changed the cost centre from “0042” to “0043”",
		"Set the cost centre to “0042”", "Created the project s1",
	}, job.Each(must(f.Changes(ctx, access.Operator(), p, 0, 0)).Events, func(e audit.Event) string { return e.Summary }))

	if f.SetReferences(ctx, f.join(p, "pi", access.PI), p, "1", "2", "test") == nil {
		t.Error("a PI changed the references")
	}
	same(t, allocation.Project{ID: p.ID, Site: "cabeus", Code: "s1", GrantReference: "G/1"}, must(f.ByID(ctx, access.Operator(), p.ID)))
}

func TestASpreadsheetAddsOnlyTheReferencesThatAreMissing(t *testing.T) {
	f := open(t)
	rows := f.rows("Project,Cost center,Grant\ns1,0042,\ns1,0043,EP/X1/1\ns2," + strings.Repeat("x", 101) + ",\n")
	same(t, allocation.Plan{
		{Line: 2, Code: "s1", Changes: []string{"Will create the project s1", "Will set the cost centre to “0042”"}},
		{Line: 3, Code: "s1", Changes: []string{"Will set the grant reference to “EP/X1/1”"}, Notes: []string{"Keeps its cost centre “0042”"}},
		{Line: 4, Code: "s2", Faults: []string{"Cost centre: the cost centre has 101 characters, and may have 100"}},
	}, f.preview(rows))
}
