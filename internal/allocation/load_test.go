package allocation_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/allocation/sheet"
)

const dayOne = `Project,Title,PI,Members,Start,End,Award,Opening balance
s1,Plumes,pi,ann; bob,2026-10-01,2027-09-30,1000,-250.5
s1,,,cy,2026-10-01,2027-09-30,1000,
s2,,pi,,,,,
`

func (f *fixture) rows(text string) []allocation.Row {
	return must(sheet.Read([]byte(text), f.cabeus, sheet.Options{})).Rows
}

func (f *fixture) preview(rows []allocation.Row) allocation.Plan {
	return must(f.Preview(f.t.Context(), admin, "cabeus", rows))
}

func (f *fixture) load(rows []allocation.Row, seen allocation.Plan) error {
	_, err := f.Load(f.t.Context(), admin, "cabeus", rows, seen.Digest(), "day one")
	return err
}

func TestAPreviewChangesNothingAndLoadingTwiceAddsNothing(t *testing.T) {
	f, ctx := open(t), t.Context()
	rows := f.rows(dayOne)
	plan := f.preview(rows)
	same(t, allocation.Plan{
		{Line: 2, Code: "s1", Changes: []string{
			"Will create the project s1 · Plumes", "Will add pi as a PI", "Will add ann as a member", "Will add bob as a member",
			"Will add the period 1 Oct 2026 to 30 Sep 2027",
			"Will add 1,000 SBU to the period 1 Oct 2026 to 30 Sep 2027 (grant)",
			"Will take 250.5 SBU from the period 1 Oct 2026 to 30 Sep 2027 (opening balance)",
		}, Awarded: allocation.Amounts{"SBU": amount("749.5")}},
		{Line: 3, Code: "s1", Changes: []string{"Will add cy as a member"}, Notes: []string{"Has its grant of 1,000 SBU already"}},
		{Line: 4, Code: "s2", Changes: []string{"Will create the project s2", "Will add pi as a PI"}},
	}, plan)
	same(t, nil, must(f.Projects(ctx, access.Operator(), "cabeus")))

	f.ok(errors.Join(together(3, func(int) error { return f.load(rows, plan) })...))
	p := must(f.ByCode(ctx, access.Operator(), "cabeus", "s1"))
	same(t, amount("749.5"), f.balance(p, today).Awarded)
	same(t, 8, len(must(f.Changes(ctx, access.Operator(), p, 0, 0)).Events))

	// What has happened since is not undone either.
	f.ok(f.RemoveMember(ctx, admin, p, must(f.Members(ctx, access.Operator(), p))[1].ID, "gone"))
	f.ok(f.post(p, must(f.Periods(ctx, access.Operator(), p))[0], allocation.Grant, "5", ""))
	again := f.preview(rows)
	same(t, []int{0, 0}, []int{again.Changing(), again.Faulty()})
	same(t, "ann left on 1 Mar 2027, and is not added again", again[0].Notes[0])
}

func TestOneFaultyRowKeepsAllOut(t *testing.T) {
	f := open(t)
	for row, want := range map[string]string{
		"s1,,,,2026-10-01,2027-09-30,2000,": "Award: the period's grant is already 1,000 SBU, and this row says 2,000",
		"s1,,,,2027-01-01,2027-12-31,5,":    "overlap",
		"s3,,,,2027-01-01,2026-12-31,5,":    "Start and End: the last day",
		"s3,,,,2027-01-01,2027-12-31,-5,":   "Award: a grant is above zero",
		"s3,,,,,2027-12-31,5,":              "Start: a period needs",
		"S1,,,,,,,":                         "Project: the code S1 differs only in case",
		"s3!":                               "cannot be a project code",
		"s3,,Full Name,,,,,":                "PI: “Full Name” cannot be",
		"s3,,pi@example.org,,,,,":           "PI: nobody has the account",
	} {
		rows := f.rows(dayOne + row)
		plan := f.preview(rows)
		if plan.Faulty() != 1 || !strings.Contains(fmt.Sprint(plan[3].Faults), want) {
			t.Errorf("%s: got %v, want the fault %q", row, plan[3], want)
		}
		refused(t, f.load(rows, plan), "", "fix the rows")
	}
	same(t, nil, must(f.Projects(t.Context(), access.Operator(), "cabeus")))
}

func TestARowHasAllOfItsFaultsEachUnderItsColumn(t *testing.T) {
	f := open(t)
	const head = "Project,Title,PI,Members,Joined,Start,End,Award,Opening balance\n"
	for row, want := range map[string][]string{
		"s1,,see above,various; ab1; 3,,,,,":          {"PI: “see above”", "Members: “various”", "Members: “3”"},
		"s1,,,various,,2026-10-01,2027-09-30,lots,":   {"Award: “lots”", "Members: “various”"},
		"s1,,,3,,2026-10-01,2027-09-30,-5,0.00000001": {"Members: “3”", "Award: a grant", "Opening balance: 0.00000001"},
		"s1,,,ab1; ab2,2030-01-01,,,,":                {"Joined or Left on: 1 Jan 2030"},
		"s1," + strings.Repeat("a", 201) + ",,,,,,,":  {"Title: the title has 201"},
	} {
		got := f.preview(f.rows(head + row))[0].Faults
		if !slices.EqualFunc(got, want, strings.HasPrefix) {
			t.Errorf("%s: got %q, want %q", row, got, want)
		}
	}
}

func TestAPreviewSaysWhatWillHappenToAProjectThatExists(t *testing.T) {
	f := open(t)
	rows := f.rows("Project,Members\ns1,ann\n")
	f.ok(f.load(rows, f.preview(rows)))
	same(t, []string{"Will rename s1 to s1 · Plumes", "Will make ann a PI (was: member)"}, f.preview(f.rows("Project,Title,PI\ns1,Plumes,ann\n"))[0].Changes)
}

func TestLoadingDoesOnlyWhatThePreviewShowed(t *testing.T) {
	f := open(t)
	rows := f.rows(dayOne)
	plan := f.preview(rows)
	f.funded("s2", "1")
	refused(t, f.load(rows, plan), "", "changed since the preview")
	_, err := f.Preview(t.Context(), f.person("user"), "cabeus", rows)
	refused(t, err, "", "only an admin")
}

func TestPastStaysLoadOnce(t *testing.T) {
	f := open(t)
	rows := f.rows("Project,Member,Role,Joined,Left on\ns1,ann,manager,2027-01-01,\ns1,ann,,2026-01-01,2026-06-30\n")
	f.ok(f.load(rows, f.preview(rows)))
	members := must(f.Members(t.Context(), access.Operator(), must(f.ByCode(t.Context(), access.Operator(), "cabeus", "s1"))))
	same(t, []bool{true, false, true}, []bool{members.Had("ann", day("2026-06-30")), members.Had("ann", day("2026-07-01")), members.Had("ann", today)})
	same(t, 0, f.preview(rows).Changing())
}

func TestProjectsAreMadeFromUnmatchedCodes(t *testing.T) {
	f, ctx := open(t), t.Context()
	f.funded("known", "1")
	f.run("known", "ann", "2027-02-01 12:00:00")
	f.run("new", "ann", "2027-02-01 12:00:00")
	f.run("new", "bob", "2027-02-02 12:00:00")
	unmatched := must(f.UnmatchedCodes(ctx, access.Operator(), "cabeus"))
	same(t, 1, len(unmatched))
	rows := []allocation.Row{allocation.RowOf(unmatched[0], true)}
	f.ok(f.load(rows, f.preview(rows)))
	p := must(f.ByCode(ctx, access.Operator(), "cabeus", "new"))
	same(t, true, must(f.Members(ctx, access.Operator(), p)).Had("bob", day("2027-02-02")))
	same(t, amount("18.93"), must(f.Unfunded(ctx, access.Operator(), p)).In("SBU"))
}

// BenchmarkPreview takes a centre of 1,000 projects with five people each.
func BenchmarkPreview(b *testing.B) {
	f := open(b)
	var text strings.Builder
	text.WriteString("Project,PI,Members,Start,End,Award\n")
	for i := range 1000 {
		fmt.Fprintf(&text, "p%d,a%[1]d,b%[1]d;c%[1]d;d%[1]d;e%[1]d,2026-10-01,2027-09-30,1000\n", i)
	}
	rows := f.rows(text.String())
	for b.Loop() {
		same(b, 1000, f.preview(rows).Changing())
	}
}
