package link

import (
	"strings"

	"gpuportal/internal/table"
)

// KeyFormat, in the address of a list, asks for it as a file. KeyList says which, where a page has several.
const (
	KeyFormat = "format"
	KeyList   = "list"
)

// File is the whole of the list at an address, as a download.
func File(list string, format table.Format) string { return adding(list, KeyFormat, string(format)) }

// Named is one of a page's lists, for File.
func Named(page, list string) string { return adding(page, KeyList, list) }

func adding(address, key, word string) string {
	separator := "?"
	if strings.Contains(address, "?") {
		separator = "&"
	}
	return address + separator + key + "=" + word
}
