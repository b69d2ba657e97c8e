package appset_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset"
)

// whole is a set of six lines.
const whole = header + "  generators: [{clusters: {}}]\n" + plainTemplate

func summary(sets []*appset.Set, problems []appset.Problem) (lines []string) {
	for _, set := range sets {
		lines = append(lines, fmt.Sprint("set ", set.Position))
	}
	for _, p := range problems {
		lines = append(lines, fmt.Sprint(p.Kind, " ", p.Position))
	}
	return lines
}

func TestLoadFindsSetsAmongOtherFiles(t *testing.T) {
	asJSON, err := yaml.YAMLToJSON([]byte(whole))
	require.NoError(t, err)
	files := fstest.MapFS{}
	for name, text := range map[string]string{
		"a/many.yaml":              "# comment\n---\nkind: ConfigMap\n---\n" + whole + "--- # broken\na: [\n---\n" + whole + "...\n",
		"a/list.yml":               "kind: List\nitems:\n- kind: Secret\n- " + strings.ReplaceAll(whole, "\n", "\n  "),
		"a/sets.json":              "[\n\t" + string(asJSON) + "\n]\n" + strings.Replace(string(asJSON), `"x"`, `"\ud83d\ude00\/"`, 1),
		"chart/Chart.yaml":         "name: chart",
		"chart/templates/set.yaml": strings.Replace(whole, "'x'", "'{{ `{{name}}` }}'", 1),
		"chart/templates/cm.yaml":  "{{- if .Values.x }}\nkind: ConfigMap\n{{- end }}",
		"loose/helm.yaml":          "{{- if .Values.enabled }}\n" + whole + "{{- end }}",
		"sets.jsonnet":             "{ kind: 'ApplicationSet' }",
		"kustomize/patch.yaml":     header + "  goTemplate: true\n",
		"kustomize/kustomize.yaml": "patches:\n- target: {kind: ApplicationSet}\n  path: patch.yaml\n",
		"other/group.yaml":         strings.Replace(header, "argoproj.io", "example.com", 1) + "  size: 1\n",
		"other/skipped.yaml":       "# +argocd:skip-file-rendering\n" + whole,
		"other/broken.yaml":        "# no ApplicationSet here\n\t: [",
		"other/binary.yaml":        "\x00\xff\xfe",
		"README.md":                whole,
		".git/set.yaml":            whole,
	} {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	sets, problems, err := appset.Load(files)
	require.NoError(t, err)
	assert.Equal(t, []string{
		"set a/list.yml:4", "set a/many.yaml:5", "set a/many.yaml:14", "set a/sets.json:2", "set a/sets.json:4",
		"not checked chart/templates/set.yaml:2", "not checked kustomize/patch.yaml:1", "not checked loose/helm.yaml:3", "not checked sets.jsonnet:1",
	}, summary(sets, problems))
}

func TestAFileGivesTheSameHoweverItWasSaved(t *testing.T) {
	clean := header + strings.TrimPrefix(withValues(false, "default", "a: é\nb: {{absent}}"), "\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"BOM": "\ufeff" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "CR": strings.ReplaceAll(clean, "\n", "\r"), "UTF-16": utf16,
		"no last line end": strings.TrimSpace(clean), "joined files": clean + "\ufeff---\nkind: Secret\n",
	} {
		sets, problems, err := appset.Read("-", strings.NewReader(text))
		require.NoError(t, err)
		require.Equal(t, []string{"set -:1"}, summary(sets, problems), name)
		a := appset.NewRenderer(fleet[:1], nil).Render(sets[0]).Applications[0]
		assert.Equal(t, "a: é\nb: {{absent}}", a.Sources[0].Helm.Values, name)
		assert.Equal(t, 17, a.Missing[0].Position.Line, name)
	}
}

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"'x'", "{{name}}", "failed -:6: YAML reads a value that begins with {{ as a map; put it in quotes"},
		{"'x'", "'x", "failed -:6: not valid YAML"},
		{"clusters: {}", "clusters: {selector: {matchLabels: {a: yes}}}", "failed -:5: spec.generators[0].clusters.selector.matchLabels.a must be text, but YAML reads it as true or false; put it in quotes"},
		{"clusters: {}", "clusters: {values: {version: 1.20}}", "reads it as a number; put it in quotes"},
		{"destination: {}", "destination: {}, syncPolicy: {automated: {prune: '{{x}}'}}", "set it in templatePatch"},
		{"clusters: {}", "clusters: {selector: {matchLabel: {a: b}}}", `warning -:5: spec.generators[0].clusters.selector has no field "matchLabel", so it is dropped or refused; did you mean matchLabels?`},
		{"clusters: {}", "clusters: ", "warning -:5: spec.generators[0] has no generator"},
		{"project: default, ", "", "warning -:6: spec.template.spec lacks project"},
		{"project: default", "project: a, project: b", `warning -:6: spec.template.spec has "project" twice`},
		{"kind: ApplicationSet", "kind: applicationset", `failed -:2: an object with generators needs kind: ApplicationSet, and this has "applicationset"`},
		{"argoproj.io", "argoproj.com", "failed -:1: an ApplicationSet needs apiVersion"},
		{"  template", "\ttemplate", "indent with spaces"},
		{"apiVersion: ", "apiVersion:\u00a0", "no-break space"},
		{"apiVersion", "```yaml\napiVersion", "Markdown fence"},
		{"v1alpha1", "v1", "failed -:1: an ApplicationSet needs apiVersion"},
		{"name: test", "name: 1", "failed -:3: an ApplicationSet needs a metadata.name"},
	} {
		sets, problems, err := appset.Read("-", strings.NewReader(strings.Replace(whole, c.old, c.new, 1)))
		require.NoError(t, err)
		require.Len(t, problems, 1, c.new)
		assert.Contains(t, fmt.Sprint(problems[0].Kind, " ", problems[0]), c.want)
		assert.Equal(t, problems[0].Kind == appset.Warning, len(sets) == 1, c.new)
	}
}

func TestNothingOutsideTheRepositoryIsRead(t *testing.T) {
	outer := t.TempDir()
	root := filepath.Join(outer, "repo")
	require.NoError(t, os.MkdirAll(filepath.Join(root, "a"), 0o700))
	for _, name := range []string{"outside.yaml", "repo/a/inside.txt", "repo/a/plain.yaml"} {
		require.NoError(t, os.WriteFile(filepath.Join(outer, name), []byte(whole), 0o600))
	}
	for name, target := range map[string]string{
		"absolute.yaml": filepath.Join(outer, "outside.yaml"), "up.yaml": "../outside.yaml", "folder": "..", "through.yaml": "folder/outside.yaml",
		"a/self": "..", "sly.yaml": "a/self/../outside.yaml", "loop.yaml": "loop.yaml", "inside.yaml": "a/self/a/inside.txt", "again.yaml": "a/plain.yaml",
	} {
		require.NoError(t, os.Symlink(target, filepath.Join(root, name)))
	}
	sets, problems, err := appset.Load(os.DirFS(root))
	require.NoError(t, err)
	assert.Equal(t, []string{
		"set a/plain.yaml:1", "set inside.yaml:1", "not checked absolute.yaml:1", "not checked folder:1", "not checked loop.yaml:1",
		"not checked sly.yaml:1", "not checked through.yaml:1", "not checked up.yaml:1",
	}, summary(sets, problems))

	renderer := appset.NewRenderer(nil, func(string, string) fs.FS { return os.DirFS(root) })
	for pattern, want := range map[string]int{
		"inside.yaml": 1, "../outside.yaml": 0, "a/../../outside.yaml": 0, filepath.Join(outer, "outside.yaml"): 0, "up.yaml": 0, "sly.yaml": 0, "folder/outside.yaml": 0,
	} {
		set := load(t, fmt.Sprintf("  generators: [{git: {repoURL: r, revision: main, files: [{path: %q}]}}]\n", pattern)+plainTemplate)
		assert.Len(t, renderer.Render(set).Applications, want, pattern)
	}
}
