package parts

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"time"

	"gpuportal/internal/site"
)

// rows is a list whose items each have a few cells, and words for the whole item.
func rows(list reflect.Value, cellsOf func(item reflect.Value) []Field, words func(item reflect.Value) string) Field {
	newItem := func() reflect.Value { return reflect.New(list.Type().Elem()).Elem() }
	f := Field{Control: Rows, Columns: cellsOf(newItem())}
	f.get = func() Value {
		var cells Value
		for _, item := range list.Seq2() {
			for _, cell := range cellsOf(item) {
				cells = append(cells, cell.get().First())
			}
		}
		return cells
	}
	f.set = func(cells Value) error {
		items := reflect.Zero(list.Type())
		for n, row := range f.Cells(cells) {
			item := newItem()
			for i, cell := range cellsOf(item) {
				if err := cell.read(row[i : i+1]); err != nil {
					return fmt.Errorf("row %d, %s: %w", n+1, cell.Label, err)
				}
			}
			items = reflect.Append(items, item)
		}
		list.Set(items)
		return nil
	}
	f.words = func() string {
		var all []string
		for _, item := range list.Seq2() {
			all = append(all, words(item))
		}
		return strings.Join(all, ", ")
	}
	return f
}

// cells returns the fields of one item of a described list.
func (p Part) cells(list site.Description, item reflect.Value) []Field {
	var cells []Field
	for _, d := range list.Leaves() {
		at, isWeekTime := reflect.TypeAssert[*site.WeekTime](d.In(item).Addr())
		if isWeekTime {
			cells = append(cells, weekTime(d, at)...)
		} else {
			cells = append(cells, p.fieldFor(d, d.In(item)))
		}
	}
	return cells
}

// optionalWords matches a part of a Row in square brackets.
var optionalWords = regexp.MustCompile(`\[.*?\]`)

// rowWords puts an item's values into the list's Row. A part in square brackets is left out if its value is blank.
func rowWords(list site.Description, item reflect.Value) string {
	row := list.Row
	replacements := []string{"[", "", "]", ""}
	for _, d := range list.Leaves() {
		place, words := "{"+d.Key+"}", site.Words(d.In(item))
		replacements = append(replacements, place, words)
		for _, part := range optionalWords.FindAllString(row, -1) {
			if words == "" && strings.Contains(part, place) {
				row = strings.Replace(row, part, "", 1)
			}
		}
	}
	return strings.NewReplacer(replacements...).Replace(row)
}

// weekTime is a day to choose, and then a time to type.
func weekTime(d site.Description, at *site.WeekTime) []Field {
	var days []string
	for i := range 7 {
		days = append(days, time.Weekday((i+1)%7).String())
	}
	day := Field{Name: d.Key, Label: d.Label, Required: true}
	day.get = func() Value { return strings.Fields(at.String())[:1] }
	day.set = func(v Value) error { return at.UnmarshalText([]byte(v.First() + " 00:00")) }

	clock := Field{Name: d.Key, Label: d.Label + " at", Required: true}
	clock.get = func() Value { return strings.Fields(at.String())[1:] }
	clock.set = func(v Value) error {
		minutes, err := readClock(v.First())
		*at = (*at + site.WeekTime(minutes)) % site.MinutesPerWeek
		return err
	}
	return []Field{day.among(optionsOf(days)), clock}
}
