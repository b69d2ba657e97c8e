package report

import (
	"cmp"
	"crypto/sha256"
	_ "embed" // For the page's parts.
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/graph"
)

var (
	//go:embed page.html.tmpl
	pageTemplate string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// A section is the rows of one hub, or of the clusters that have none.
type section struct {
	Title    string
	Clusters []graph.Cluster
}

// HTML writes a page that loads nothing, and whose table can be read without its script.
func HTML(w io.Writer, g *graph.Graph) error {
	page, err := template.New("page").Funcs(template.FuncMap{"worst": worst, "tally": tally, "coverage": CoverageText}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	var environments []string
	errors, warnings := graph.Count(g.Problems, finding.Error), graph.Count(g.Problems, finding.Warning)
	for _, c := range g.Clusters {
		if c.Environment != "" {
			environments = append(environments, c.Environment)
		}
		errors, warnings = errors+c.Count(finding.Error), warnings+c.Count(finding.Warning)
	}
	slices.Sort(environments)
	hash := sha256.Sum256([]byte(script))
	return page.Execute(w, struct {
		*graph.Graph
		Sections        []section
		Environments    []string
		Usual           map[string]string
		Summary, Policy string
		Style           template.CSS
		Script          template.JS
	}{
		g, sections(g), slices.Compact(environments), usualVersions(g),
		strings.Join([]string{Counted(len(g.Clusters), "cluster"), Counted(len(g.Addons), "add-on"), Counted(errors, "error"), Counted(warnings, "warning")}, ", "),
		"default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'",
		template.CSS(style), template.JS(script),
	})
}

func sections(g *graph.Graph) []section {
	var sections []section
	standalone, invalid := section{Title: "Standalone"}, section{Title: "Invalid settings"}
	for _, c := range g.Clusters {
		switch title, last := "Managed from "+cmp.Or(c.Hub, c.Stack), len(sections)-1; {
		case c.Invalid:
			invalid.Clusters = append(invalid.Clusters, c)
		case c.Mode != "hub" && c.Hub == "":
			standalone.Clusters = append(standalone.Clusters, c)
		case last >= 0 && sections[last].Title == title:
			sections[last].Clusters = append(sections[last].Clusters, c)
		default:
			sections = append(sections, section{title, []graph.Cluster{c}})
		}
	}
	return slices.DeleteFunc(append(sections, standalone, invalid), func(s section) bool { return len(s.Clusters) == 0 })
}

// usualVersions returns, for each add-on that has one, the version that more clusters run than any other.
func usualVersions(g *graph.Graph) map[string]string {
	usual := map[string]string{}
	for _, name := range g.Addons {
		clusters, most := map[string]int{}, 0
		for _, c := range g.Clusters {
			if a := c.Addons[name]; a != nil && len(a.Versions) > 0 {
				clusters[a.Version()]++
			}
		}
		for version, n := range clusters {
			if n > most {
				usual[name], most = version, n
			} else if n == most {
				usual[name] = ""
			}
		}
	}
	return usual
}

func worst(problems []graph.Problem) finding.Severity {
	for _, severity := range []finding.Severity{finding.Error, finding.Warning, finding.NotChecked} {
		if graph.Count(problems, severity) > 0 {
			return severity
		}
	}
	return ""
}

// tally counts problems in words, so that no one needs to see a colour.
func tally(problems []graph.Problem) string {
	var parts []string
	for _, severity := range []finding.Severity{finding.Error, finding.Warning} {
		if n := graph.Count(problems, severity); n > 0 {
			parts = append(parts, Counted(n, string(severity)))
		}
	}
	if n := graph.Count(problems, finding.NotChecked); n > 0 {
		parts = append(parts, fmt.Sprint(n, " not checked"))
	}
	return strings.Join(parts, ", ")
}
