package sheet

import (
	"encoding/csv"
	"errors"
	"io"

	"github.com/xuri/excelize/v2"
)

// templateHeadings has no example under it, which someone would load.
var templateHeadings = []string{
	string(colProject), string(colTitle), string(colPI), string(colManagers), string(colMembers),
	string(colStart), string(colEnd), string(colUnit), string(colAward), string(colOpening), string(colCentre), string(colGrant),
}

// WriteCSVTemplate writes a file to fill in.
func WriteCSVTemplate(w io.Writer) error {
	return csv.NewWriter(w).WriteAll([][]string{templateHeadings})
}

// WriteXLSXTemplate writes a workbook to fill in. Its names are text, so that a code keeps its leading zeros.
func WriteXLSXTemplate(w io.Writer) error {
	const textFormat, width = 49, 18
	book := excelize.NewFile()
	defer book.Close()
	name := book.GetSheetName(0)
	text, textErr := book.NewStyle(&excelize.Style{NumFmt: textFormat})
	date, dateErr := book.NewStyle(&excelize.Style{CustomNumFmt: new("yyyy-mm-dd")})
	bold, boldErr := book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	if err := errors.Join(textErr, dateErr, boldErr,
		book.SetColWidth(name, "A", "L", width), book.SetColStyle(name, "A:E", text), book.SetColStyle(name, "F:G", date),
		book.SetColStyle(name, "K:L", text), book.SetSheetRow(name, "A1", &templateHeadings), book.SetCellStyle(name, "A1", "L1", bold),
	); err != nil {
		return err
	}
	return book.Write(w)
}
