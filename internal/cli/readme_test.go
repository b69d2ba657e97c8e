package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const repositoryRoot = "../.."

func readManual(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(text)
}

// shellLines returns the words of each line of the shell blocks in text.
func shellLines(text string) [][]string {
	var commands [][]string
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(text, -1) {
		for line := range strings.Lines(block[1]) {
			command, _, _ := strings.Cut(line, "#")
			commands = append(commands, strings.Fields(command))
		}
	}
	return commands
}

// bareRepository is a committed Argo CD repository with no Pulumi project.
func bareRepository(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{
		"app.yaml": {Data: []byte(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: web, namespace: argocd}, spec: {project: default,
  source: {repoURL: "https://example.com/apps.git", path: web}, destination: {name: in-cluster, namespace: web}}}`)},
		"web/settings.yaml": {Data: []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}")},
	}))
	for _, args := range []string{"init", "remote add origin https://example.com/apps.git", "add .", "-c user.name=A -c user.email=a@example.com commit -m First"} {
		out, err := exec.CommandContext(t.Context(), "git", append([]string{"-C", dir}, strings.Fields(args)...)...).CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	return dir
}

func TestTheReadmesCommandsWork(t *testing.T) {
	first, rest, found := strings.Cut(readManual(t, repositoryRoot+"/README.md"), "\n## Build a cluster")
	require.True(t, found)
	clone, err := filepath.Abs(repositoryRoot)
	require.NoError(t, err)
	platform := filepath.Join(t.TempDir(), "platform")

	var others []string
	for _, part := range []struct{ text, dir string }{{first, bareRepository(t)}, {rest, clone}} {
		t.Chdir(part.dir)
		for _, words := range shellLines(part.text) {
			if words[0] != "gitops-bridge" {
				others = append(others, strings.Join(words, " "))
				continue
			}
			if i := slices.Index(words, "../platform"); i >= 0 {
				words[i] = platform
			}
			var stdout, stderr strings.Builder
			assert.Zero(t, Run(t.Context(), words[1:], &stdout, &stderr), "%v: %s%s", words, &stdout, &stderr)
			assert.NotEmpty(t, stdout.String()+stderr.String(), words)
		}
	}
	// The sandbox's test and CI run these.
	const program = " ./programs/gitops-bridge"
	assert.Equal(t, []string{"go install" + program, "go run" + program + " sandbox up", "go run" + program + " sandbox down", "make test"}, others)
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages, err := filepath.Glob(repositoryRoot + "/docs/*.md")
	require.NoError(t, err)
	notInAnchor := regexp.MustCompile(`[^\w\n #-]`)
	for _, page := range append(pages, repositoryRoot+"/README.md", repositoryRoot+"/CONTRIBUTING.md") {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(readManual(t, page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); !assert.NoError(t, err, page) || link[2] == "" {
				continue
			}
			headings := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(readManual(t, target)), ""), " ", "-")
			assert.True(t, strings.Contains(headings, "#-"+link[2]+"\n"), "%s: %s", page, link[0])
		}
	}
}
