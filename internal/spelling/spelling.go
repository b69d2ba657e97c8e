// Package spelling finds the names for a message: the one that a mistyped name was meant to be, or the first few of many.
package spelling

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

var separators = strings.NewReplacer("-", "", "_", "")

func fold(name string) string { return separators.Replace(strings.ToLower(name)) }

// Nearest returns the known name that name is most likely a slip for, if any is near enough.
func Nearest(name string, known []string) (best string, found bool) {
	bestDistance, typed := len(name)/4+2, fold(name)
	for _, candidate := range slices.Sorted(slices.Values(known)) {
		folded := fold(candidate)
		// The distance is at least the difference in length, which spares comparing a pasted file with every name.
		if len(typed)-len(folded) >= bestDistance {
			continue
		}
		if d := levenshtein.Distance(typed, folded, nil); d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	return best, best != ""
}

// Typo returns the known name that name misses by one letter, or by case and separators alone, if any. It is for lists
// that are open, where most other names are right.
func Typo(name string, known []string) string {
	nearest, found := Nearest(name, known)
	if !found || slices.Contains(known, name) || levenshtein.Distance(fold(name), fold(nearest), nil) > 1 {
		return ""
	}
	return nearest
}

// Advice returns the way out of a name that is not among known: the nearest one, or the choice, or otherwise.
func Advice(name string, known []string, otherwise string) string {
	const longestList = 24
	if nearest, found := Nearest(name, known); found {
		return "did you mean " + nearest + "?"
	}
	if len(known) == 0 || len(known) > longestList {
		return otherwise
	}
	return "use one of " + strings.Join(slices.Sorted(slices.Values(known)), ", ")
}

// FirstFew lists up to few names, and counts the rest: "a, b and 3 more".
func FirstFew(names []string, few int) string {
	if len(names) <= few {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
}
