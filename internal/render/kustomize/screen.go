package kustomize

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

var remotePattern = regexp.MustCompile(`^\s*(git::|https?:|[a-z][a-z0-9+.-]*://|github\.com[/:]|[a-z][a-z0-9-]*@[^/:]*[/:])`)

// isRemote reports all that Kustomize takes for a Git repository or a URL, and a little more.
func isRemote(name string) bool {
	// As Kustomize does. A pattern that ignored case would miss a dotted capital I.
	return remotePattern.MatchString(strings.ToLower(name))
}

// isRemoteSource is isRemote for a generator's file, which may start with key=.
func isRemoteSource(source string) bool {
	_, name, _ := strings.Cut(source, "=")
	return isRemote(source) || isRemote(name)
}

// screen returns what would take the kustomization in dir beyond the repository. No message has a URL, which may
// hold a token.
func (m *mount) screen(dir string, k *types.Kustomization) error {
	if len(k.HelmCharts) > 0 && m.options.Repo == nil {
		return errors.New("inflates a Helm chart")
	}
	names := slices.Concat(k.Resources, k.Components, k.Crds, k.Configurations, []string{k.OpenAPI["path"]})
	inline := []string{}
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) { //nolint:staticcheck // Repositories still use it.
		names, inline = append(names, patch.Path), append(inline, patch.Patch)
	}
	for _, patch := range k.PatchesStrategicMerge { //nolint:staticcheck // Repositories still use it.
		names, inline = append(names, string(patch)), append(inline, string(patch))
	}
	for _, replacement := range k.Replacements {
		names = append(names, replacement.Path)
	}
	var sources []string
	for _, generator := range k.ConfigMapGenerator {
		sources = slices.Concat(sources, generator.FileSources, generator.EnvSources)
	}
	for _, generator := range k.SecretGenerator {
		sources = slices.Concat(sources, generator.FileSources, generator.EnvSources)
	}
	if slices.ContainsFunc(names, isRemote) || slices.ContainsFunc(sources, isRemoteSource) {
		return errors.New("names a remote base or file")
	}
	if slices.ContainsFunc(inline, func(text string) bool { return hasAliasBomb([]byte(text)) }) {
		return errors.New("has a patch whose YAML aliases expand without bound")
	}
	if slices.ContainsFunc(inline, func(text string) bool { return isWide([]byte(text)) }) {
		return errWide
	}
	var plugins []byte
	for _, plugin := range slices.Concat(k.Generators, k.Transformers, k.Validators) {
		text, ok := m.localBuiltin(dir, plugin)
		if !ok {
			return errors.New("uses a plugin, or a generator or transformer from elsewhere")
		}
		plugins = append(append(plugins, "\n---\n"...), text...)
	}
	return m.noteCopies(dir, k, plugins)
}

// localBuiltin returns the text of plugin, a file's name or that text, if it sets up only Kustomize's own transformers, with
// local files. A folder will not do, since its kustomization could patch a URL in.
func (m *mount) localBuiltin(dir, plugin string) ([]byte, bool) {
	text := []byte(plugin)
	if isRemote(plugin) || path.IsAbs(plugin) || hasAliasBomb(text) {
		return nil, false
	}
	if name := path.Join(dir, plugin); m.Exists(name) {
		var err error
		// With a colon, Kustomize might take it for text all the same.
		if text, err = m.read(name); err != nil || strings.Contains(plugin, ":") {
			return nil, false
		}
	}
	for config, err := range yamldoc.Documents[map[string]any](text) {
		if err != nil {
			return nil, false
		}
		if kind, _ := config["kind"].(string); config != nil &&
			(config["apiVersion"] != "builtin" || strings.HasPrefix(kind, "Helm") || strings.HasSuffix(kind, "List") || !isLocal(config)) {
			return nil, false
		}
	}
	return text, true
}

func isLocal(value any) bool {
	switch value := value.(type) {
	case string:
		return !isRemoteSource(value) && !hasAliasBomb([]byte(value))
	case []any:
		return !slices.ContainsFunc(value, func(item any) bool { return !isLocal(item) })
	case map[string]any:
		for _, field := range value {
			if !isLocal(field) {
				return false
			}
		}
	case map[any]any:
		return false
	}
	return true
}

// hasAliasBomb reports YAML whose aliases make it vastly larger, or endless. Kustomize expands them with no limit.
func hasAliasBomb(text []byte) bool { return yamldoc.CheckAliases(text) != nil }
