package table

// WriteShortSheets writes a workbook whose sheets hold fewer rows.
var WriteShortSheets = Table.writeXLSX
