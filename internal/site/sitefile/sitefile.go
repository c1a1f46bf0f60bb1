// Package sitefile reads and writes the YAML file that describes a site.
package sitefile

import (
	"fmt"
	"io"
	"os"
	"reflect"
	"strconv"

	"go.yaml.in/yaml/v3"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

const (
	// format is the newest version of the site file, and the one that is written.
	format  = 1
	maxSize = 256 * job.KiB
)

// Load reads the site file at a path.
func Load(path string) (*site.Site, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(file)
}

// Read reads and parses a site file.
func Read(r io.Reader) (*site.Site, error) {
	data, err := ReadText(r)
	if err != nil {
		return nil, err
	}
	return Parse(data)
}

// ReadText reads a site file, and stops as soon as it is too large to parse.
func ReadText(r io.Reader) ([]byte, error) { return io.ReadAll(io.LimitReader(r, int64(maxSize)+1)) }

// Locate puts on their lines the problems that were found in a file's site after it was parsed. It returns Faults, or nil for none.
func Locate(data []byte, problems site.FieldErrors) error {
	_, err := parse(data, func(*site.Site) site.FieldErrors { return problems })
	return err
}

// Parse returns a valid site, or Faults.
func Parse(data []byte) (*site.Site, error) { return parse(data, site.Validate) }

// ParseDraft returns a site that may contradict itself, or Faults if a value cannot be read at all.
func ParseDraft(data []byte) (*site.Site, error) {
	return parse(data, func(*site.Site) site.FieldErrors { return nil })
}

// Copy returns a site that shares nothing with s, which need not be valid.
func Copy(s *site.Site) (*site.Site, error) {
	data, err := Marshal(s)
	if err != nil {
		return nil, err
	}
	return ParseDraft(data)
}

func parse(data []byte, validate func(*site.Site) site.FieldErrors) (*site.Site, error) {
	if job.Size(len(data)) > maxSize {
		return nil, Faults{{1, fmt.Sprintf("the file is larger than the portal's limit of %s", maxSize)}}
	}
	root, faults := parseYAML(data)
	if faults != nil {
		return nil, faults
	}
	s := &site.Site{}
	d := newDecoder(s, maxValues)
	if understood := d.takeFormat(root); !understood {
		return nil, d.faults(nil)
	}
	d.value(root.Line, root, reflect.ValueOf(s).Elem())
	if d.overflowLine > 0 {
		return nil, Faults{{d.overflowLine, fmt.Sprintf("with its aliases written out, the file has more than the portal's limit of %s keys and values", job.Number(maxValues))}}
	}
	if problems := validate(s); len(problems) > 0 || len(d.refusals) > 0 {
		return nil, d.faults(problems)
	}
	return s, nil
}

// takeFormat removes the key "format" from the top level, and reports whether the rest can be read.
func (d *decoder) takeFormat(root *yaml.Node) (understood bool) {
	var rest []*yaml.Node
	firstLine := 0
	for key, value := range entries(root) {
		if key.Value != "format" {
			rest = append(rest, key, value)
			continue
		}
		version, _ := strconv.Atoi(value.Value)
		switch {
		case version > format:
			d.remark(key.Line, d.site, "format %d needs a newer portal: this one reads format %d", version, format)
			return false
		case firstLine > 0:
			d.remark(key.Line, d.site, "format is given twice: first on line %d", firstLine)
		case version < 1:
			d.remark(key.Line, d.site, "format must be %d, not %s", format, job.Quote(value.Value))
		}
		firstLine = key.Line
	}
	if firstLine == 0 {
		d.remark(root.Line, d.site, "a site file starts with “format: %d”", format)
	}
	root.Content = rest
	return true
}
