package sheet

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
)

type column = allocation.Column

const (
	colProject         = allocation.ColumnProject
	colTitle           = allocation.ColumnTitle
	colCentre          = allocation.ColumnCostCentre
	colGrant           = allocation.ColumnGrantReference
	colPI       column = "PI"
	colManagers column = "Managers"
	colMembers  column = "Members"
	colRole     column = "Role"
	colJoined          = allocation.ColumnJoined
	colLeft            = allocation.ColumnLeft
	colStart           = allocation.ColumnStart
	colEnd             = allocation.ColumnEnd
	colUnit     column = "Unit"
	colAward           = allocation.ColumnAward
	colOpening         = allocation.ColumnOpening
	colSite     column = "Site"
)

// headings are the names that each column answers to, as allocation.Fold writes them. Those of the award are in award.go.
var headings = map[column][]string{
	colProject:  {"project", "projectcode", "projectid", "code", "account", "gid", "group", "grouplist", "projekt", "projet", "proyecto", "progetto"},
	colTitle:    {"title", "projecttitle", "projectname", "titel", "titre", "título", "titolo"},
	colCentre:   {"costcentre", "costcenter", "costcentrecode", "costcentercode", "costcode", "kostenstelle", "centredecoût", "centrodecoste", "centrodicosto"},
	colGrant:    {"grantreference", "grantref", "grantnumber", "grantno", "grantid", "grantcode", "funderreference", "förderkennzeichen"},
	colPI:       {"pi", "pis", "principalinvestigator", "piusername", "projektleitung"},
	colManagers: {"managers", "manager"},
	colMembers:  {"members", "member", "users", "user", "username", "usernames", "mitglieder", "membres", "miembros", "membri"},
	colRole:     {"role"},
	colJoined:   {"joined", "joinedon", "memberfrom"},
	colLeft:     {"lefton", "memberuntil"},
	colStart:    {"start", "startdate", "firstday", "from", "periodstart", "beginn", "von", "début", "inicio", "inizio"},
	colEnd:      {"end", "enddate", "lastday", "to", "until", "periodend", "ende", "bis", "fin", "fine"},
	colUnit:     {"unit", "units", "einheit", "unité", "unidad", "unità"},
	colOpening:  {"openingbalance", "opening", "broughtforward"},
	colSite:     {"site"},
}

// header says where each column is.
type header struct {
	names []string
	at    map[column]int
	// awards are all the columns that could be one, until chooseAwards has run.
	awards         []amountColumn
	unread, double []string
}

// titleRows is how far down the header may stand.
const titleRows = 30

var errNoHeader = errors.New("no header was found: one of the first 30 rows must name a Project column, as the template does")

// findHeader returns the row that names the most columns, if one names the project's, and its index.
func findHeader(records []record, units []string) (best header, index int) {
	for i, r := range records[:min(len(records), titleRows)] {
		h := headerOf(r, units)
		if h.has(colProject) && h.size() > best.size() {
			best, index = h, i
		}
	}
	return best, index
}

func headerOf(r record, units []string) header {
	h := header{at: map[column]int{}}
	for i, c := range r.cells {
		h.names = append(h.names, c.text)
		col := columnNamed(c.text)
		award := awardColumnOf(i, c.text, units)
		switch {
		case h.has(col):
			h.double = []string{h.names[h.at[col]], c.text}
		case col != "":
			h.at[col] = i
		case award.claim != noClaim && slices.Index(h.names, c.text) < i:
			h.double = []string{c.text, c.text}
		case award.claim != noClaim:
			h.awards = append(h.awards, award)
		case c.text != "":
			h.unread = append(h.unread, c.text)
		}
	}
	return h
}

// cutBrackets takes apart a heading such as "Award (SBU)".
func cutBrackets(heading string) (name, bracketed string) {
	at := strings.IndexAny(heading, "([")
	if at < 0 {
		return heading, ""
	}
	return heading[:at], strings.Trim(heading[at:], "()[] ")
}

func columnNamed(heading string) column {
	name, _ := cutBrackets(heading)
	name = allocation.Fold(name)
	for col, names := range headings {
		if slices.Contains(names, name) {
			return col
		}
	}
	return ""
}

// size counts the columns that the header is known to name.
func (h header) size() int { return len(h.at) + len(h.awards) }

func (h header) has(col column) bool {
	_, found := h.at[col]
	return found
}

func (h header) check() error {
	switch {
	case !h.has(colProject):
		return errNoHeader
	case h.double != nil:
		return fmt.Errorf("the columns %s mean the same; keep one", job.List(quoted(h.double), "and"))
	}
	return nil
}

// notes name the award's column wherever some column is not read, so that a wrong guess would show.
func (h header) notes() []string {
	if len(h.unread) == 0 {
		return nil
	}
	note := "These columns are not read: " + job.List(quoted(h.unread), "and") + "."
	if len(h.awards) > 0 {
		note += " The award is taken from " + job.List(quoted(headingsOf(h.awards)), "and") + "."
	}
	return []string{note}
}

// opening returns the column of the opening balance, if there is one. It is in the award's unit unless it names its own.
func (h header) opening() []amountColumn {
	if !h.has(colOpening) {
		return nil
	}
	c := amountColumn{at: h.at[colOpening]}
	_, c.unit = cutBrackets(h.names[c.at])
	if c.unit == "" && len(h.awards) == 1 {
		c.unit = h.awards[0].unit
	}
	return []amountColumn{c}
}

// places returns where those of some columns are that the file has.
func (h header) places(columns ...column) (places []int) {
	for _, col := range columns {
		if h.has(col) {
			places = append(places, h.at[col])
		}
	}
	return places
}

func (h header) datePlaces() []int { return h.places(colStart, colEnd, colJoined, colLeft) }

func (h header) amountPlaces() []int {
	return append(h.places(colOpening), job.Each(h.awards, func(c amountColumn) int { return c.at })...)
}

// cell is empty where the file has no such column.
func (h header) cell(r record, col column) cell {
	if !h.has(col) {
		return cell{}
	}
	return r.cell(h.at[col])
}

// repeatedBy spots the second header of two files that were joined.
func (h header) repeatedBy(r record) bool {
	return slices.EqualFunc(h.names, r.cells, func(name string, c cell) bool { return name == c.text })
}
