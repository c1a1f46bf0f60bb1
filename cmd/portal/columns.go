package main

import (
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

const (
	screenWidth = 100
	columnGap   = "  "
	// narrowestCut is the least that a column is cut to.
	narrowestCut = 8
)

type column struct {
	heading string
	// figures go to the right, and text that canBeCut gives way when the table is too wide.
	figures, canBeCut bool
}

// fitTable lays out rows of users' text within screenWidth, as far as cutting can. It leaves out a column whose cells are all empty.
func fitTable(columns []column, rows [][]string) string {
	cells := make([][]string, 1+len(rows))
	var shown []column
	var widths []int
	for i, c := range columns {
		if !slices.ContainsFunc(rows, func(row []string) bool { return row[i] != "" }) {
			continue
		}
		width := len(c.heading)
		cells[0] = append(cells[0], c.heading)
		for r, row := range rows {
			cell := oneLine(row[i])
			cells[r+1] = append(cells[r+1], cell)
			width = max(width, uniseg.StringWidth(cell))
		}
		shown, widths = append(shown, c), append(widths, width)
	}
	narrow(shown, widths)
	var text strings.Builder
	for _, row := range cells {
		for i, cell := range row {
			row[i] = shown[i].fit(cell, widths[i])
		}
		text.WriteString(strings.TrimRight(strings.Join(row, columnGap), " ") + "\n")
	}
	return text.String()
}

// narrow takes from the widest column that can be cut, until the table fits.
func narrow(columns []column, widths []int) {
	over := len(columnGap)*(len(widths)-1) - screenWidth
	for _, width := range widths {
		over += width
	}
	for ; over > 0; over-- {
		widest := -1
		for i, c := range columns {
			if c.canBeCut && widths[i] > narrowestCut && (widest < 0 || widths[i] > widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			return
		}
		widths[widest]--
	}
}

func (c column) fit(cell string, width int) string {
	if uniseg.StringWidth(cell) > width {
		cell = cutMiddle(cell, width)
	}
	padding := strings.Repeat(" ", max(0, width-uniseg.StringWidth(cell)))
	if c.figures {
		return padding + cell
	}
	return cell + padding
}

// cutMiddle keeps both ends, since the names of a workflow's jobs often differ only in their last characters.
func cutMiddle(text string, width int) string {
	start := leading(text, width/2)
	end := leading(uniseg.ReverseString(text), width-1-uniseg.StringWidth(start))
	return start + "…" + uniseg.ReverseString(end)
}

func leading(text string, width int) string {
	for characters := uniseg.NewGraphemes(text); characters.Next(); {
		width -= characters.Width()
		if width < 0 {
			start, _ := characters.Positions()
			return text[:start]
		}
	}
	return text
}

var escapeBreaks = strings.NewReplacer("\n", `\n`, "\t", `\t`)

// oneLine is escapeControls for text that must not start a line or a column of its own.
func oneLine(text string) string { return escapeBreaks.Replace(escapeControls(text)) }

// paragraph breaks a text into lines within screenWidth.
func paragraph(text string) string {
	var lines []string
	for word := range strings.FieldsSeq(oneLine(text)) {
		last := len(lines) - 1
		switch {
		case last < 0:
			lines = append(lines, word)
		case uniseg.StringWidth(lines[last]+" "+word) > screenWidth:
			lines = append(lines, "  "+word)
		default:
			lines[last] += " " + word
		}
	}
	return strings.Join(lines, "\n") + "\n"
}
