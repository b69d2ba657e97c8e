package scaffold

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
)

// extractPins reads a tree as Renovate's regex manager does with the strategy combination: the groups of all
// matches in a file make one dependency, and a later match wins. Both use RE2's syntax.
func extractPins(t *testing.T, files tree) map[string][3]string {
	t.Helper()
	var config struct {
		CustomManagers []struct {
			ManagerFilePatterns, MatchStrings []string
			MatchStringsStrategy              string
		}
	}
	require.NoError(t, json.Unmarshal(files[renovateFile], &config))
	manager := config.CustomManagers[0]
	require.Equal(t, "combination", manager.MatchStringsStrategy)
	pins, applies := map[string][3]string{}, regexp.MustCompile(strings.Trim(manager.ManagerFilePatterns[0], "/"))
	for name, content := range files {
		if !applies.MatchString("infra/" + name) {
			continue
		}
		groups := map[string]string{}
		for _, text := range manager.MatchStrings {
			pattern := regexp.MustCompile(text)
			for _, match := range pattern.FindAllStringSubmatch(string(content), -1) {
				for i, group := range pattern.SubexpNames() {
					groups[group] = match[i]
				}
			}
		}
		if groups["registry"] != "" {
			groups["registryUrl"] = "oci://" + groups["registry"]
		}
		if groups["depName"] != "" {
			addon, _, _ := strings.Cut(strings.TrimPrefix(name, setsFolder+"/catalog/"), "/")
			pins[strings.TrimSuffix(addon, ".yaml")] = [3]string{groups["registryUrl"], groups["depName"], groups["currentValue"]}
		}
	}
	return pins
}

func TestRenovateFindsEveryChartAndLeavesAnEnvironmentsVersion(t *testing.T) {
	want := map[string][3]string{}
	for _, addon := range catalog.Builtin().Addons() {
		if chart := addon.Chart; chart.Name != "" {
			want[addon.Name] = [3]string{chart.Repository, chart.Name, chart.Version}
		}
	}
	argo := builtinTree(t)
	const keda = setsFolder + "/catalog/keda.yaml"
	argo[keda] = regexp.MustCompile(`(?m)^( +)version: (.*)`).ReplaceAll(argo[keda], []byte("${1}version: \"$2\"\r\n${1}version.prod: 0.0.1"))
	require.Contains(t, string(argo[keda]), "version.prod: 0.0.1")
	assert.Equal(t, want, extractPins(t, argo), "Argo CD")
	assert.Equal(t, want, extractPins(t, fluxTree(t)), "Flux")
}

func TestATeamsRenovateConfigurationIsNotShadowed(t *testing.T) {
	for _, name := range []string{".github/renovate.json5", "renovate.json5", ".renovaterc"} {
		dir := t.TempDir()
		require.NoError(t, os.Mkdir(filepath.Join(dir, ".github"), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("{}"), 0o600))
		report, err := Write(dir, Options{Addons: []string{"keda"}})
		require.NoError(t, err)
		assert.NotContains(t, report.Created, renovateFile, name)
	}
}
