package table

import (
	"fmt"

	"gpuportal/internal/job"
)

// ParseFormat reads a format's name.
func ParseFormat(name string) (Format, error) {
	if Format(name) != CSV && Format(name) != XLSX {
		return "", fmt.Errorf("the format is csv or xlsx, and not %s", job.Quote(name))
	}
	return Format(name), nil
}
