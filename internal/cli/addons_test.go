package cli

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
)

var updateAddons = flag.Bool("update-addons", false, "rewrite the tables of docs/addons.md")

func runAddons(t *testing.T, args ...string) (code int, stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	code = Run(t.Context(), append([]string{"addons"}, args...), &out, &errs)
	return code, out.String(), errs.String()
}

func TestAddonsShowsAnEntry(t *testing.T) {
	code, out, _ := runAddons(t, "velero")
	require.Equal(t, exitOK, code)
	assert.Regexp(t, `^velero: Backs up.*\n  label      enable_velero\n  chart      velero \d.* from https://`, out)
	assert.Contains(t, out, "  creates    IAM role\n")
	assert.Regexp(t, `\n    bucket: "example-backups"  # .* \(required\)\n`, out)
	assert.NotContains(t, out, "karpenter")
}

func TestAddonsListsEachOnOneLine(t *testing.T) {
	code, out, _ := runAddons(t)
	require.Equal(t, exitOK, code)
	assert.Equal(t, len(catalog.Builtin().Addons()), strings.Count(out, "\n"))
	assert.Regexp(t, `\nvelero +Backs up and restores objects and volumes\n`, out)
}

func TestAddonsSuggestsTheNearestName(t *testing.T) {
	code, out, errs := runAddons(t, "valero")
	assert.Equal(t, exitUsage, code)
	assert.Empty(t, out)
	assert.Contains(t, errs, "did you mean velero?")
}

func TestAddonsJSONHasExamplesThatAreValidSettings(t *testing.T) {
	code, out, _ := runAddons(t, "--json")
	require.Equal(t, exitOK, code)
	var report addonsReport
	require.NoError(t, json.Unmarshal([]byte(out), &report))
	require.Len(t, report.Addons, len(catalog.Builtin().Addons()))
	for _, addon := range report.Addons {
		options := catalog.Options{}
		for _, option := range addon.Options {
			options[option.Name] = option.Example
		}
		for _, setting := range []catalog.Setting{addon.Example, catalog.With(options)} {
			settings := catalog.Settings{addon.Name: setting}
			for _, name := range addon.Requires {
				settings[name] = catalog.On()
			}
			selection, problems := catalog.Builtin().Select(settings, catalog.Scope{Partition: "aws"})
			assert.Empty(t, problems)
			assert.Equal(t, "true", selection.Labels()[addon.Label])
		}
	}
}

func TestAddonsManualIsCurrent(t *testing.T) {
	const path = "../../docs/addons.md"
	report, err := listAddons(catalog.Builtin(), nil)
	require.NoError(t, err)
	text, err := os.ReadFile(path)
	require.NoError(t, err)

	want := string(text)
	for name, table := range map[string]string{"catalog": addonsTable(report), "options": addonOptionsTable(report)} {
		section := regexp.MustCompile(`(?s)<!-- ` + name + ` -->.*<!-- /` + name + ` -->`)
		require.Regexp(t, section, want)
		want = section.ReplaceAllLiteralString(want, "<!-- "+name+" -->\n"+table+"<!-- /"+name+" -->")
	}
	if *updateAddons {
		require.NoError(t, os.WriteFile(path, []byte(want), 0o644))
		return
	}
	assert.Equal(t, want, string(text), "run: go test ./internal/cli -run TestAddonsManual -update-addons")
}

func addonsTable(report addonsReport) string {
	table := "| Add-on | Does | Chart | Namespace | Creates in AWS |\n|---|---|---|---|---|\n"
	for _, addon := range report.Addons {
		does, chart := addon.Summary+".", "written by `init`"
		if len(addon.Requires) > 0 {
			does += " Needs `" + strings.Join(addon.Requires, "`, `") + "`."
		}
		if len(addon.Excludes) > 0 {
			does += " Not with `" + strings.Join(addon.Excludes, "` or `") + "`."
		}
		if addon.Chart != nil {
			chart = addon.Chart.Name + " " + addon.Chart.Version
		}
		table += fmt.Sprintf("| `%s` | %s | %s | %s | %s |\n", addon.Name, does, chart, addon.Namespace, strings.Join(addon.Creates, ", "))
	}
	return table
}

func addonOptionsTable(report addonsReport) string {
	table := "| Add-on | Option | Does | Default | Example |\n|---|---|---|---|---|\n"
	for _, addon := range report.Addons {
		for _, option := range addon.Options {
			plainPolicies := option.Name == "policyArns" && !option.Required && option.Default == nil
			if plainPolicies || option.Name == "roleArn" || slices.Contains([]string{"namespace", "serviceAccount"}, option.Type) {
				continue // The manual describes these once.
			}
			name, does, byDefault := "`"+option.Name+"`", strings.ReplaceAll(option.Summary, "*", "`*`"), ""
			if option.Required {
				name = "**" + name + "**"
			}
			if len(option.Choices) > 0 {
				does += ". One of " + strings.NewReplacer("[", "", "]", "", `"`, "`", ",", ", ").Replace(flowValue(option.Choices))
			}
			if option.Default != nil {
				byDefault = "`" + flowValue(option.Default) + "`"
			}
			table += fmt.Sprintf("| `%s` | %s | %s | %s | `%s` |\n", addon.Name, name, does, byDefault, flowValue(option.Example))
		}
	}
	return table
}
