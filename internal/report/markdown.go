package report

import (
	"fmt"
	"html"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/diff"
)

// GitHub takes 65,536 characters in a comment. The rest is left for what a workflow puts around the report.
const longestComment = 60000

// DiffMarkdown returns the changes as a pull request comment, with what is removed first. If it is too long, it says
// what it left out.
//
// Users' text is only ever in a fenced block, on lines that start with a sign and so cannot close it, or escaped
// in an HTML block, where Markdown is not read.
func DiffMarkdown(r *diff.Report) string {
	var page strings.Builder
	page.WriteString("### What changes in the fleet\n\n<p>" + diffSummary(r, code(r.Revision)) + "</p>\n\n")
	if removed := removals(r); len(removed) > 0 {
		fmt.Fprintf(&page, "> [!CAUTION]\n> **Removed: %d**\n\n%s", len(removed), fenced(removed, longestComment/2))
	}
	var end string
	if len(r.UnreadChanges) > 0 {
		end = unreadHeading + "\n\n" + fenced(unreadChanges(r), longestComment/20)
	}
	if len(r.NotChecked) > 0 {
		var lines []string
		for _, note := range r.NotChecked {
			lines = append(lines, "# "+shortLine(note))
		}
		end += "Not checked:\n\n" + fenced(lines, longestComment/20)
	}
	end += CoverageText(r.Coverage) + "\n"
	sets := fold(r.Clusters, changesOf)
	for i, s := range sets {
		const closing, leastUseful = "</details>\n\n", 1500
		opening := "<details>"
		if len(sets) <= 3 && s.change != diff.Added && s.change != diff.Removed {
			opening = "<details open>"
		}
		opening += "<summary>" + code(atMost(s.stacks, mostStacks)) + ": " + changeCounts(s) + "</summary>\n\n"
		room := longestComment - page.Len() - len(end) - len(opening) - len(closing) - len(leftOut) - len("1000000")
		if room < leastUseful {
			rest := map[string]bool{}
			for _, s := range sets[i:] {
				for _, stack := range s.stacks {
					rest[stack] = true
				}
			}
			fmt.Fprintf(&page, leftOut, len(rest))
			break
		}
		// No cluster takes all the room from those after it.
		page.WriteString(opening + fenced(s.lines(), max(leastUseful, room/min(len(sets)-i, 10))) + closing)
	}
	return page.String() + end
}

const leftOut = "**%d more clusters differ.** They do not fit in a comment; run `gitops-bridge diff` to see them.\n\n"

func code(text string) string {
	return "<code>" + html.EscapeString(logSafe(shortLine(text))) + "</code>"
}

// fenced returns as many of lines as fit in size bytes, as a block.
func fenced(lines []string, size int) string {
	const more, closing = "# %d more lines: run gitops-bridge diff to see them\n", "```\n\n"
	var block strings.Builder
	block.WriteString("```diff\n")
	for i, line := range lines {
		line = logSafe(line)
		if block.Len()+len(line)+len(more)+len("1000000")+len(closing) > size {
			fmt.Fprintf(&block, more, len(lines)-i)
			break
		}
		block.WriteString(line + "\n")
	}
	return block.String() + closing
}

func changeCounts(s *changeSet) string {
	if s.change != diff.Changed {
		return map[diff.Change]string{diff.Added: "added", diff.Removed: "<b>REMOVED</b>", diff.NotCompared: "<b>not compared</b>"}[s.change]
	}
	n, refused := map[diff.Change]int{}, false
	for _, e := range s.entries {
		n[e.change]++
		refused = refused || e.refused
	}
	counts := fmt.Sprintf("%d added, %d changed", n[diff.Added], n[diff.Changed])
	if n[diff.Removed] > 0 {
		counts += fmt.Sprintf(", <b>%d removed</b>", n[diff.Removed])
	}
	if refused {
		counts += ", <b>and pulumi up will refuse it</b>"
	}
	return counts
}
