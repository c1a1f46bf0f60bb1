package charge_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/charge"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

func amount(text string) job.Amount {
	a, err := job.ParseAmount(text)
	if err != nil {
		panic(err)
	}
	return a
}

func per(resource site.Resource, price string, quantity int) site.Term {
	return site.Term{Resource: resource, Price: amount(price), Per: quantity}
}

func perMemory(price string, quantity job.Size) site.Term {
	return site.Term{Resource: site.Memory, Price: amount(price), PerMemory: quantity}
}

func holding(gpus, cpus int, mem job.Size) charge.Holding {
	return charge.Holding{Model: "m", Nodes: 1, CPUs: cpus, Mem: mem, GPUs: []job.GPUCount{{Type: "big", Count: gpus}}}
}

func TestARateGivesItsChargeAndShowsTheArithmetic(t *testing.T) {
	for name, c := range map[string]struct {
		rate       site.Rate
		queue, qos site.Billing
		held       charge.Holding
		elapsed    time.Duration
		want       string
		steps      []string
	}{
		"a price for four GPUs is shared among them": {
			rate: site.Rate{Terms: []site.Term{per(site.GPU, "37.86", 4)}},
			held: holding(3, 4, job.GiB), elapsed: time.Hour, want: "28.395",
			steps: []string{"3 GPUs held × 9.465 SU per GPU-hour × 1 h"},
		},
		"a unit of GPU-hours needs no rate written": {
			rate: site.Rate{Unit: "GPU-hours", Terms: []site.Term{per(site.GPU, "1", 0)}},
			held: holding(2, 4, job.GiB), elapsed: 90 * time.Minute, want: "3",
			steps: []string{"2 GPUs held × 1 h 30 min"},
		},
		"a third is not rounded before it is multiplied": {
			rate: site.Rate{Terms: []site.Term{per(site.CPU, "1", 3)}},
			held: holding(0, 1, job.GiB), elapsed: 3000 * time.Hour, want: "1000",
			steps: []string{"1 CPU held × 1 SU an hour per 3 CPUs × 125 days"},
		},
		"half a millionth rounds up": {
			rate: site.Rate{Terms: []site.Term{per(site.Node, "0.009", 0)}},
			held: holding(0, 1, job.GiB), elapsed: time.Second, want: "0.000003",
			steps: []string{"1 node held × 0.009 SU per node-hour × 1 s"},
		},
		"the largest share decides, unrounded": {
			rate: site.Rate{Combine: site.Max, Terms: []site.Term{per(site.CPU, "3", 0), perMemory("144", 382*job.GiB)}},
			held: holding(1, 12, 380*job.GiB), elapsed: 5 * time.Hour, want: "716.230366",
			steps: []string{
				"12 CPUs held × 3 SU per CPU-hour = 36",
				"380 GB held × 144 SU an hour per 382 GB = 143.246",
				"The largest: 143.246 SU an hour × 5 h",
			},
		},
		"shares are rounded up to whole packs": {
			rate: site.Rate{RoundUpShares: true, Terms: []site.Term{per(site.CPU, "64", 8)}},
			held: holding(1, 14, job.GiB), elapsed: time.Hour, want: "128",
			steps: []string{"14 CPUs held, billed as 16 CPUs, × 8 SU per CPU-hour × 1 h"},
		},
		"a sum is cut to a whole number before time counts, and other GPU types add nothing": {
			rate: site.Rate{FloorHourly: true, Terms: []site.Term{
				perMemory("0.25", job.GiB),
				{Resource: site.GPU, GPUType: "big", Price: amount("40")},
				{Resource: site.GPU, GPUType: "small", Price: amount("10")},
			}},
			held: holding(1, 8, 7*job.GiB), elapsed: 2 * time.Hour, want: "82",
			steps: []string{
				"7 GB held × 0.25 SU per GB-hour = 1.75",
				"1 big GPU held × 40 SU per big GPU-hour = 40",
				"Together, cut to a whole number: 41 SU an hour × 2 h",
			},
		},
		"factors multiply, and the longer minimum holds": {
			rate:  site.Rate{Terms: []site.Term{per(site.Node, "1", 0)}},
			queue: site.Billing{Factor: new(amount("0.5")), MinTime: time.Hour},
			qos:   site.Billing{Factor: new(amount("0.5")), MinTime: 2 * time.Hour},
			held:  holding(4, 8, job.GiB), elapsed: 30 * time.Minute, want: "0.5",
			steps: []string{"1 node held × 1 SU per node-hour × 2 h (the least that is billed) × a factor of 0.25"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := &site.Site{Unit: "SU", Rates: []site.Rate{c.rate}}
			destination := site.Destination{Queue: &site.Queue{Billing: c.queue}, QoS: &site.QoS{Billing: c.qos}}
			price, err := charge.PriceOf(s, destination, charge.Asked{}, []charge.Holding{c.held})
			if err != nil {
				t.Fatal(err)
			}
			if got := price.For(c.elapsed).String(); got != c.want {
				t.Errorf("costs %s, want %s", got, c.want)
			}
			if diff := cmp.Diff(c.steps, price.Arithmetic(c.elapsed, 1)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestTheMostSpecificRatePricesEachModel(t *testing.T) {
	perNode := func(price string) []site.Term { return []site.Term{per(site.Node, price, 0)} }
	s := &site.Site{Unit: "SU", Rates: []site.Rate{
		{Terms: perNode("1")},
		{Model: "a", Terms: perNode("10")},
		{Queue: "fast", Terms: perNode("100")},
		{Queue: "fast", Model: "b", Terms: perNode("1000")},
	}}
	both := []charge.Holding{{Model: "a", Nodes: 2}, {Model: "b", Nodes: 3}}
	for queue, want := range map[string]string{"slow": "23", "fast": "3200"} {
		price, err := charge.PriceOf(s, site.Destination{Queue: &site.Queue{Name: queue}}, charge.Asked{}, both)
		if err != nil || price.PerHour().String() != want {
			t.Errorf("%s: %v, %v; want %s an hour", queue, price, err, want)
		}
	}
}

func TestThereIsNoPriceWithoutOneUnitForEveryNode(t *testing.T) {
	terms := []site.Term{per(site.Node, "1", 0)}
	s := &site.Site{Name: "Lab", Unit: "SU", Rates: []site.Rate{{Model: "a", Terms: terms}, {Model: "b", Unit: "USD", Terms: terms}}}
	for other, cause := range map[string]string{"b": "in SU and others in USD", "c": "no rate for c nodes"} {
		_, err := charge.PriceOf(s, site.Destination{}, charge.Asked{}, []charge.Holding{{Model: "a", Nodes: 1}, {Model: other, Nodes: 1}})
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got the error %v, want one that says %q", err, cause)
		}
	}
}
