package cli

import "runtime/debug"

// version is the module's, which Go derives from the tag or the commit that was built.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
