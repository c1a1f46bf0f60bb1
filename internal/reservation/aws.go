package reservation

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/scheduler/directive"
	"gpuportal/internal/site"
)

// Step is a command for the user to run. Words in angle brackets are placeholders.
type Step struct {
	Title   string `json:"title"`
	Note    string `json:"note"`
	Command string `json:"command" doc:"For a shell. Words in angle brackets are placeholders."`
}

// Placeholder matches what the user must fill in.
var Placeholder = regexp.MustCompile(`<[A-Z][A-Z0-9_]*>`)

// Steps writes the aws commands that book an option and put it under Slurm. There are none unless its blocks are EC2 UltraServers.
func (p *Plan) Steps(o *Option) []Step {
	if slices.ContainsFunc(o.Booking, func(b Block) bool { return b.Offer.InstanceType == "" }) {
		return nil
	}
	model := p.Site.Model(o.Booking[0].Offer.Model)
	queue, number, again := pcsQueue(p.Site, model), "1", ""
	groups := []string{"computeNodeGroupId=<NODE_GROUP_ID>"}
	if len(o.Booking) > 1 {
		number, groups = "<N>", nil
		again = fmt.Sprintf(" A block is one UltraServer and a node group takes one block, so do all but the last step for each block <N> from 1 to %d."+
			" Choose offerings that start together.", len(o.Booking))
		for n := range o.Booking {
			groups = append(groups, fmt.Sprintf("computeNodeGroupId=<NODE_GROUP_ID_%d>", n+1))
		}
	}
	group := queue + "-" + p.Start.Format("060102") + "-" + number
	features, queueNote := model.Features, "If it exists, add the node group with update-queue instead."
	if o.Mixed() {
		features = append(slices.Clip(features), group)
		queueNote += " Slurm knows nothing of the plan, so hold each job to its block with --constraint=" + group + ". For several blocks, join their names with |."
	}
	steps := slices.Concat(
		o.steps("Find an offering", "Its price and dates are the real ones, and there may be none.", func(b Block) string { return p.findOfferings(o, b) }),
		[]Step{{"Buy it", "This pays the whole price, and cannot be cancelled.", aws("ec2 purchase-capacity-block",
			[]string{"--capacity-block-offering-id", "<OFFERING_ID>"},
			[]string{"--instance-platform", "Linux/UNIX"})}},
		o.steps("Create a launch template", "Add the network interfaces and user data that your cluster's nodes need.",
			func(b Block) string { return launchTemplate(b.Offer, group) }),
		o.steps("Create the node group", "The block must be scheduled or active, and the subnet in its zone.",
			func(b Block) string { return nodeGroup(b.Offer, group, features, model.Weight) }),
		[]Step{{"Create the queue", queueNote, aws("pcs create-queue",
			[]string{"--cluster-identifier", "<CLUSTER>"},
			[]string{"--queue-name", queue},
			append([]string{"--compute-node-group-configurations"}, groups...))}},
	)
	steps[0].Note += again
	return steps
}

// steps gives one step for all the blocks or, where their commands differ, one for each command that names its blocks.
func (b Booking) steps(title, note string, commandFor func(Block) string) []Step {
	var steps []Step
	places := map[string][]int{}
	for i, block := range b {
		command := commandFor(block)
		if places[command] == nil {
			steps = append(steps, Step{title, note, command})
		}
		places[command] = append(places[command], i)
	}
	if len(steps) > 1 {
		for i, step := range steps {
			steps[i].Title += " for " + BlockNumbers(places[step.Command])
		}
	}
	return steps
}

// pcsQueue keeps the name that the builder's scripts use, where PCS allows it.
func pcsQueue(s *site.Site, m *site.Model) string {
	// pcsStem is a name that PCS allows, and that leaves room for a date and a number within its 25 characters.
	pcsStem := regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]{2,14}$`)
	for i := range s.Queues {
		if q := &s.Queues[i]; s.Serves(q, m) && pcsStem.MatchString(q.Name) {
			return q.Name
		}
	}
	return "blocks"
}

// findOfferings also admits later blocks, as long as they are within the horizon and would meet the deadline.
func (p *Plan) findOfferings(o *Option, b Block) string {
	options := [][]string{
		{"--ultraserver-type", b.Offer.Name}, {"--ultraserver-count", "1"},
		{"--capacity-duration-hours", strconv.Itoa(24 * b.Days)}, {"--start-date-range", p.Start.Format(time.RFC3339)},
	}
	var ends []time.Time
	if !p.LatestStart.IsZero() {
		ends = append(ends, p.LatestStart.Add(b.Length()))
	}
	if !p.Work.Deadline.IsZero() {
		ends = append(ends, p.Start.Add(b.Length()+max(0, p.Work.Deadline.Sub(o.Finish))))
	}
	if ends != nil {
		lastEnd := Changeover(p.Site.Reservations, slices.MinFunc(ends, time.Time.Compare).Add(time.Nanosecond)).AddDate(0, 0, -1)
		options = append(options, []string{"--end-date-range", lastEnd.Format(time.RFC3339)})
	}
	return aws("ec2 describe-capacity-block-offerings", options...)
}

// A site's names hold nothing that JSON or the AWS shorthand would need escaped.
func launchTemplate(o *site.Offer, name string) string {
	data := `{"InstanceType": "` + o.InstanceType + `", "ImageId": "<AMI_ID>", "SecurityGroupIds": ["<SECURITY_GROUP_ID>"], ` +
		`"InstanceMarketOptions": {"MarketType": "capacity-block"}, ` +
		`"CapacityReservationSpecification": {"CapacityReservationTarget": {"CapacityReservationId": "<RESERVATION_ID>"}}}`
	return aws("ec2 create-launch-template", []string{"--launch-template-name", name}, []string{"--launch-template-data", data})
}

func nodeGroup(o *site.Offer, name string, features []string, weight int) string {
	options := [][]string{
		{"--cluster-identifier", "<CLUSTER>"},
		{"--compute-node-group-name", name},
		{"--subnet-ids", "<SUBNET_ID>"},
		{"--instance-configs", "instanceType=" + o.InstanceType},
		{"--purchase-option", "CAPACITY_BLOCK"},
		{"--custom-launch-template", "id=<LAUNCH_TEMPLATE_ID>,version=1"},
		{"--iam-instance-profile-arn", "<INSTANCE_PROFILE_ARN>"},
		{"--scaling-configuration", fmt.Sprintf("minInstanceCount=%d,maxInstanceCount=%[1]d", o.Nodes)},
	}
	var settings []string
	if len(features) > 0 {
		settings = append(settings, `{parameterName=Features,parameterValue="`+strings.Join(features, ",")+`"}`)
	}
	if weight > 0 {
		settings = append(settings, "{parameterName=Weight,parameterValue="+strconv.Itoa(weight)+"}")
	}
	if settings != nil {
		options = append(options, []string{"--slurm-configuration", "slurmCustomSettings=[" + strings.Join(settings, ",") + "]"})
	}
	return aws("pcs create-compute-node-group", options...)
}

// aws writes a command with each option on a line of its own.
func aws(command string, options ...[]string) string {
	var text strings.Builder
	text.WriteString("aws " + command)
	for _, words := range options {
		text.WriteString(" \\\n ")
		for _, word := range words {
			text.WriteString(" " + directive.QuoteForShell(word))
		}
	}
	return text.String()
}
