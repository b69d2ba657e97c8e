package scaffold

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold/parts"
)

// chosenMark is the file by which a repository keeps to the add-ons that were asked for.
const (
	chosenMark     = setsFolder + "/catalog/README.md"
	chosenMarkText = "This folder has only the add-ons that were asked for. `gitops-bridge addons add NAME` writes another.\n" +
		"Delete this file, and `gitops-bridge init` writes all that there are.\n"
)

// Choose returns the add-ons of those names and all that they require, in order of name. Its error holds bridge.Problems.
func Choose(from *catalog.Catalog, names []string) ([]catalog.Addon, error) {
	var problems bridge.Problems
	chosen := map[string]catalog.Addon{}
	for pending := slices.Clone(names); len(pending) > 0; pending = pending[1:] {
		name := strings.ToLower(strings.TrimSpace(pending[0]))
		if _, seen := chosen[name]; seen || name == "" { // Empty after a trailing comma.
			continue
		}
		// Settings get the same advice for a wrong name.
		_, unknown := from.Select(catalog.Settings{name: catalog.Off()}, catalog.Scope{})
		chosen[name], _ = from.Lookup(name)
		problems, pending = append(problems, unknown...), append(pending, chosen[name].Requires...)
	}
	return slices.SortedFunc(maps.Values(chosen), func(a, b catalog.Addon) int { return strings.Compare(a.Name, b.Name) }), problems.Err()
}

// chooseAddons says which add-ons to write and to turn on, if not the usual ones. It returns what that leaves to the user.
func (d *templateData) chooseAddons(dir string, from *catalog.Catalog, asked []string, selected []parts.Part) (steps []string, err error) {
	chosen, err := Choose(from, asked)
	if err != nil {
		var problems bridge.Problems
		errors.As(err, &problems)
		for i, problem := range problems {
			problems[i] = bridge.Problem{Path: "--addons", Message: problem.String()}
		}
		return nil, problems
	}
	names, keeps := keptAddons(dir, from)
	if len(chosen) == 0 && !keeps {
		return nil, nil
	}
	names = append(names, asked...)
	for _, part := range selected {
		names = append(names, part.Addons...)
	}
	d.Addons, steps = firstSettings(from, chosen)
	d.Chosen = true
	d.Only, err = Choose(from, names)
	return steps, err
}

// keptAddons returns the add-ons that dir has files for, if it keeps to those that were asked for.
func keptAddons(dir string, from *catalog.Catalog) (names []string, keeps bool) {
	repo := os.DirFS(dir)
	if _, err := fs.Stat(repo, chosenMark); err != nil {
		return nil, false
	}
	entries, _ := fs.ReadDir(repo, path.Dir(chosenMark)) // A folder that cannot be read is reported when it is compared.
	for _, entry := range entries {
		if addon, ok := from.Lookup(strings.TrimSuffix(entry.Name(), ".yaml")); ok {
			names = append(names, addon.Name)
		}
	}
	return names, true
}

// SettingOf returns the line under addons that turns one on, with examples for the options that it requires.
func SettingOf(addon catalog.Addon) string {
	example, _ := json.Marshal(addon.Example("aws")) // It was decoded from the entry's YAML.
	return addon.Name + ": " + string(example)
}

// firstSettings returns the lines under addons of a new project. An add-on that cannot be on as it is, for want of a
// value that only the user knows or because of another, is a comment, and has a step.
func firstSettings(from *catalog.Catalog, chosen []catalog.Addon) (lines, steps []string) {
	on := catalog.Settings{}
	// Each round turns on those whose requirements the one before turned on.
	for range chosen {
		before := len(on)
		for _, addon := range chosen {
			trial := maps.Clone(on)
			trial[addon.Name] = catalog.On()
			if _, problems := from.Select(trial, catalog.Scope{}); len(problems) == 0 {
				on = trial
			}
		}
		if len(on) == before {
			break
		}
	}
	for _, addon := range chosen {
		if on[addon.Name].Enabled() {
			lines = append(lines, SettingOf(addon))
			continue
		}
		lines = append(lines, "# "+SettingOf(addon))
		steps = append(steps, fmt.Sprintf("%s is a comment in Pulumi.yaml, since it cannot be on as it is; `gitops-bridge addons %[1]s` says what it needs and excludes", addon.Name))
	}
	return lines, steps
}

// dropOtherValues removes the sample layers of values that are for none of these add-ons, and that nothing would read.
func (t tree) dropOtherValues(chosen []catalog.Addon) {
	maps.DeleteFunc(t, func(name string, _ []byte) bool {
		steps := strings.Split(name, "/")
		inLayer := len(steps) > 4 && (steps[0] == "environments" || steps[0] == "clusters") && steps[2] == "addons"
		return inLayer && !slices.ContainsFunc(chosen, func(addon catalog.Addon) bool { return release(addon) == steps[3] })
	})
}
