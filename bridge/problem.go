package bridge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// A Problem is one thing wrong with one setting.
type Problem struct {
	// Path names the setting, such as cluster.nodeGroups.system.min or cluster.admins[0].
	Path string `json:"path"`
	// Layer is where the setting was written, when that is known.
	Layer string `json:"layer,omitempty"`
	// Message says what is wrong and what to do.
	Message string `json:"message"`
}

func (p Problem) String() string {
	where := p.Path
	if p.Layer != "" {
		where += " (" + p.Layer + ")"
	}
	if where == "" {
		return p.Message
	}
	return where + ": " + p.Message
}

// Problems collects everything wrong with some settings, so that a user hears of it all at once.
type Problems []Problem

// Addf records a problem with the setting at path.
func (ps *Problems) Addf(path, format string, args ...any) {
	*ps = append(*ps, Problem{Path: path, Message: fmt.Sprintf(format, args...)})
}

// Nest records the problems of a section, whose paths are relative to it.
func (ps *Problems) Nest(section string, inner Problems) {
	for _, p := range inner {
		if section != "" && p.Path != "" && p.Path[0] != '[' {
			p.Path = "." + p.Path
		}
		p.Path = section + p.Path
		*ps = append(*ps, p)
	}
}

// Err returns the problems as an error, or nil when there are none.
func (ps Problems) Err() error {
	if len(ps) == 0 {
		return nil
	}
	return ps
}

// Error lists the problems, one to a line.
func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

var separators = strings.NewReplacer("-", "", "_", "")

func fold(name string) string { return separators.Replace(strings.ToLower(name)) }

// Suggest returns the way out of a name that is not among known: the nearest one, or else the choice.
func Suggest(name string, known []string) string {
	const longestList = 24
	known = slices.Sorted(slices.Values(known))
	best, bestDistance, typed := "", len(name)/4+2, fold(name)
	for _, candidate := range known {
		folded := fold(candidate)
		// The distance is at least the difference in length, which spares comparing a pasted file with every name.
		if len(typed)-len(folded) >= bestDistance {
			continue
		}
		if d := levenshtein.Distance(typed, folded, nil); d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	switch {
	case best != "":
		return "did you mean " + best + "?"
	case len(known) == 0 || len(known) > longestList:
		return "remove it"
	default:
		return "use one of " + strings.Join(known, ", ")
	}
}
