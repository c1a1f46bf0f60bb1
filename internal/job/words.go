package job

import (
	"strconv"
	"strings"
	"unicode"
)

// Count writes a number with its noun: "1 GPU", "1,200 cores".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Number(n) + " " + noun + "s"
}

// Number writes n with its thousands grouped.
func Number(n int) string { return groupThousands(strconv.Itoa(n)) }

// List joins items as a sentence does: "a, b or c".
func List(items []string, conjunction string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	last := len(items) - 1
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}

// Quote shows a user's text inside a message: in quotes, cut short, and with nothing a terminal would obey.
func Quote(text string) string {
	const longest = 60
	var shown strings.Builder
	length := 0
	for _, r := range text {
		length++
		if length > longest {
			shown.WriteRune('…')
			break
		}
		if unicode.IsPrint(r) {
			shown.WriteRune(r)
		} else {
			shown.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return "“" + shown.String() + "”"
}

func groupThousands(decimal string) string {
	end := strings.IndexByte(decimal, '.')
	if end < 0 {
		end = len(decimal)
	}
	for at := end - 3; at > 0 && decimal[at-1] != '-'; at -= 3 {
		decimal = decimal[:at] + "," + decimal[at:]
	}
	return decimal
}

// SomeOf lists the first few names, and counts the rest.
func SomeOf(names []string) string {
	const most = 4
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:most], ", ") + " and " + Number(len(names)-most) + " more"
}
