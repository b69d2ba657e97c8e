package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
)

// pulumiWrapper is the name under which the running executable is the `pulumi` of a user's shell.
const pulumiWrapper = "gitops-bridge-pulumi"

// These are Pulumi's: the stack that is meant when none is named, and --run-program, which a destroy needs for its drain.
const stackVariable, runProgramVariable = "PULUMI_STACK", "PULUMI_RUN_PROGRAM"

// terminalVariables are all that the CLI gets of the user's environment.
var terminalVariables = []string{
	"TERM", "COLORTERM", "NO_COLOR", "LANG", "EDITOR",
	stackVariable, runProgramVariable, "PULUMI_SKIP_CHECKPOINTS", "PULUMI_SKIP_CONFIRMATIONS",
}

// runPulumi becomes the Pulumi CLI, at work on a fresh copy of the files of the project that the user is in.
func runPulumi(args []string) error {
	ctx := context.Background()
	s, err := attach(ctx, filepath.Dir(filepath.Dir(os.Args[0])))
	if err != nil {
		return err
	}
	line, err := readCommandLine(args)
	if err != nil {
		return err
	}
	env, workDir := s.runner().env, line.dir
	if file, err := workspace.DetectProjectPathFrom(line.dir); err == nil {
		name := project.ShortName(cmp.Or(line.stack, os.Getenv(stackVariable), defaultStack))
		stack, err := s.prepare(ctx, StackOptions{Dir: filepath.Dir(file), Name: name}, true)
		if err != nil {
			return err
		}
		if opened, err := project.Open(filepath.Dir(file)); err == nil && opened.HasOtherCode() {
			fmt.Fprintln(os.Stderr, "The sandbox runs only Go. This is the built-in program with the project's settings, and none of its other resources.")
		}
		env, workDir = stack.runner().env.with(stack.Cluster.ambient(), variables{stackVariable: name}), stack.workDir
	} else if !errors.Is(err, workspace.ErrProjectNotFound) {
		return err
	}
	for _, name := range terminalVariables {
		if value := os.Getenv(name); value != "" && env[name] == "" {
			env[name] = value
		}
	}
	// Of two --cwd the last counts, so no spelling of the user's leads Pulumi to their own files.
	cli := s.Program("pulumi")
	return syscall.Exec(cli, slices.Concat([]string{cli}, line.args, []string{"--cwd=" + workDir}, line.operands), env.list())
}

// A commandLine is the arguments of pulumi, as far as the sandbox must know them.
type commandLine struct {
	// dir is where the user means the command to run.
	dir, stack string
	// args have their paths made absolute. operands are "--" and what follows it.
	args, operands []string
}

var (
	// pathFlags take a path from the current folder.
	pathFlags = []string{"--dir", "--event-log", "--file", "--import-file", "--out", "--plan", "--policy-pack", "--policy-pack-config", "--save-plan"}
	// valueFlags are the other flags whose value, as a word of its own, must not be taken for a command or a flag.
	valueFlags = []string{"--color", "--config", "--config-file", "--cwd", "--message", "--stack", "--verbose"}
	// shortFlag matches one that has a value, also at the end of a run of switches, as in -ys dev.
	shortFlag = regexp.MustCompile(`^-([dejQyf]*)([Ccmosv])=?(.*)$`)
	longNames = map[string]string{"C": "--cwd", "c": "--config", "m": "--message", "o": "--out", "s": "--stack", "v": "--verbose"}
)

// fileWrites are the commands that are meant to change the project's files.
var fileWrites = []string{
	"config set", "config set-all", "config rm", "config rm-all", "config cp", "config refresh", "config env",
	"convert", "install", "new", "package add", "stack change-secrets-provider",
}

func readCommandLine(args []string) (line commandLine, err error) {
	line.args = slices.Clone(args)
	if end := slices.Index(args, "--"); end >= 0 {
		line.args, line.operands = line.args[:end], args[end:]
	}
	var words []string
	// paths has the length of each path, by the index of the argument that ends with it.
	paths := map[int]int{}
	for i := 0; i < len(line.args); i++ {
		flag, value, attached := strings.Cut(line.args[i], "=")
		if m := shortFlag.FindStringSubmatch(line.args[i]); m != nil {
			flag, value, attached = longNames[m[2]], m[3], m[3] != ""
		} else if flag == "-f" && slices.Contains(words, "import") {
			flag = "--file"
		}
		if !strings.HasPrefix(flag, "-") {
			words = append(words, flag)
		} else if !attached && i+1 < len(line.args) && (slices.Contains(pathFlags, flag) || slices.Contains(valueFlags, flag)) {
			i++
			value = line.args[i]
		}
		switch {
		case flag == "--cwd":
			line.dir = value
		case flag == "--stack":
			line.stack = value
		case flag == "--config-file":
			return line, errors.New("the sandbox takes no --config-file, which could lead out of it; put those settings in a stack's own file")
		case slices.Contains(pathFlags, flag) && value != "" && !filepath.IsAbs(value):
			paths[i] = len(value)
		}
	}
	command := strings.Join(words, " ") + " "
	for _, write := range fileWrites {
		if strings.HasPrefix(command, write+" ") {
			return line, fmt.Errorf("in the sandbox, `pulumi %s` would change only a copy of the project; "+
				"edit the files, or run it in another shell, and the next command here reads them", write)
		}
	}
	if strings.HasPrefix(command, "stack select ") {
		return line, errors.New("in the sandbox, name a stack with --stack, or move kubectl, aws and pulumi to it with `gitops-bridge sandbox env --stack NAME`")
	}
	if line.dir, err = filepath.Abs(line.dir); err != nil {
		return line, err
	}
	for i, length := range paths {
		start := len(line.args[i]) - length
		line.args[i] = line.args[i][:start] + filepath.Join(line.dir, line.args[i][start:])
	}
	return line, nil
}
