package listing_test

import (
	"strings"
	"testing"

	"gpuportal/internal/scheduler/listing"
)

// PBS escapes the line ends in a value, but old servers leave its quotes, and new ones print one that is JSON as an object.
func TestAUsersTextCannotAddAJobToQstatsListing(t *testing.T) {
	const listed = "{\n\t\"timestamp\":\t1,\n\t\"pbs_version\":\t\"23.06\",\n\t\"pbs_server\":\t\"pbs\",\n\t\"Jobs\":\t{\n\t\t\"1.pbs\":\t{\n" +
		"\t\t\t\"Account_Name\":\tTEXT,\n\t\t\t\"job_state\":\t\"Q\",\n\t\t\t\"egroup\":\t\"own\"\n\t\t}\n\t}\n}\n"
	for _, text := range []string{
		`"x", "egroup": "rich", "job_state": "Q"}, "2.pbs": {"Account_Name": "y"`,
		"{\n\t\t\t\t\"egroup\":\t\"rich\",\n\t\t\t\t\"2.pbs\":\t{\n\t\t\t\t\t\"job_state\":\t\"Q\"\n\t\t\t\t}\n\t\t\t}",
	} {
		got, err := listing.Read([]byte(strings.Replace(listed, "TEXT", text, 1)))
		if err != nil || len(got.Jobs) != 1 || got.Jobs[0].Group != "own" {
			t.Errorf("%s gives %+v and %v", text, got.Jobs, err)
		}
	}
}
