package site

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/job"
)

// Reservations are the terms on which a site sells blocks of nodes, paid for up front in the site's unit.
type Reservations struct {
	Offers           []Offer       `yaml:"offers,omitempty"`
	Lengths          []Length      `yaml:"lengths,omitempty"`
	HorizonDays      int           `yaml:"max_days_ahead,omitempty"`
	Changeover       TimeOfDay     `yaml:"changeover_utc,omitempty"`
	UnusableEnd      time.Duration `yaml:"unusable_end,omitempty"`
	MaxNodesPerBlock int           `yaml:"max_nodes_per_block,omitempty"`
	MaxNodes         int           `yaml:"max_nodes,omitempty"`
}

var reservationFields = []Description{
	{Key: "offers", Fields: offerFields},
	{
		Key: "lengths", Help: "A block may last any multiple of a row's step, up to its most days.",
		Fields: []Description{{Key: "name", spelling: nameSpelling}, {Key: "step_days", Label: "step in days"}, {Key: "max_days", Label: "most days"}},
		Row:    "{step_days} to {max_days} days in steps of {step_days}",
	},
	{Key: "max_days_ahead", Label: "most days ahead", Blank: noLimit, Help: "How far ahead a block may start."},
	{Key: "changeover_utc", Label: "changeover in UTC", Blank: "00:00", Help: "When every block starts and ends, such as 11:30."},
	{Key: "unusable_end", Help: "The end of a block that is paid for and runs no job."},
	{Key: "max_nodes_per_block", Label: "most nodes in a block", Blank: noLimit, Help: "A ceiling on one block."},
	{Key: "max_nodes", Label: "most nodes at one time", Blank: noLimit, Help: "A ceiling on all the blocks that are held."},
}

// Offer is what one block holds: nodes of one model, which share one NVLink domain.
type Offer struct {
	Name         string     `yaml:"name"`
	Model        string     `yaml:"model"`
	Nodes        int        `yaml:"nodes"`
	Hourly       job.Amount `yaml:"price_per_hour"`
	InstanceType string     `yaml:"ec2_instance_type,omitempty"`
}

var offerFields = []Description{
	{Key: "name", spelling: nameSpelling, Help: "What the seller calls it. For an EC2 UltraServer, its type."},
	{Key: "model", Label: "node model", Refers: ToModel, Listed: true, Help: "One that has GPUs."},
	{Key: "nodes", Listed: true, Help: "Of one block, which is one NVLink domain."},
	{Key: "price_per_hour", Label: "price an hour", Listed: true, Help: "Of the whole block, in {unit}."},
	{Key: "ec2_instance_type", Label: "EC2 instance type", spelling: nameSpelling, Help: "Marks an EC2 UltraServer, so that plans come with aws commands."},
}

// Length allows blocks of any multiple of StepDays, up to MaxDays.
type Length struct {
	Name     string `yaml:"name"`
	StepDays int    `yaml:"step_days"`
	MaxDays  int    `yaml:"max_days"`
}

// SellsBlocks reports whether the site has any offer.
func (s *Site) SellsBlocks() bool { return len(s.Reservations.Offers) > 0 }

// Offer returns the named offer, or nil.
func (s *Site) Offer(name string) *Offer {
	return job.Find(s.Reservations.Offers, func(o *Offer) bool { return o.Name == name })
}

// Days returns every length that a block may have, shortest first.
func (r Reservations) Days() []int {
	var days []int
	for _, length := range r.Lengths {
		for n := length.StepDays; n <= length.MaxDays; n += length.StepDays {
			days = append(days, n)
		}
	}
	slices.Sort(days)
	return slices.Compact(days)
}

// TimeOfDay counts minutes since midnight.
type TimeOfDay int

// String writes the form "11:30".
func (t TimeOfDay) String() string { return fmt.Sprintf("%02d:%02d", int(t/60), int(t%60)) }

// MarshalText writes the form that site files hold.
func (t TimeOfDay) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads a time on the 24-hour clock.
func (t *TimeOfDay) UnmarshalText(text []byte) error {
	clock, err := time.Parse("15:04", strings.TrimSpace(string(text)))
	if err != nil {
		return fmt.Errorf("%s is not a time of day such as 11:30", job.Quote(string(text)))
	}
	*t = TimeOfDay(clock.Hour()*60 + clock.Minute())
	return nil
}
