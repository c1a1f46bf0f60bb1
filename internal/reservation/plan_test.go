package reservation_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/reservation"
	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
)

// The first block after now starts on 2 March at 11:30.
var now = time.Date(2027, time.March, 1, 12, 0, 0, 0, time.UTC)

type (
	form = reservation.Form
	rows = []reservation.Row
)

func aws(t testing.TB) *site.Site {
	t.Helper()
	s, err := builtin.Load("aws-pcs")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func plan(t testing.TB, f form) *reservation.Plan {
	t.Helper()
	s := aws(t)
	work, faults := f.Read(s)
	if faults != nil {
		t.Fatal(faults)
	}
	return reservation.Make(s, work, now)
}

var sweepAndTraining = form{
	Rows: rows{{Size: "8", InGPUs: true, Hours: "6", Count: "40"}, {Size: "18", Hours: "30"}}, Deadline: "2027-03-04 11:30",
}

// A day of a u-p6e-gb200x36 is 24 × 380.952 = 9,142.848, and of a u-p6e-gb200x72 twice that.
func TestTheCheapestBooking(t *testing.T) {
	for name, c := range map[string]struct {
		form           form
		booking, price string
	}{
		"23 hours fit a day":                     {form{Rows: rows{{Size: "18", Hours: "23"}}}, "1 × u-p6e-gb200x72 for 1 day", "18285.696"},
		"a second more does not":                 {form{Rows: rows{{Size: "18", Hours: "23:00:01"}}}, "1 × u-p6e-gb200x72 for 2 days", "36571.392"},
		"24 hours need two days":                 {form{Rows: rows{{Size: "18", Hours: "24"}}}, "1 × u-p6e-gb200x72 for 2 days", "36571.392"},
		"15 days book 21":                        {form{Rows: rows{{Size: "18", Hours: "15 days"}}}, "1 × u-p6e-gb200x72 for 21 days", "383999.616"},
		"the margin counts":                      {form{Rows: rows{{Size: "9", Hours: "22"}}, Margin: "5%"}, "1 × u-p6e-gb200x36 for 2 days", "18285.696"},
		"37 GPUs take a tenth node":              {form{Rows: rows{{Size: "37", InGPUs: true, Hours: "1"}}}, "1 × u-p6e-gb200x72 for 1 day", "18285.696"},
		"a spread job takes three small domains": {form{Rows: rows{{Size: "27", Hours: "8", Spread: true}}}, "3 × u-p6e-gb200x36 for 1 day", "27428.544"},
		"three 6-node jobs share a large domain": {form{Rows: rows{{Size: "6", Hours: "20", Count: "3"}}}, "1 × u-p6e-gb200x72 for 1 day", "18285.696"},
		"jobs in turn waste one last hour":       {form{Rows: rows{{Size: "9", Hours: "14", Count: "5"}}}, "1 × u-p6e-gb200x36 for 3 days", "27428.544"},
		"a deadline buys more blocks": {
			form{Rows: rows{{Size: "9", Hours: "14", Count: "5"}}, Deadline: "2027-03-03 02:00"}, "5 × u-p6e-gb200x36 for 1 day", "45714.24",
		},
		// In its last 17 h the first block runs 2 × 9 of the small jobs, and the second has room for 7 × 4.
		"unlike blocks cost a quarter less": {sweepAndTraining, "1 × u-p6e-gb200x72 for 2 days and 1 × u-p6e-gb200x36 for 2 days", "54857.088"},
		"a long narrow job does not keep a large block": {
			form{Rows: rows{{Size: "2", Hours: "100"}, {Size: "18", Hours: "23"}}}, "1 × u-p6e-gb200x36 for 5 days and 1 × u-p6e-gb200x72 for 1 day", "63999.936",
		},
		"two blocks avoid a whole third week": {
			form{Rows: rows{{Size: "9", Hours: "335"}, {Size: "9", Hours: "20"}}}, "1 × u-p6e-gb200x36 for 14 days and 1 × u-p6e-gb200x36 for 1 day", "137142.72",
		},
		"a spread job spans a long and a short block": {
			form{Rows: rows{{Size: "27", Hours: "20", Spread: true}, {Size: "9", Hours: "50"}}},
			"1 × u-p6e-gb200x36 for 3 days and 1 × u-p6e-gb200x72 for 1 day", "45714.24",
		},
		// Longest first gives 11 + 7.5 + 7.5 = 26 h on one side, where 11 + 11 beside 3 × 7.5 takes 22.5 h.
		"a packing that greed misses": {
			form{Rows: rows{{Size: "4", Hours: "11", Count: "2"}, {Size: "4", Hours: "7.5", Count: "3"}}}, "1 × u-p6e-gb200x36 for 1 day", "9142.848",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := plan(t, c.form)
			if p.Best == nil || p.Best.String() != c.booking || p.Best.Price().String() != c.price || p.Doubt() != "" {
				t.Errorf("got %v %v %s, want %s at %s", p.Best, p.Reasons, p.Doubt(), c.booking, c.price)
			}
		})
	}
}

func TestOnlyABookingOfOneKindHasAnOfferInItsJSON(t *testing.T) {
	report := plan(t, sweepAndTraining).Report()
	for want, booking := range map[string]reservation.BookingReport{
		`{"price":"54857.088","blocks":[{"offer":"u-p6e-gb200x72","count":1,"days":2,"price":"36571.392"},` +
			`{"offer":"u-p6e-gb200x36","count":1,"days":2,"price":"18285.696"}],`: report.Best.BookingReport,
		`{"offer":"u-p6e-gb200x72","count":2,"days":2,"price":"73142.784","blocks":[{`: report.Options[len(report.Options)-1].BookingReport,
	} {
		if got, err := json.Marshal(booking); err != nil || !strings.HasPrefix(string(got), want) {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestBlocksOfDifferentModelsAreNeverMixed(t *testing.T) {
	s := aws(t)
	other := s.Models[0]
	other.Name = "other"
	s.Models = append(s.Models, other)
	s.Reservations.Offers[0].Model = other.Name
	work, _ := form{Rows: rows{{Size: "2", Hours: "100"}, {Size: "18", Hours: "23"}}}.Read(s)
	if got, want := reservation.Make(s, work, now).Best.String(), "1 × u-p6e-gb200x72 for 6 days"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOnlyUnlikeBlocksMayReachTheCeiling(t *testing.T) {
	s := aws(t)
	s.Reservations.MaxNodes = 27
	work, _ := form{Rows: rows{{Size: "18", Hours: "20"}, {Size: "9", Hours: "20"}}, Deadline: "2027-03-03 11:30"}.Read(s)
	p := reservation.Make(s, work, now)
	if p.Best == nil || p.Best.String() != "1 × u-p6e-gb200x72 for 1 day and 1 × u-p6e-gb200x36 for 1 day" || p.Reasons != nil {
		t.Errorf("got %v, with the reasons %q", p.Best, p.Reasons)
	}
}

func TestAnOptionSaysWhatSitsIdle(t *testing.T) {
	// 30 GPUs × 12 h are 360 of the 36 × 24 = 864 GPU-hours that are paid for.
	p := plan(t, form{Rows: rows{{Size: "30", InGPUs: true, Hours: "12"}}, Start: "2027-03-10", Margin: "25"})
	o := p.Best
	got := []string{o.UsedPercent().String(), o.IdleCost().String(), o.PerGPUHour().String(), p.Site.Moment(o.Finish), p.Site.Moment(o.End)}
	if diff := cmp.Diff([]string{"41.7", "5333.328", "25.3968", "11 Mar 2027 02:30 UTC", "11 Mar 2027 11:30 UTC"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestSlightlyLessWorkSavesADayOrAWeek(t *testing.T) {
	for hours, want := range map[string]string{
		"24":  "If the work ran 4.2% shorter (1 h in all), 1 × u-p6e-gb200x72 for 1 day would hold it and save 18,285.70 USD.",
		"360": "If the work ran 7% shorter (25 h in all), 1 × u-p6e-gb200x72 for 14 days would hold it and save 127,999.87 USD.",
		"40":  "",
	} {
		if got := plan(t, form{Rows: rows{{Size: "18", Hours: hours}}}).Advice(); got != want {
			t.Errorf("%s h: got %q, want %q", hours, got, want)
		}
	}
}

func TestWorkThatCannotFitGetsTheReason(t *testing.T) {
	small := rows{{Size: "1", Hours: "30"}}
	for want, f := range map[string]form{
		"needs 19 nodes in one NVLink domain, and u-p6e-gb200x72 has 18": {Rows: rows{{Size: "19", Hours: "1"}}},
		"14 blocks of u-p6e-gb200x72 at most, with 252 nodes":            {Rows: rows{{Size: "253", Hours: "1", Spread: true}}},
		"takes 182 days, and the longest block runs jobs for 4367 h":     {Rows: rows{{Size: "1", Hours: "26 weeks"}}},
		"takes 200 days, and the longest block":                          {Rows: rows{{Size: "18", Hours: "100 days", Count: "15"}}},
		"within 56 days, which is by 26 Apr 2027 12:00 UTC":              {Rows: small, Start: "2027-04-27"},
		"no block starts before 2 Mar 2027 11:30 UTC":                    {Rows: small, Deadline: "2027-03-01"},
		"it ends on 3 Mar 2027 17:30 UTC":                                {Rows: small, Deadline: "2027-03-03 17:00"},
		"ends on 3 Mar 2027 07:30 UTC, and the deadline is 3 Mar 2027 00:00 UTC": {
			Rows: rows{{Size: "18", Hours: "10", Count: "15"}}, Deadline: "2027-03-02",
		},
	} {
		p := plan(t, f)
		if p.Best != nil || !slices.ContainsFunc(p.Reasons, func(reason string) bool { return strings.Contains(reason, want) }) {
			t.Errorf("got %v and %q, want %q", p.Best, p.Reasons, want)
		}
	}
	if p := plan(t, form{Rows: small, Start: "2027-04-26"}); p.Best == nil {
		t.Errorf("the last day of the horizon is refused: %q", p.Reasons)
	}
}

func TestBadInputNamesItsField(t *testing.T) {
	one := reservation.Row{Size: "1", Hours: "1"}
	for want, f := range map[string]form{
		"jobs: list at least one job":                         {},
		"jobs: a plan takes up to 20 kinds of job":            {Rows: slices.Repeat(rows{one}, 21)},
		"jobs: a plan takes up to 500 jobs, and this has 501": {Rows: rows{one, {Size: "1", Hours: "1", Count: "500"}}},
		"job 2, size: give a number":                          {Rows: rows{one, {Hours: "1"}}},
		"job 1, size: “0” is too few":                         {Rows: rows{{Size: "0", Hours: "1"}}},
		"job 1, hours: give a time above zero":                {Rows: rows{{Size: "1"}}},
		"job 1, hours: “-2” is not a time":                    {Rows: rows{{Size: "1", Hours: "-2"}}},
		"job 1, name: a name has up to 100 printable":         {Rows: rows{{Name: "\x1b[2J", Size: "1", Hours: "1"}}},
		"start: “soon” is not a time":                         {Rows: rows{one}, Start: "soon"},
		"deadline: “2027-02-30” is not a time":                {Rows: rows{one}, Deadline: "2027-02-30"},
		"margin: “101” is not a whole percentage":             {Rows: rows{one}, Margin: "101"},
	} {
		if _, faults := f.Read(aws(t)); len(faults) != 1 || !strings.HasPrefix(faults.String(), want) {
			t.Errorf("got %q, want %q", faults, want)
		}
	}
}
