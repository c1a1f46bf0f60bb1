package qmgr

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gpuportal/internal/scheduler/pbs/pbslist"
	"gpuportal/internal/scheduler/setting"
)

// ListNodes prints each vnode's sharing, which PrintNodes leaves out.
const ListNodes = "pbsnodes -av -F json"

var (
	jsonListing = regexp.MustCompile(`"(Mom|sharing)"\s*:\s*"`)
	// document finds the listing among other output, as when all of it is piped in together.
	document = regexp.MustCompile(`(?ms)^\{[ \t]*$.*?^\}[ \t]*$|^\{"[^\n]*\}[ \t]*$`)

	// The text of pbsnodes -av, and of qmgr's list node, is a name and then its attributes, indented.
	textListing     = regexp.MustCompile(`(?m)^[ \t]+Mom = `)
	listedName      = regexp.MustCompile(`^(?:Node )?([^\s#{}]+)\s*$`)
	listedAttribute = regexp.MustCompile(`^[ \t]+([\w.-]+ = .*)$`)
)

func isListing(text string) bool {
	return jsonListing.MatchString(text) || textListing.MatchString(text)
}

// readListings takes the vnodes of any listing in a file.
func (p *printout) readListings(f setting.File) error {
	if textListing.MatchString(f.Text) {
		return p.readTextListing(f)
	}
	if !jsonListing.MatchString(f.Text) {
		return nil
	}
	documents := document.FindAllString(f.Text, -1)
	if documents == nil {
		documents = []string{f.Text}
	}
	for _, text := range documents {
		var fault error
		err := pbslist.EachVnode([]byte(text), func(name string, attributes map[string]string) {
			for _, key := range slices.Sorted(maps.Keys(attributes)) {
				if fault == nil {
					fault = p.listed.named(name).assign(key + " = " + strings.Join(strings.Fields(attributes[key]), " "))
				}
			}
		})
		if err != nil || fault != nil {
			return fmt.Errorf("%s: %w", f.Name, cmp.Or(err, fault))
		}
	}
	return nil
}

func (p *printout) readTextListing(f setting.File) error {
	var name string
	for i, line := range strings.Split(f.Text, "\n") {
		heading, attribute := listedName.FindStringSubmatch(line), listedAttribute.FindStringSubmatch(line)
		switch {
		case heading != nil:
			name = heading[1]
		case attribute != nil && name != "":
			if err := p.listed.named(name).assign(attribute[1]); err != nil {
				return f.Fault(i+1, "%v", err)
			}
		case strings.TrimLeft(line, " \t") == line:
			name = ""
		}
	}
	return nil
}

// mergeListings gives the printed vnodes their sharing. Where none was printed, the listed ones stand in.
func (p *printout) mergeListings() {
	if len(p.vnodes.all) == 0 {
		p.vnodes = p.listed
		return
	}
	for _, v := range p.vnodes.all {
		// Without -v, pbsnodes lists a host in place of its vnodes.
		listed := cmp.Or(p.listed.byName[v.name], p.listed.byName[v.host()])
		if listed != nil && listed.get("sharing") != "" {
			v.attributes["sharing"] = listed.attributes["sharing"]
		}
	}
}
