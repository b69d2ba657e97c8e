package sandbox

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestACommandLineMeansTheSameInTheWorkingCopy(t *testing.T) {
	here := t.TempDir()
	t.Chdir(here)
	for _, c := range []struct{ given, dir, stack, passed string }{
		{given: "up --yes"},
		{given: "up --stack prod", stack: "prod"},
		{given: "-C sub up -ys prod", dir: "sub", stack: "prod"},
		{given: "up -sprod --cwd=sub", dir: "sub", stack: "prod"},
		{given: "up -m --stack=prod"},
		{given: "config get -- --stack=prod"},
		{given: "config get new"},
		{given: "up -f"},
		{given: "up --policy-pack /packs/ours"},
		{given: "up --policy-pack pack --plan=plan.json", passed: "up --policy-pack HERE/pack --plan=HERE/plan.json"},
		{given: "stack export --file state -C sub", dir: "sub", passed: "stack export --file HERE/sub/state -C sub"},
		{given: "import -f list -o code", passed: "import -f HERE/list -o HERE/code"},
		{given: "up --stack"},
	} {
		line, err := readCommandLine(strings.Fields(c.given))
		require.NoError(t, err, c.given)
		assert.Equal(t, filepath.Join(here, c.dir), line.dir, c.given)
		assert.Equal(t, c.stack, line.stack, c.given)
		if c.passed == "" {
			c.passed = c.given
		}
		assert.Equal(t, c.passed, strings.ReplaceAll(strings.Join(append(line.args, line.operands...), " "), here, "HERE"))
	}
}

func TestACommandThatWouldBeLostWithTheWorkingCopyIsRefused(t *testing.T) {
	for given, want := range map[string]string{
		"config set aws:region eu-west-1":     "`pulumi config set` would change only a copy",
		"config -s prod rm-all a b":           "`pulumi config rm-all` would change only a copy",
		"--color never new go":                "`pulumi new` would change only a copy",
		"stack select prod":                   "sandbox env --stack NAME",
		"up --config-file Pulumi.theirs.yaml": "no --config-file",
	} {
		_, err := readCommandLine(strings.Fields(given))
		assert.ErrorContains(t, err, want, given)
	}
}
