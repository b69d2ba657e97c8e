package report

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/diff"
)

var signs = map[diff.Change]string{diff.Added: "+", diff.Changed: "!", diff.Removed: "-"}

// DiffText returns the changes for a terminal. What is removed is listed again at the end.
func DiffText(r *diff.Report) string {
	var lines []string
	for _, s := range fold(r.Clusters, changesOf) {
		verdict := string(s.change)
		if s.change == diff.Removed {
			verdict = "REMOVED"
		}
		lines = append(lines, strings.Join(s.stacks, ", ")+": "+verdict)
		for _, line := range s.lines() {
			lines = append(lines, "  "+line)
		}
		lines = append(lines, "")
	}
	if removed := removals(r); len(removed) > 0 {
		lines = append(append(append(lines, "REMOVED"), removed...), "")
	}
	if len(r.UnreadChanges) > 0 {
		lines = append(append(append(lines, unreadHeading), unreadChanges(r)...), "")
	}
	return logSafe(strings.Join(append(lines, diffSummary(r, shortLine(r.Revision)), CoverageText(r.Coverage)), "\n") + "\n")
}

const unreadHeading = "These files changed, and may feed what was not read:"

func unreadChanges(r *diff.Report) (lines []string) {
	const most = 20
	for i, name := range r.UnreadChanges {
		if i == most {
			return append(lines, fmt.Sprintf("# and %d more, which --json lists", len(r.UnreadChanges)-most))
		}
		lines = append(lines, "! "+shortLine(name))
	}
	return lines
}

func diffSummary(r *diff.Report, revision string) string {
	switch {
	case len(r.Clusters) > 0:
		return fmt.Sprintf("Clusters that differ from %s: %d of %d.", revision, len(r.Clusters), len(r.Clusters)+len(r.Unchanged))
	case len(r.UnreadChanges) > 0:
		return fmt.Sprintf("Clusters may differ from %s: the effect of %s is not known.", revision, Counted(len(r.UnreadChanges), "changed file"))
	case r.Partial:
		return "Clusters may differ from " + revision + ": only a part could be compared, and that is the same."
	}
	return "No cluster changes since " + revision + "."
}

// changesOf returns a cluster's changes. Each line starts with a sign or with #, and has no line break.
func changesOf(c diff.Cluster) (entries []entry) {
	for _, reason := range c.Refused {
		entries = append(entries, entry{lines: []string{"! pulumi up will refuse this: " + shortLine(reason)}, refused: true})
	}
	for _, note := range c.Notes {
		entries = append(entries, entry{lines: []string{"# " + shortLine(note)}})
	}
	for _, f := range c.Metadata {
		entries = append(entries, entry{heading: "# Metadata", lines: fieldLines([]diff.Field{f}, " "), change: f.Change})
	}
	for _, item := range c.Resources {
		entries = append(entries, entry{heading: "# Resources", lines: itemLines(item, " "), change: item.Change})
	}
	for _, unit := range c.Applications {
		own := entry{heading: "# Applications", unit: signs[unit.Change] + " " + shortLine(unit.Kind) + " ", name: shortLine(unit.Name), change: unit.Change}
		if own.lines = fieldLines(unit.Fields, indent); unit.Note != "" {
			own.lines = append(own.lines, "#"+indent+shortLine(unit.Note))
		}
		if len(own.lines) > 0 || len(unit.Objects) == 0 {
			entries = append(entries, own)
		}
		for _, object := range unit.Objects {
			own.lines, own.change = itemLines(object, indent), object.Change
			entries = append(entries, own)
		}
	}
	if len(entries) == 0 {
		return []entry{{}}
	}
	return entries
}

const indent = "     "

func itemLines(item diff.Item, gap string) []string {
	heading := signs[item.Change] + gap + itemText(item)
	if item.MovedTo != "" {
		heading += " (moves to " + shortLine(item.MovedTo) + ")"
	} else if item.MovedFrom != "" {
		heading += " (moves from " + shortLine(item.MovedFrom) + ")"
	}
	return append([]string{heading}, fieldLines(item.Fields, gap+indent[1:])...)
}

func fieldLines(fields []diff.Field, gap string) (lines []string) {
	for i, f := range fields {
		// The lines of a text that is hidden would all read the same.
		if i == 0 || f != fields[i-1] || f.Before+f.After != "" {
			lines = append(lines, signs[f.Change]+gap+fieldText(f))
		}
	}
	return lines
}

// removals returns a line for each cluster, unit, object, resource and published key that goes.
func removals(r *diff.Report) (lines []string) {
	sections := fold(r.Clusters, func(c diff.Cluster) (entries []entry) {
		add := func(change diff.Change, text string) {
			if change == diff.Removed {
				entries = append(entries, entry{lines: []string{text}})
			}
		}
		if add(c.Change, fmt.Sprintf("the whole stack (resources: %d, Applications: %d)", len(c.Resources), len(c.Applications))); c.Change == diff.Removed {
			return entries
		}
		for _, unit := range c.Applications {
			if add(unit.Change, itemText(unit)); unit.Change == diff.Changed {
				for _, object := range unit.Objects {
					// A unit's own object has the unit's line.
					isUnit := func(u diff.Item) bool {
						return u.Change == diff.Removed && u.Kind == object.Kind && (u.Name == object.Name || u.Name == path.Base(object.Name))
					}
					if object.Change == diff.Removed && object.MovedTo == "" && !slices.ContainsFunc(c.Applications, isUnit) {
						add(object.Change, itemText(object)+", of "+itemText(unit))
					}
				}
			}
		}
		for _, item := range c.Resources {
			add(item.Change, itemText(item))
		}
		for _, f := range c.Metadata {
			add(f.Change, shortLine(f.Path))
		}
		return entries
	})
	for _, whole := range []bool{true, false} {
		for _, s := range sections {
			if (s.change == diff.Removed) != whole {
				continue
			}
			for _, line := range s.lines() {
				lines = append(lines, "- "+atMost(s.stacks, mostStacks)+": "+line)
			}
		}
	}
	return lines
}

// mostStacks is how many names a line has room for.
const mostStacks = 8

func itemText(i diff.Item) string { return shortLine(i.Kind) + " " + shortLine(i.Name) }

func fieldText(f diff.Field) string {
	where := shortLine(strings.Trim(f.File+": "+f.Path, ": "))
	switch {
	case f.Before != "" && f.After != "":
		before, after := fromDifference(f.Before, f.After)
		return where + ": " + shortLine(before) + " -> " + shortLine(after)
	case f.Before+f.After != "":
		return where + ": " + shortLine(f.Before+f.After)
	}
	return where + " (" + string(f.Change) + ")"
}

// fromDifference drops the start of two long texts, if they would be cut off before they differ.
func fromDifference(a, b string) (string, string) {
	const context = 40
	first, second, same := []rune(a), []rune(b), 0
	for same < min(len(first), len(second)) && first[same] == second[same] {
		same++
	}
	if same < longestLine-context {
		return a, b
	}
	return "..." + string(first[same-context:]), "..." + string(second[same-context:])
}
