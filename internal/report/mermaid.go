package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/graph"
)

// Mermaid returns a flowchart from hubs to spokes, and from clusters to their add-ons.
//
// Clusters with the same add-ons at the same versions share one box of them. An edge to each add-on would pass
// Mermaid's limit of 500 with a few dozen clusters, and be unreadable long before.
func Mermaid(g *graph.Graph) string {
	var nodes, edges []string
	ids, boxes := map[string]string{}, map[string]string{}
	for i, c := range g.Clusters {
		ids[c.Stack] = fmt.Sprint("c", i)
	}
	for _, c := range g.Clusters {
		id, opening, closing := ids[c.Stack], "[", "]"
		if c.Mode == "hub" {
			opening, closing = "{{", "}}"
		}
		lines := []string{c.Stack, c.Facts()}
		if errors := c.Count(finding.Error); errors > 0 {
			lines, closing = append(lines, Counted(errors, "error")), closing+":::error"
		}
		nodes = append(nodes, id+opening+mermaidLabel(lines)+closing)

		if c.Hub != "" && ids[c.Hub] == "" {
			ids[c.Hub] = fmt.Sprint("h", len(ids))
			nodes = append(nodes, ids[c.Hub]+"{{"+mermaidLabel([]string{c.Hub, "hub, outside this project"})+"}}")
		}
		if c.Hub != "" {
			edges = append(edges, ids[c.Hub]+" ==> "+id)
		}

		var addons []string
		for _, name := range slices.Sorted(maps.Keys(c.Addons)) {
			addons = append(addons, strings.TrimSpace(name+" "+c.Addons[name].Version()))
		}
		if box := mermaidLabel(addons); len(addons) > 0 {
			if boxes[box] == "" {
				boxes[box] = fmt.Sprint("a", len(boxes))
				nodes = append(nodes, boxes[box]+"("+box+")")
			}
			edges = append(edges, id+" -.-> "+boxes[box])
		}
	}
	style := []string{"classDef error stroke:#cf222e,stroke-width:3px", `%%{init: {"flowchart": {"wrappingWidth": 400}}}%%`, "%% " + CoverageText(g.Coverage)}
	return strings.Join(slices.Concat([]string{"flowchart LR"}, nodes, edges, style), "\n  ") + "\n"
}

// mermaidLabel returns lines as a node's text. All that Mermaid, Markdown or HTML could read as syntax becomes an entity.
func mermaidLabel(lines []string) string {
	var escaped []string
	for _, line := range lines {
		var text strings.Builder
		for _, r := range line {
			if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,-/", r) {
				text.WriteRune(r)
			} else {
				fmt.Fprintf(&text, "#%d;", r)
			}
		}
		escaped = append(escaped, text.String())
	}
	return `"` + strings.Join(escaped, "<br>") + `"`
}
