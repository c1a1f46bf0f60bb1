package sitefile

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"regexp"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"

	"gpuportal/internal/job"
)

var yamlPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)

// parseYAML returns the keys and values at the top of a file's only document.
func parseYAML(data []byte) (*yaml.Node, Faults) {
	documents, err := readDocuments(data)
	switch {
	case err != nil:
		return nil, Faults{syntaxFault(data, err)}
	case len(documents) == 0:
		return nil, Faults{{1, "the file is empty: a site file starts with “format: 1”"}}
	case len(documents) > 1:
		return nil, Faults{{documents[1].Line, "a second document starts here, and a file holds one site"}}
	case documents[0].Kind != yaml.MappingNode:
		return nil, Faults{{documents[0].Line, "this is not a site file, which is YAML and starts with “format: 1”"}}
	}
	return documents[0], nil
}

// readDocuments leaves out empty ones, such as follow a closing "---".
func readDocuments(data []byte) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	for stream := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		if err := stream.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		if top := document.Content[0]; !isNull(top) {
			documents = append(documents, top)
		}
	}
}

// syntaxFault finds the first line that it takes to cause err. The parser itself names the start of the enclosing
// group, which may be far above, or no line at all.
func syntaxFault(data []byte, err error) Fault {
	lines := bytes.SplitAfter(data, []byte("\n"))
	at := sort.Search(len(lines)-1, func(i int) bool {
		_, partErr := readDocuments(bytes.Join(lines[:i+1], nil))
		return partErr != nil && partErr.Error() == err.Error()
	})
	line := strings.Trim(string(lines[at]), " \r\n")
	message := yamlPrefix.ReplaceAllString(err.Error(), "")
	switch {
	case strings.HasPrefix(line, "\t"):
		message += "; indent with spaces, not tabs"
	case bytes.Contains(bytes.Join(lines[max(0, at-1):at+1], nil), []byte(":\u00a0")):
		message += "; a colon here or on the line above has a no-break space after it, and needs a plain one"
	case strings.Contains(message, "UTF-8"):
		message += "; save the file as UTF-8"
	case strings.Contains(message, "mapping values"):
		message += "; check the indent, and put text that holds “: ” in quotes"
	case strings.Contains(message, "did not find expected"):
		message += "; check the indent and the brackets, and put text that holds [ ] { } in quotes"
	}
	return Fault{at + 1, "not valid YAML at " + job.Quote(line) + ": " + message}
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

func entries(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; i < len(mapping.Content) && yield(mapping.Content[i], mapping.Content[i+1]); {
			i += 2
		}
	}
}
