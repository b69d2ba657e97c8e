package project

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyTheBuiltInProgramIsNotAProjectsOwnCode(t *testing.T) {
	imports := func(alias, platform string) string {
		return fmt.Sprintf("package main\nimport (\n%s %q\n%q\n)\n", alias, pulumiPackage, platform)
	}
	const run = "func main() { pulumi.Run(platform.Program) }\n"
	head := imports("", platformPackage)
	for name, c := range map[string]struct {
		files []string
		own   bool
	}{
		"no code":                     {nil, false},
		"the built-in program":        {[]string{head + run}, false},
		"over several lines":          {[]string{head + "func main() {\npulumi.Run(\nplatform.Program,\n)\n}"}, false},
		"under an alias":              {[]string{imports("p", platformPackage) + "func main() { p.Run(platform.Program) }"}, false},
		"beside a file of docs":       {[]string{head + run, "// Command main.\npackage main"}, false},
		"only in a comment":           {[]string{head + "// was pulumi.Run(platform.Program)\nfunc main() { pulumi.Run(mine) }"}, true},
		"after another statement":     {[]string{head + "func main() { prepare(); pulumi.Run(platform.Program) }"}, true},
		"beside an init":              {[]string{head + run + "func init() {}"}, true},
		"beside a variable":           {[]string{head + run + "var _ = prepare()"}, true},
		"beside a blank import":       {[]string{head + run, "package main\nimport _ \"example.com/hooks\""}, true},
		"another package of its name": {[]string{imports("", "example.com/platform") + run}, true},
		"what does not parse":         {[]string{head + run + "}"}, true},
	} {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, "Pulumi.yaml"), []byte("name: a\nruntime: go\n"), 0o600))
		for i, text := range c.files {
			require.NoError(t, os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".go")), []byte(text), 0o600))
		}
		p, err := Open(dir)
		require.NoError(t, err)
		assert.Equal(t, c.own, p.hasOwnCode(), name)
	}
}

func TestTheGoProgramIsTheOneThatPulumiWouldRun(t *testing.T) {
	dir, tools := t.TempDir(), t.TempDir()
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{
		"infra/main.go":     {Data: []byte("package main\nfunc main() {}")},
		"plain/main.go":     {Data: fmt.Appendf(nil, "package main\nimport (%q; %q)\nfunc main() { pulumi.Run(platform.Program) }", pulumiPackage, platformPackage)},
		"tests/one_test.go": {},
		"built":             {Mode: 0o700},
	}))
	require.NoError(t, os.CopyFS(tools, fstest.MapFS{"built": {Mode: 0o700}, "installed": {Mode: 0o700}}))
	t.Setenv("PATH", tools)
	infra := GoProgram{Dir: filepath.Join(dir, "infra"), Own: true}
	binary := func(name string) string { return "runtime: {name: go, options: {binary: " + name + "}}" }
	for settings, want := range map[string]GoProgram{
		"runtime: go":                      {},
		"runtime: go, main: tests":         {},
		"runtime: nodejs, main: infra":     {},
		"runtime: go, main: plain":         {Dir: filepath.Join(dir, "plain")},
		"runtime: go, main: infra":         infra,
		"runtime: go, main: infra/main.go": infra,
		"runtime: go, main: " + infra.Dir:  infra,
		binary("built"):                    {Binary: filepath.Join(dir, "built"), Own: true},
		binary("installed"):                {Binary: filepath.Join(tools, "installed"), Own: true},
		binary("bin/missing"):              {Binary: filepath.Join(dir, "bin", "missing"), Own: true},
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "Pulumi.yaml"), []byte("{name: a, "+settings+"}"), 0o600))
		assert.Equal(t, want, FindGoProgram(dir), settings)
	}
}
