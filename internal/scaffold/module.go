package scaffold

import (
	"runtime/debug"
	"strings"
)

const modulePath = "github.com/gitopsbridge/pulumi-gitops-bridge"

// A module is the bridge as the new project's go.mod requires it.
type module struct {
	Path string
	// Version is empty when the running program does not know one that could be downloaded.
	Version string
}

func runningModule() module {
	info, _ := debug.ReadBuildInfo()
	return moduleIn(info)
}

func moduleIn(info *debug.BuildInfo) module {
	found := module{Path: modulePath}
	if info == nil {
		return found
	}
	for _, built := range append([]*debug.Module{&info.Main}, info.Deps...) {
		if built.Path == modulePath && built.Replace == nil && strings.HasPrefix(built.Version, "v") {
			// A checkout with edits is nearest to the commit under them.
			found.Version = strings.TrimSuffix(built.Version, "+dirty")
		}
	}
	return found
}
