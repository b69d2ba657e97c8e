package check

import (
	"fmt"
	"strings"
)

// Folded is one finding, for all the stacks and Applications that have it.
type Folded struct {
	Finding
	Stacks, Applications []string
}

// Fold joins the findings that differ only in their stack and Application. They must be in a Fleet's order.
func Fold(findings []Finding) (folded []Folded) {
	for _, f := range findings {
		stack, application := f.Stack, f.Application
		if f.Stack, f.Application, f.Addon = "", "", ""; len(folded) == 0 || folded[len(folded)-1].Finding != f {
			folded = append(folded, Folded{Finding: f})
		}
		last := &folded[len(folded)-1]
		last.Stacks, last.Applications = appendNew(last.Stacks, stack), appendNew(last.Applications, application)
	}
	return folded
}

// appendNew adds a name to a list that is in order, unless it is empty or there already.
func appendNew(names []string, name string) []string {
	if name == "" || len(names) > 0 && names[len(names)-1] == name {
		return names
	}
	return append(names, name)
}

// Subject names the stacks and Applications, or the first few.
func (f Folded) Subject() string {
	const most = 4
	var parts []string
	for i, names := range [][]string{f.Stacks, f.Applications} {
		switch noun := []string{"stack", "application"}[i]; {
		case len(names) == 1:
			parts = append(parts, noun+" "+names[0])
		case len(names) > most:
			parts = append(parts, fmt.Sprintf("%ss %s and %d more", noun, strings.Join(names[:most-1], ", "), len(names)-most+1))
		case len(names) > 1:
			parts = append(parts, noun+"s "+strings.Join(names, ", "))
		}
	}
	return strings.Join(parts, "; ")
}
