package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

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

// readmeCommands returns the arguments of each line of the README's shell blocks that starts with prefix.
func readmeCommands(t *testing.T, prefix string) [][]string {
	t.Helper()
	var commands [][]string
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(readManual(t, repositoryRoot+"/README.md"), -1) {
		for line := range strings.Lines(block[1]) {
			command, _, _ := strings.Cut(line, "#")
			if args, found := strings.CutPrefix(command, prefix); found {
				commands = append(commands, strings.Fields(args))
			}
		}
	}
	return commands
}

func TestTheReadmesCommandsWork(t *testing.T) {
	offline := readmeCommands(t, "gitops-bridge ")
	// The sandbox's test runs these two, and CI the third.
	others := append(readmeCommands(t, "go run ./programs/gitops-bridge "), readmeCommands(t, "make ")...)
	require.Equal(t, [][]string{{"sandbox", "up"}, {"sandbox", "down"}, {"test"}}, others)
	require.Len(t, readmeCommands(t, ""), len(offline)+len(others))

	platform := filepath.Join(t.TempDir(), "platform")
	t.Chdir(repositoryRoot)
	for _, args := range offline {
		if _, err := os.Stat(".git"); err != nil && args[0] == "diff" {
			t.Log("diff is not run outside a Git checkout")
			continue
		}
		if i := slices.Index(args, "../platform"); i >= 0 {
			args[i] = platform
		}
		var stdout, stderr strings.Builder
		assert.Zero(t, Run(t.Context(), args, &stdout, &stderr), "%v: %s%s", args, &stdout, &stderr)
		assert.NotEmpty(t, stdout.String(), args)
	}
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
