package project

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
)

// hasOwnCode reports whether the project's program is other than platform.Program, which is all that is run offline.
func (f files) hasOwnCode() bool {
	if f.project.Runtime.Name() != "go" {
		return true
	}
	dir := filepath.Join(filepath.Dir(f.path), f.project.Main)
	entries, _ := os.ReadDir(dir) // With no folder there is no code.
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			source, _ := os.ReadFile(filepath.Join(dir, name)) // What cannot be read counts as the project's own.
			if !bytes.Contains(source, []byte("pulumi.Run(platform.Program)")) {
				return true
			}
		}
	}
	return false
}
