package layers

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const internal = "github.com/gitopsbridge/pulumi-gitops-bridge/internal/"

// order is that in which data flows. A package may import only those of its own step and of the steps before.
var order = [][]string{
	{"origin", "atomicfile", "yamldoc", "redact", "spelling", "warning", "finding", "deepmerge", "configvalue", "jsontree", "memo", "templatefunc", "fields", "kube", "kubeapi", "instancetype", "scheduling"},
	{"project"}, {"plan"}, {"inventory"}, {"source"}, {"render"}, {"load"}, {"rules"},
	{"diff", "graph", "manifests", "policy"}, {"report"}, {"importer", "scaffold", "status", "provider", "schema", "sandbox"}, {"cli"},
}

// stepOf returns -1 for a package that is no part of the order.
func stepOf(name string) int {
	top, _, _ := strings.Cut(name, "/")
	return slices.IndexFunc(order, func(step []string) bool { return slices.Contains(step, top) })
}

// list returns a field of each package under internal, with that folder's own path left out of every name.
func list(t *testing.T, field string) map[string][]string {
	t.Helper()
	output, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, internal+"...").Output()
	require.NoError(t, err)
	packages := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(output), internal, "")) {
		names := strings.Fields(line)
		packages[names[0]] = names[1:]
	}
	return packages
}

func TestImportsFollowTheFlowOfData(t *testing.T) {
	imports := list(t, "Imports")
	for _, name := range slices.Concat(order...) {
		require.Contains(t, imports, name)
	}
	for name, imported := range imports {
		for _, other := range imported {
			assert.False(t, stepOf(name) >= 0 && stepOf(other) > stepOf(name), "%s imports %s, which comes after it", name, other)
		}
	}
}

func TestEachStepKeepsToItsJob(t *testing.T) {
	const pulumi = "github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	imports, dependencies := list(t, "Imports"), list(t, "Deps")
	for _, c := range []struct {
		why                 string
		packages, forbidden string
		by                  map[string][]string
	}{
		{"render judges nothing", "inventory inventory/stacks source render load", "finding", dependencies},
		{"rules reads no file", "rules render/model", "os io/fs os/exec net/http", imports},
		{"rules knows only the model", "rules policy", "source render", dependencies},
		{"what runs does not come from the rules", "diff graph scaffold report", "rules", dependencies},
		{"these build without Pulumi", "finding inventory render rules graph", pulumi, dependencies},
	} {
		for name := range strings.FieldsSeq(c.packages) {
			require.Contains(t, c.by, name)
			for other := range strings.FieldsSeq(c.forbidden) {
				assert.False(t, slices.Contains(c.by[name], other), "%s imports %s, but %s", name, other, c.why)
			}
		}
	}
}
