package finding

// Folded is one finding, for all the stacks and Applications that have it.
type Folded struct {
	Finding
	Stacks, Applications []string
}

// Fold joins the findings that differ only in their stack and Application. They must be Sorted.
func Fold(findings []Finding) (folded []Folded) {
	for _, f := range findings {
		stack, application := f.Stack, f.Application
		if f.Stack, f.Application, f.Addon = "", "", ""; len(folded) == 0 || folded[len(folded)-1].Finding != f {
			folded = append(folded, Folded{Finding: f})
		}
		last := &folded[len(folded)-1]
		last.Stacks, last.Applications = append(last.Stacks, stack), append(last.Applications, application)
	}
	for i, f := range folded {
		folded[i].Stacks, folded[i].Applications = distinct(f.Stacks), distinct(f.Applications)
	}
	return folded
}

// distinct keeps the first of each name that is not empty.
func distinct(names []string) (kept []string) {
	seen := map[string]bool{"": true}
	for _, name := range names {
		if !seen[name] {
			seen[name], kept = true, append(kept, name)
		}
	}
	return kept
}
