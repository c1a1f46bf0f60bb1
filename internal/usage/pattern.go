package usage

import (
	"strings"

	"gpuportal/internal/postgres"
)

// NamePattern matches the whole of a job's name, in its own case. A * stands for any text and a ? for one character,
// unless a backslash comes before it. The empty pattern matches every name.
type NamePattern string

// The escapes come first, so that they are not read as two characters.
var toLike = strings.NewReplacer(`\*`, `*`, `\?`, `?`, `\\`, `\\`, `\`, `\\`, `%`, `\%`, `_`, `\_`, `*`, `%`, `?`, `_`)

// Like returns the pattern for SQL's LIKE.
func (p NamePattern) Like() string { return toLike.Replace(postgres.Storable(string(p))) }
