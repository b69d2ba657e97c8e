package sandbox

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/awsplugin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/gohost"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/supervisor"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/tools"
)

// modes are the names under which a sandbox starts the running executable again.
var modes = map[string]func(args []string) error{
	supervisor.Program: supervisor.Serve,
	awsplugin.Program:  awsplugin.Serve,
	tools.GoHost:       gohost.Serve,
	builtInProgram:     runBuiltIn,
	withLocalCharts:    runWithLocalCharts,
	pulumiWrapper:      runPulumi,
}

// Main plays a part in a sandbox, and exits, if that is what this process was started for.
// Otherwise it returns at once. Call it before anything reads the arguments.
func Main() {
	serve, ok := modes[filepath.Base(os.Args[0])]
	if !ok {
		return
	}
	if err := serve(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}
