package reservation_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"mvdan.cc/sh/v3/shell"
)

func TestAShellReadsTheCommandsAsMeant(t *testing.T) {
	// The work ends on 3 March at 17:30, so blocks that start up to two days later would still be in time.
	p := plan(t, form{Rows: rows{{Size: "18", Hours: "30", Count: "2"}}, Deadline: "2027-03-03 20:00"})
	p.Work.Deadline = p.Work.Deadline.AddDate(0, 0, 2)
	var commands [][]string
	for _, step := range p.Steps(p.Best) {
		words, err := shell.Fields(step.Command, nil)
		if err != nil {
			t.Fatalf("%s: %v", step.Command, err)
		}
		commands = append(commands, words)
	}
	if data := commands[2][6]; !json.Valid([]byte(data)) || !strings.Contains(data, `{"MarketType": "capacity-block"}`) {
		t.Errorf("the launch template is %s", data)
	}
	want := [][]string{
		strings.Fields(`aws ec2 describe-capacity-block-offerings --ultraserver-type u-p6e-gb200x72 --ultraserver-count 1
			--capacity-duration-hours 48 --start-date-range 2027-03-02T11:30:00Z --end-date-range 2027-03-06T11:30:00Z`),
		strings.Fields(`aws ec2 purchase-capacity-block --capacity-block-offering-id <OFFERING_ID> --instance-platform Linux/UNIX`),
		strings.Fields(`aws pcs create-compute-node-group --cluster-identifier <CLUSTER> --compute-node-group-name ultra-270302-<N>
			--subnet-ids <SUBNET_ID> --instance-configs instanceType=p6e-gb200.36xlarge --purchase-option CAPACITY_BLOCK
			--custom-launch-template id=<LAUNCH_TEMPLATE_ID>,version=1 --iam-instance-profile-arn <INSTANCE_PROFILE_ARN>
			--scaling-configuration minInstanceCount=18,maxInstanceCount=18
			--slurm-configuration slurmCustomSettings=[{parameterName=Features,parameterValue="gpu,nvme"}]`),
		strings.Fields(`aws pcs create-queue --cluster-identifier <CLUSTER> --queue-name ultra
			--compute-node-group-configurations computeNodeGroupId=<NODE_GROUP_ID_1> computeNodeGroupId=<NODE_GROUP_ID_2>`),
	}
	if diff := cmp.Diff(want, slices.Delete(commands, 2, 3)); diff != "" {
		t.Error(diff)
	}
}

func TestEachBlockOfAMixedBookingGetsItsOwnOfferLengthAndSize(t *testing.T) {
	p := plan(t, form{Rows: rows{{Size: "2", Hours: "100"}, {Size: "18", Hours: "23"}}})
	commands := map[string]string{}
	for _, step := range p.Steps(p.Best) {
		commands[step.Title] = strings.Join(strings.Fields(strings.ReplaceAll(step.Command, "\\", "")), " ")
	}
	want := map[string]string{
		"Find an offering for block 1":      "u-p6e-gb200x36 --ultraserver-count 1 --capacity-duration-hours 120 ",
		"Find an offering for block 2":      "u-p6e-gb200x72 --ultraserver-count 1 --capacity-duration-hours 24 ",
		"Buy it":                            "purchase-capacity-block",
		"Create a launch template":          "ultra-270302-<N>",
		"Create the node group for block 1": `maxInstanceCount=9 --slurm-configuration 'slurmCustomSettings=[{parameterName=Features,parameterValue="gpu,nvme,ultra-270302-<N>"}]`,
		"Create the node group for block 2": "maxInstanceCount=18 ",
		"Create the queue":                  "<NODE_GROUP_ID_2>",
	}
	for title, part := range want {
		if !strings.Contains(commands[title], part) || len(commands) != len(want) {
			t.Errorf("%s, of %d steps, is %q; want %q", title, len(commands), commands[title], part)
		}
	}
}
