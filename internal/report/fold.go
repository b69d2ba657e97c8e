package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/diff"
)

// An entry is the least that clusters can have in common: a published key, a resource, or one object of a unit.
type entry struct {
	heading string
	// unit and name make the line of the unit that lines belong to, if any.
	unit, name string
	lines      []string
	change     diff.Change
	refused    bool
}

// A changeSet is the entries that exactly the same clusters have.
type changeSet struct {
	stacks  []string
	change  diff.Change
	entries []entry
}

// A shared entry is one with the clusters that have it.
type shared struct {
	entry
	clusters []int
	// names are those that the unit has in each, and pattern is what they have in common.
	names   []string
	pattern string
}

// fold gathers the entries that are equal for several clusters, or equal but for the clusters' own names. What most
// clusters have comes first.
func fold(clusters []diff.Cluster, entriesOf func(diff.Cluster) []entry) (sets []*changeSet) {
	type key struct {
		of                         diff.Change
		heading, unit, name, lines string
		// repeat tells apart equal entries of one cluster.
		repeat int
	}
	keyOf := func(c diff.Cluster, e entry, lines []string) key {
		return key{c.Change, e.heading, e.unit, withoutNames(e.name, c), strings.Join(lines, "\n"), 0}
	}
	all, count := make([][]entry, len(clusters)), map[key]int{}
	for i, c := range clusters {
		all[i] = entriesOf(c)
		for _, e := range all[i] {
			count[keyOf(c, e, e.lines)]++
		}
	}
	var ordered []*shared
	byKey := map[key]*shared{}
	for i, c := range clusters {
		for _, e := range all[i] {
			lines := e.lines
			if count[keyOf(c, e, lines)] == 1 {
				lines = slices.Clone(lines)
				for j, line := range lines {
					lines[j] = withoutNames(line, c)
				}
			}
			k := keyOf(c, e, lines)
			for byKey[k] != nil && byKey[k].clusters[len(byKey[k].clusters)-1] == i {
				k.repeat++
			}
			s := byKey[k]
			if s == nil {
				s = &shared{entry: e, pattern: k.name}
				byKey[k], ordered = s, append(ordered, s)
			} else {
				s.lines = lines
			}
			s.clusters, s.names = append(s.clusters, i), append(s.names, e.name)
		}
	}

	byClusters := map[string]*changeSet{}
	for _, s := range ordered {
		id := fmt.Sprint(s.clusters)
		if byClusters[id] == nil {
			set := &changeSet{change: clusters[s.clusters[0]].Change}
			for _, i := range s.clusters {
				set.stacks = append(set.stacks, shortLine(clusters[i].Stack))
			}
			byClusters[id], sets = set, append(sets, set)
		}
		if names := slices.Compact(s.names); len(names) > 3 {
			s.name = s.pattern
		} else {
			s.name = strings.Join(names, ", ")
		}
		byClusters[id].entries = append(byClusters[id].entries, s.entry)
	}
	slices.SortStableFunc(sets, func(a, b *changeSet) int { return cmp.Compare(len(b.stacks), len(a.stacks)) })
	return sets
}

// withoutNames puts placeholders for a cluster's names, wherever one stands as a word.
func withoutNames(text string, c diff.Cluster) string {
	if c.Name == "" || c.Name == c.Stack {
		return replaceWord(text, c.Stack, "<cluster>")
	}
	if len(c.Name) < len(c.Stack) {
		return replaceWord(replaceWord(text, c.Stack, "<stack>"), c.Name, "<cluster>")
	}
	return replaceWord(replaceWord(text, c.Name, "<cluster>"), c.Stack, "<stack>")
}

func replaceWord(text, word, with string) string {
	if word == "" || !strings.Contains(text, word) {
		return text
	}
	inWord := func(i int) bool {
		return i >= 0 && i < len(text) && strings.IndexByte("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789<", text[i]) >= 0
	}
	var replaced strings.Builder
	for i := 0; i < len(text); {
		if strings.HasPrefix(text[i:], word) && !inWord(i-1) && !inWord(i+len(word)) {
			replaced.WriteString(with)
			i += len(word)
		} else {
			replaced.WriteByte(text[i])
			i++
		}
	}
	return replaced.String()
}

// lines returns the entries under their headings.
func (s *changeSet) lines() (lines []string) {
	var last entry
	for _, e := range s.entries {
		if e.heading != last.heading && e.heading != "" {
			lines = append(lines, e.heading)
		}
		if e.unit != "" && e.unit+e.name != last.unit+last.name {
			lines = append(lines, e.unit+e.name)
		}
		lines, last = append(lines, e.lines...), e
	}
	return lines
}
