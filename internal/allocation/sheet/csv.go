package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// readCSV takes the separator under which the header names the most columns.
func readCSV(content []byte, units []string) (table, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	if err != nil {
		return table{}, err
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(bytes.TrimRight(decoded, "\x1a")))
	if at := strings.IndexAny(text, string(utf8.RuneError)+"\x00"); at >= 0 {
		return table{}, fmt.Errorf("line %d is not UTF-8 text; save the file as “CSV UTF-8” or as .xlsx", 1+strings.Count(text[:at], "\n"))
	}
	var best table
	var fault error
	for _, separator := range ",;\t|" {
		records, err := splitCSV(text, separator)
		h, at := findHeader(records, units)
		if h.size() > best.header.size() {
			best, fault = table{h, records[at+1:]}, err
		}
	}
	for i, r := range best.records {
		best.records[i].overlong = len(r.cells) > len(best.header.names)
	}
	return best, fault
}

// splitCSV also returns the records that come before a fault.
func splitCSV(text string, separator rune) (records []record, err error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	for {
		fields, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return records, nil
		} else if fault, found := errors.AsType[*csv.ParseError](err); found {
			return records, fmt.Errorf("line %d has a quotation mark out of place; put a cell that holds one in quotes, and write the mark twice", fault.StartLine)
		} else if err != nil {
			return records, err
		}
		line, _ := reader.FieldPos(0)
		r := recordOf(line, fields)
		if !r.empty() {
			records = append(records, r)
		}
		if len(records) > MaxRows+titleRows {
			return records, errTooManyRows
		}
	}
}
