package tools

import (
	"os"
	"os/exec"
	"path/filepath"
)

// OwnFolderMark is a file in each folder of programs that a sandbox puts on a shell's PATH.
const OwnFolderMark = ".sandbox"

// LookPath returns the path of the user's own program of that name, or "". It passes over a sandbox's, which would
// otherwise be linked to itself by a `sandbox up` after `sandbox env`.
func LookPath(name string) string {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if _, err := os.Stat(filepath.Join(dir, OwnFolderMark)); err == nil || !filepath.IsAbs(dir) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path
		}
	}
	return ""
}
