package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/atomicfile"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/plan"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/gohost"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/tools"
)

// builtInProgram is the name under which the running executable is the program of a project that has none in Go.
const builtInProgram = "gitops-bridge-program"

func runBuiltIn([]string) error { //nolint:unparam // Every mode has this type.
	pulumi.Run(plan.Program)
	return nil
}

// hostProgram has the Go language host run the program of the project in dir. It returns what the working copy's
// Pulumi.yaml needs for that.
//
// The host is given a script to run, since it would tell the program that the working copy is its project's folder.
func (s *Stack) hostProgram(program project.GoProgram, dir, name string) (object, error) {
	box := s.sandbox
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	script := "export " + pulumi.EnvPulumiRootDirectory + "=" + Quote(dir) + "\n"
	command := []string{cmp.Or(program.Binary, box.Program(builtInProgram))}
	if program.Binary == "" && program.Dir != "" {
		// Stacks that come up side by side must not write one file.
		command[0] = gohost.FileFor(box.tmp, filepath.Join(program.Dir, name))
		script += "go " + quoteAll(gohost.BuildArgs(command[0])) + " && "
	}
	if s.inCode {
		command = []string{box.Program(withLocalCharts), box.tools.ArgoCDChart, box.fluxChart(), command[0]}
	}
	script += "exec " + quoteAll(command)
	launcher := filepath.Join(s.workDir, "program")
	// The engine finds the plugins on PATH too, but warns of each one.
	named := func(names ...string) (plugins []object) {
		for _, name := range names {
			plugins = append(plugins, object{"name": name, "path": box.dir.Path(binFolder)})
		}
		return plugins
	}
	return object{
		"main":    program.Dir,
		"runtime": object{"name": "go", "options": object{"binary": launcher}},
		"plugins": object{"providers": named("aws", "eks", "kubernetes"), "languages": named("go")},
	}, writeScript(launcher, script)
}

// goVariable matches the variables by which go finds its caches, its compilers and the user's modules.
var goVariable = regexp.MustCompile(`^(GO[A-Z0-9]+|(CGO|GIT|SSL_CERT|XDG)_\w+|HOME|PATH|TMPDIR|CC|CXX|NETRC|SSH_AUTH_SOCK|(?i:\w+_proxy))=`)

// lendGo returns the PATH of a working copy's engine. It has a go that runs as in the user's shell, with their caches
// and their way to modules, which the programs that it builds do not get.
func (s *Sandbox) lendGo(workDir string) (variables, error) {
	script := "echo 'go is not on PATH, and the sandbox needs it to build this. Get it from https://go.dev/dl/' >&2; exit 1"
	if path := tools.LookPath("go"); path != "" {
		env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return !goVariable.MatchString(entry) })
		script = "exec env -i " + quoteAll(append(env, path)) + ` "$@"`
	}
	bin := filepath.Join(workDir, binFolder)
	return variables{"PATH": bin + ":" + s.environment()["PATH"]}, writeScript(filepath.Join(bin, "go"), script)
}

func writeScript(file, script string) error {
	return writeExecutable(file, []byte("#!/bin/sh\n"+script+"\n"))
}

// writeExecutable keeps this process from forking meanwhile. A child would inherit the open file for a moment, in which
// Linux refuses to run it.
func writeExecutable(file string, content []byte) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return atomicfile.Write(file, content, 0o700)
}

func quoteAll(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}
