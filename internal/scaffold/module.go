package scaffold

import (
	"runtime/debug"
	"strings"
)

const (
	modulePath = "github.com/gitopsbridge/pulumi-gitops-bridge"
	sdkPath    = "github.com/pulumi/pulumi/sdk/v3"
)

// requirements returns the versions, by module, of what the new project's main.go imports, as far as the build
// knows ones that could be downloaded. Left to itself, `go mod tidy` would take a Pulumi SDK that we never tested.
func requirements(info *debug.BuildInfo) map[string]string {
	versions := map[string]string{}
	if info == nil {
		return versions
	}
	for _, built := range append([]*debug.Module{&info.Main}, info.Deps...) {
		if (built.Path == modulePath || built.Path == sdkPath) && built.Replace == nil && strings.HasPrefix(built.Version, "v") {
			// A checkout with edits is nearest to the commit under them.
			versions[built.Path] = strings.TrimSuffix(built.Version, "+dirty")
		}
	}
	return versions
}
