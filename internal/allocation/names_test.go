package allocation_test

import (
	"os"
	"strings"
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
)

func TestASheetAsAnOfficeKeepsItLoadsWhatWasMeant(t *testing.T) {
	f := open(t)
	const period, grant = "Will add the period 1 Oct 2026 to 30 Sep 2027", " SBU to the period 1 Oct 2026 to 30 Sep 2027 (grant)"
	const ownName = " looks like a person's own name; write their user name, such as ab123, or their account's e-mail address"
	sbu := func(text string) allocation.Amounts { return allocation.Amounts{"SBU": amount(text)} }
	for name, want := range map[string]allocation.Effect{
		"grant":     {Code: "s3003", Changes: []string{"Will create the project s3003", "Will set the grant reference to “7654321”", "Will add user001 as a PI", period, "Will add 500" + grant}, Awarded: sbu("500")},
		"year":      {Code: "s3004", Changes: []string{"Will create the project s3004", "Will add user001 as a PI", period, "Will add 500" + grant}, Awarded: sbu("500")},
		"total-row": {Code: "s3005", Changes: []string{"Will create the project s3005 · Flow", "Will add user001 as a PI", period, "Will add 12,500.5" + grant}, Awarded: sbu("12500.5")},
		"placeholders": {
			Code: "s3002", Changes: []string{"Will create the project s3002", period, "Will add 500" + grant}, Awarded: sbu("500"),
			Notes: []string{"“TBD” stands for nobody, so no PI is added for it", "“none” stands for nobody, so no member is added for it"},
		},
		"names": {Code: "s3001", Faults: []string{"PI: “Surname, Given”" + ownName, "Members: “Second, Person”" + ownName, "Members: “Third, Person”" + ownName}},
	} {
		want.Line = 2
		same(t, allocation.Plan{want}, f.preview(f.rows(string(must(os.ReadFile("testdata/sheet-"+name+".csv"))))))
	}
}

func TestNoPlaceholderBecomesAMemberUnlessTheSiteHasSuchAUser(t *testing.T) {
	f := open(t)
	f.run("other", "nan", "2027-02-01 12:00:00")
	plan := f.preview(f.rows("Project,Members\ns1,n/a; N.N.; tba; To be confirmed; -; ???; keine; aucun; nan; ab1\n"))
	same(t, []string{"Will create the project s1", "Will add nan as a member", "Will add ab1 as a member"}, plan[0].Changes)
}

func TestATypedWordThatIsHardlyAUserNameIsRefused(t *testing.T) {
	f, ctx := open(t), t.Context()
	p := must(f.Create(ctx, admin, allocation.Project{Site: "cabeus", Code: "s1"}, "new"))
	f.run("other", "user001", "2027-02-01 12:00:00")
	f.run("other", "Known", "2027-02-01 12:00:00")
	add := func(user string, typed bool) error {
		return f.AddMember(ctx, admin, p, allocation.Newcomer{User: user, Typed: typed, Role: access.Member}, "joined")
	}
	for user, cause := range map[string]string{
		"TBD": "a placeholder", "none": "a placeholder", "Surname": "own name", "G.Surname": "own name", "Sur-Name": "own name", "müller": "own name",
		"ab1/cd2": "several people", "3": "a number of people", "ditto": "a remark", "ab@example.org": "an e-mail address",
		"User001": "differs only in case from the user user001", "Surname, Given": "one word", "ab1, cd2": "one word",
	} {
		refused(t, add(user, true), allocation.FieldUser, cause)
	}
	for user := range strings.FieldsSeq("Known AB123 1234567 given.surname") {
		f.ok(add(user, true))
	}
	// A program means what it sends.
	f.ok(add("Surname", false))
}
