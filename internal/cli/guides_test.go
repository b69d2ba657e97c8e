package cli_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// smallRepository is a committed repository from init, with one add-on.
func smallRepository(t *testing.T, engine string) workTree {
	t.Helper()
	w := workTree{TB: t, top: t.TempDir()}
	w.dir = w.top
	w.git("init")
	require.Zero(t, invoke(t, "init", w.dir, "--engine", engine, "--addons", "metrics-server", "--repo-url", platformURL).code)
	w.commit()
	return w
}

// followManual writes the files that a section of the manual shows, and returns the arguments of its gitops-bridge commands.
func followManual(w workTree, page, heading string) (commands [][]string) {
	w.Helper()
	text, err := os.ReadFile("../../docs/" + page)
	require.NoError(w, err)
	_, section, found := strings.Cut(string(text), "\n## "+heading+"\n")
	require.True(w, found, heading)
	section, _, _ = strings.Cut(section, "\n## ")

	for _, block := range regexp.MustCompile("(?s)```(yaml|sh)\n(.*?)```").FindAllStringSubmatch(section, -1) {
		comment, text, _ := strings.Cut(strings.TrimPrefix(block[2], "# "), "\n")
		switch name, isPart := strings.CutSuffix(comment, ", under config"); {
		case block[1] == "sh":
			for line := range strings.Lines(block[2]) {
				command, _, _ := strings.Cut(line, "#")
				if args, ours := strings.CutPrefix(command, "gitops-bridge "); ours {
					commands = append(commands, strings.Fields(args))
				}
			}
		case isPart:
			w.write(name, w.read(name)+"  "+strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ")+"\n")
		default:
			w.write(name, text)
		}
	}
	return commands
}

// runGuide runs a guide's first commands, one for each pattern that its output must match.
func runGuide(t *testing.T, w workTree, heading string, want ...[]string) {
	t.Helper()
	commands := followManual(w, "guides.md", heading)
	for i, patterns := range want {
		// Tests use no network.
		args := strings.Fields(strings.ReplaceAll(strings.Join(commands[i], " "), "--fetch", ""))
		got := invoke(t, append(args, "-C", w.dir)...)
		require.Zero(t, got.code, "%v: %s%s", args, got.stdout, got.stderr)
		for _, pattern := range patterns {
			assert.Regexp(t, pattern, got.stdout, args)
		}
	}
}

func TestATeamIsOnboardedAsTheGuideSays(t *testing.T) {
	w := smallRepository(t, "argocd")
	runGuide(t, w, "Onboard a team", []string{"0 errors"},
		[]string{`\+ Application payments.dev`, `arn:aws:s3:::receipts-dev/\*`, `\+ aws:eks/accessEntry`, `\+ kubernetes:core/v1:Namespace\S* \S*payments`})
	assert.Regexp(t, `role-arn: arn:aws:iam::\d+:role/dev-us-west-2-role-payments`, invoke(t, "render", "-C", w.dir, "--stack", "dev").stdout)

	for _, object := range []string{"kind: ConfigMap, metadata: {name: a, namespace: shop}", "kind: Namespace, metadata: {name: more}"} {
		w.write("teams/payments/kustomization.yaml", "resources: [serviceaccount.yaml, more.yaml]")
		w.write("teams/payments/more.yaml", "{apiVersion: v1, "+object+"}")
		got := invoke(t, "check", "-C", w.dir, "--resources=false")
		assert.Equal(t, 1, got.code, object)
		assert.Contains(t, got.stdout, "[app-project]", object)
	}
}

func TestARegionIsAddedAsTheGuideSays(t *testing.T) {
	w := smallRepository(t, "argocd")
	runGuide(t, w, "Add a region", []string{`contract.baseDomain +regions.eu-west-1 +"prod-eu.eu.example.com"`, `protect +environments.prod`},
		[]string{"3 stacks.*0 errors"}, []string{"(?m)^prod-eu: added", "differ from HEAD: 1 of 3"})
}

func TestAFleetIsUpgradedAsTheGuideSays(t *testing.T) {
	w := smallRepository(t, "argocd")
	w.replace("Pulumi.yaml", `"1.36"`, `"1.35"`)
	w.commit()
	runGuide(t, w, "Upgrade a fleet", []string{"0 errors"}, []string{`(?m)^dev: changed`, `version: 1.35 -> 1.36`, "nodes-system are replaced", "differ from HEAD: 1 of 2"})
}
