package report_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/graph"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/report"
)

const markup = `"]</td></script><img src=x onerror="document.title='run'">` + "`%%"

// cluster runs add-ons, each given as name=version.
func cluster(stack, environment, mode, hub string, addons ...string) *model.Cluster {
	c := &model.Cluster{Cluster: &inventory.Cluster{
		Stack: stack, Mode: mode, Hub: hub, Metadata: bridge.Metadata{Labels: map[string]string{"environment": environment}},
	}}
	for _, addon := range addons {
		name, version, _ := strings.Cut(addon, "=")
		c.Addons = append(c.Addons, name)
		c.Units = append(c.Units, &model.Unit{
			Kind: "Application", Name: name + "-" + stack, Addon: name,
			Sources: []model.Source{{Revision: "main"}, {Chart: name, Revision: version}},
		})
	}
	return c
}

func graphOf(fleet *model.Fleet, findings []finding.Finding) *graph.Graph {
	var given []*inventory.Cluster
	for _, c := range fleet.Clusters {
		given = append(given, c.Cluster)
	}
	grouped := model.NewFleet(given)
	for i, c := range grouped.Clusters {
		c.Units = fleet.Clusters[i].Units
	}
	return graph.New(grouped, findings)
}

func TestMermaid(t *testing.T) {
	fleet := &model.Fleet{
		Clusters: []*model.Cluster{
			cluster("a", "dev", "spoke", "hub", "keda=2.1.0"),
			cluster("b", "dev", "spoke", "hub", "keda=2.1.0"),
			{Cluster: &inventory.Cluster{Stack: "bad", Invalid: true}},
			cluster("end", "prod", "spoke", "elsewhere", `keda="]<b>`),
			cluster("hub", "ops", "hub", ""),
		},
	}
	findings := []finding.Finding{{Stack: "bad", Severity: finding.Error}, {Stack: "a", Severity: finding.Warning}}
	assert.Equal(t, `flowchart LR
  c0{{"hub<br>hub, ops"}}
  c1["a<br>dev"]
  a0("keda 2.1.0")
  c2["b<br>dev"]
  c3["end<br>prod"]
  h5{{"elsewhere<br>hub, outside this project"}}
  a1("keda #34;#93;#60;b#62;")
  c4["bad<br>invalid settings<br>1 error"]:::error
  c0 ==> c1
  c1 -.-> a0
  c0 ==> c2
  c2 -.-> a0
  h5 ==> c3
  c3 -.-> a1
  classDef error stroke:#cf222e,stroke-width:3px
  %%{init: {"flowchart": {"wrappingWidth": 400}}}%%
  %% 3 of 3 units rendered, 0 objects; 1 stack needs valid settings
`, report.Mermaid(graphOf(fleet, findings)))
}

// largeFleet has a hub and 199 spokes, of 30 add-ons each.
func largeFleet() *graph.Graph {
	addons := []string{"keda=2.1.0"}
	for i := range 29 {
		addons = append(addons, fmt.Sprintf("addon-%02d=1.0.%d", i, i))
	}
	fleet := &model.Fleet{Clusters: []*model.Cluster{cluster("hub", "ops", "hub", "", "argocd=9.0.0")}}
	for i := range 199 {
		fleet.Clusters = append(fleet.Clusters, cluster(fmt.Sprintf("shop-%03d", i), []string{"dev", "prod"}[i%2], "spoke", "hub", addons...))
	}
	fleet.Clusters[8].Units[0].Sources[1].Revision = "2.0.0"
	fleet.Clusters[9].Units[1].Sources[1].Revision = markup
	findings := []finding.Finding{
		{Stack: "shop-041", Application: "keda-shop-041", Severity: finding.Error, Rule: "missing-key", Message: markup},
		{Stack: "shop-042", Severity: finding.Warning, Rule: "supported-version", Message: "is old"},
		{Stack: "shop-043", Severity: finding.Note, Rule: "admin-role", Message: "is excepted"},
	}
	return graphOf(fleet, findings)
}

func TestALargeFleetIsWithinMermaidsLimits(t *testing.T) {
	chart := report.Mermaid(largeFleet())
	assert.Less(t, len(chart), 50000)
	assert.Equal(t, 199+200, strings.Count(chart, "==>")+strings.Count(chart, "-.->"))
}

func TestThePageInChromium(t *testing.T) {
	b := startBrowser(t)
	var page bytes.Buffer
	require.NoError(t, report.HTML(&page, largeFleet()))
	file := filepath.Join(t.TempDir(), "fleet.html")
	require.NoError(t, os.WriteFile(file, page.Bytes(), 0o600))
	visible := func(selector string) []string {
		return evaluate[[]string](b, `[...document.querySelectorAll("`+selector+`")].filter(e => e.checkVisibility()).map(e => e.firstChild.textContent.trim())`)
	}
	clusters := func() []string { return visible("th[scope=row]") }
	columns := func() []string { return visible("th[scope=col]")[1:] }
	afresh := func(keys string) {
		b.open("file://" + file + fmt.Sprint("?", b.lastID))
		b.press(keys)
	}

	afresh("")
	assert.Len(t, clusters(), 200)
	assert.Len(t, columns(), 31)
	assert.Equal(t, "Fleet: 200 clusters, 31 add-ons, 1 error, 1 warning", evaluate[string](b, "document.title"))
	assert.Equal(t, []string{"≠ 2.0.0", "≠ " + markup}, visible("td mark"))
	assert.Zero(t, evaluate[int](b, "document.images.length"))
	assert.Len(t, b.events["Network.requestWillBeSent"], 1, "the page itself")
	assert.Empty(t, b.events["Log.entryAdded"])
	assert.Empty(t, b.events["Runtime.exceptionThrown"])

	// The headings stay in view at the far corner.
	assert.Equal(t, []string{"keda", "shop-198"}, evaluate[[]string](b, `{
		document.querySelector(".scroll").scrollTo(1e6, 1e6);
		const view = document.querySelector(".scroll").getBoundingClientRect();
		const last = document.querySelector("tbody tr:last-child td:last-child").getBoundingClientRect();
		[[last.left + 9, view.top + 9], [view.left + 9, last.top + 9]].map(p => document.elementFromPoint(...p).firstChild.textContent.trim()) }`))

	// All that follows is done by keyboard alone.
	b.press(tab + "SHOP-19 prod" + enter)
	assert.Equal(t, []string{"shop-191", "shop-193", "shop-195", "shop-197"}, clusters())
	assert.Equal(t, "Showing 4 of 200 clusters and 30 of 31 add-ons.", evaluate[string](b, `document.querySelector("[role=status]").value`))
	b.press("x")
	assert.Equal(t, "Nothing matches.", evaluate[string](b, `document.querySelector("[role=status]").value`))

	afresh(tab + tab + "keda 2.0")
	assert.Equal(t, []string{"shop-007"}, clusters())
	assert.Equal(t, []string{"keda"}, columns())

	afresh(tab + tab + tab + "o")
	assert.Equal(t, []string{"hub"}, clusters())
	assert.Equal(t, []string{"argocd"}, columns())

	afresh(tab + tab + tab + tab + " " + tab + tab + enter)
	assert.Equal(t, []string{"shop-041", "shop-042"}, clusters())
	assert.Equal(t, []string{"keda"}, columns())
	assert.Contains(t, evaluate[string](b, `document.querySelector("details[open]").innerText`), markup)

	var tree struct {
		Nodes []struct{ Role, Name struct{ Value string } }
	}
	b.call("Accessibility.getFullAXTree", params{}, &tree)
	var heard []string
	for _, node := range tree.Nodes {
		heard = append(heard, node.Role.Value+": "+strings.TrimSpace(node.Name.Value))
	}
	assert.Subset(t, heard, []string{
		"searchbox: Cluster", "searchbox: Add-on", "combobox: Environment", "checkbox: Only problems",
		"columnheader: keda", "rowheader: shop-041 prod", "heading: Fleet",
	})

	b.call("Emulation.setScriptExecutionDisabled", params{"value": true}, nil)
	afresh("")
	assert.Len(t, clusters(), 200)
	assert.Empty(t, visible("label"))
}
