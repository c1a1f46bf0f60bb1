package link

import (
	"strings"

	"gpuportal/internal/table"
)

// KeyFormat, in the address of a list, asks for it as a file.
const KeyFormat = "format"

// File is the whole of the list at an address, as a download.
func File(list string, format table.Format) string {
	separator := "?"
	if strings.Contains(list, "?") {
		separator = "&"
	}
	return list + separator + KeyFormat + "=" + string(format)
}
