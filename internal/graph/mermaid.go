package graph

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/check"
)

// Mermaid returns a flowchart from hubs to spokes, and from clusters to their add-ons.
//
// Clusters with the same add-ons at the same versions share one box of them. An edge to each add-on would pass
// Mermaid's limit of 500 with a few dozen clusters, and be unreadable long before.
func (g *Graph) Mermaid() string {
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
		if errors := c.count(check.Error); errors > 0 {
			lines, closing = append(lines, plural(errors, "error")), closing+":::error"
		}
		nodes = append(nodes, id+opening+label(lines)+closing)

		if c.Hub != "" && ids[c.Hub] == "" {
			ids[c.Hub] = fmt.Sprint("h", len(ids))
			nodes = append(nodes, ids[c.Hub]+"{{"+label([]string{c.Hub, "hub, outside this project"})+"}}")
		}
		if c.Hub != "" {
			edges = append(edges, ids[c.Hub]+" ==> "+id)
		}

		var addons []string
		for _, name := range slices.Sorted(maps.Keys(c.Addons)) {
			addons = append(addons, strings.TrimSpace(name+" "+c.Addons[name].Version()))
		}
		if box := label(addons); len(addons) > 0 {
			if boxes[box] == "" {
				boxes[box] = fmt.Sprint("a", len(boxes))
				nodes = append(nodes, boxes[box]+"("+box+")")
			}
			edges = append(edges, id+" -.-> "+boxes[box])
		}
	}
	style := []string{"classDef error stroke:#cf222e,stroke-width:3px", `%%{init: {"flowchart": {"wrappingWidth": 400}}}%%`}
	return strings.Join(slices.Concat([]string{"flowchart LR"}, nodes, edges, style), "\n  ") + "\n"
}

// label returns lines as a node's text. All that Mermaid, Markdown or HTML could read as syntax becomes an entity.
func label(lines []string) string {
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

// Facts returns a line that describes the cluster.
func (c Cluster) Facts() string {
	if c.Invalid {
		return "invalid settings"
	}
	facts := []string{c.Environment, c.Region, c.Version}
	if c.Mode == "hub" {
		facts = append([]string{"hub"}, facts...)
	}
	if c.Engine == check.Flux {
		facts = append(facts, "Flux")
	}
	return strings.Join(slices.Compact(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })), ", ")
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprint(n, " ", noun, "s")
}
