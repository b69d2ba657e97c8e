package cli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func fluxRoot(name string) string {
	return "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata:\n  name: " + name + "\n  namespace: flux-system\n" +
		"spec: {interval: 10m, path: ./flux, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}\n"
}

func TestASlipOfTypingIsNamedInWhateverFileItIs(t *testing.T) {
	const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  namespace: web\n"
	files := map[string]string{
		"apps/plain.yaml": localApplication("plain", "path: plain"), "plain/map.yaml": configMap,
		"apps/chart.yaml":  localApplication("chart", "path: chart, helm: {valueFiles: [prod.yaml]}"),
		"chart/Chart.yaml": "{apiVersion: v2, name: chart, version: 1.0.0}", "chart/prod.yaml": "size: 1\nimage:\n  name: a\n  tag: b\n",
		"clusters/a/apps.yaml": fluxRoot("a"), "clusters/b/apps.yaml": fluxRoot("b"),
		"flux/map.yaml": configMap, "flux/kustomization.yaml": "namespace: web\nresources:\n  - map.yaml\n",
	}
	w := newRepository(t, files)
	w.run(0, "check")
	for _, name := range []string{"plain/map.yaml", "chart/prod.yaml", "clusters/b/apps.yaml", "flux/map.yaml", "flux/kustomization.yaml"} {
		for want, text := range map[string]string{
			"is indented with a tab":   strings.Replace(files[name], "\n  ", "\n\t", 1),
			"has a non-breaking space": strings.Replace(files[name], ": ", ":\u00a0", 1),
			"is a Markdown fence":      "```yaml\n" + files[name] + "```\n",
		} {
			w.write(name, text)
			assert.Regexp(t, `(line \d|:\d: .*this line) `+want, w.run(1, "check").stdout, name)
		}
		w.write(name, files[name])
	}

	w.replace("clusters/b/apps.yaml", "kind: Kustomization", "kind: kustomization")
	assert.Contains(t, w.run(1, "check").stdout, "did you mean Kustomization?")
}
