package tools

import (
	"context"
	"embed"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed pins
var pins embed.FS

// pinFiles returns the files of a folder of pins, by their real names, and all their text.
func pinFiles(name string) (files map[string][]byte, text string) {
	root := path.Join("pins", name)
	files = map[string][]byte{}
	var all strings.Builder
	err := fs.WalkDir(pins, root, func(file string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		content, err := pins.ReadFile(file)
		files[strings.TrimSuffix(strings.TrimPrefix(file, root), ".pin")] = content
		all.Write(content)
		return err
	})
	if err != nil {
		panic(err) // The files are part of the program.
	}
	return files, all.String()
}

func writeFiles(dir string, files map[string][]byte) error {
	for name, content := range files {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(file, content, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// Without optimisation a build is much shorter. The standard library keeps it: it is small, and most of the time that
// these programs do not wait goes into its key derivation, JSON and garbage collector.
var unoptimisedFlags = []string{"-gcflags=all=-N -l -dwarf=false", "-gcflags=std=-dwarf=false"}

// goEntry builds packages of the Go module in a folder of pins.
func goEntry(name, activity string, minutes int, ldflags string, packages ...string) cacheEntry {
	files, text := pinFiles(name)
	args := slices.Concat([]string{"-mod=readonly", "-buildvcs=false", "-trimpath", "-ldflags=-s -w " + ldflags}, unoptimisedFlags, packages)
	return cacheEntry{
		name: name, recipe: text + strings.Join(args, " "), activity: activity, minutes: minutes, needs: []prerequisite{needGo}, files: files,
		install: func(ctx context.Context, j installJob) error {
			return j.runGo(ctx, append([]string{"build", "-o", j.dir + string(filepath.Separator)}, args...)...)
		},
	}
}

// runGo runs go in the scratch folder, for this machine and outside any workspace of the user's.
func (j installJob) runGo(ctx context.Context, args ...string) error {
	return j.run(ctx, j.scratch, []string{"GOWORK=off", "GOOS=", "GOARCH=", "GOTMPDIR=" + j.scratch}, "go", args...)
}
