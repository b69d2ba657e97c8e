package source

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A WorkTree is the top folder of a Git checkout.
type WorkTree string

func (w WorkTree) command(ctx context.Context, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, "git", append([]string{"-C", string(w)}, args...)...)
}

func (w WorkTree) git(ctx context.Context, args ...string) (string, error) {
	out, err := w.command(ctx, args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("git %s: %s", args[0], bytes.TrimSpace(exit.Stderr))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

// Locate returns the work tree that holds a file or folder, and its slash-separated path there.
func Locate(ctx context.Context, name string) (WorkTree, string, error) {
	dir, file := name, ""
	if info, err := os.Stat(name); err != nil {
		return "", "", err
	} else if !info.IsDir() {
		dir, file = filepath.Dir(name), filepath.Base(name)
	}
	top, err := WorkTree(dir).git(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		return "", "", fmt.Errorf("%s must be in a Git work tree to be compared with a revision: %w", name, err)
	}
	prefix, err := WorkTree(dir).git(ctx, "rev-parse", "--show-prefix")
	return WorkTree(top), path.Join(".", prefix, file), err
}

// Resolve returns the commit that a revision names, or "".
func (w WorkTree) Resolve(ctx context.Context, revision string) string {
	commit, _ := w.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}") // It fails without a word.
	return commit
}

type blob struct{ mode, id, path string }

const (
	linkMode      = "120000"
	submoduleMode = "160000"
)

// Export writes a commit's files into dir: all that are under one of folders, and elsewhere only those that
// settings or manifests could be read from. It returns the submodules under folders, which it leaves out.
//
// git archive would drop and rewrite files as .gitattributes says, and a checkout would run filters and hooks.
func (w WorkTree) Export(ctx context.Context, commit, dir string, folders ...string) (submodules []string, err error) {
	listing, err := w.git(ctx, "ls-tree", "-r", "-z", "--full-tree", commit)
	if err != nil {
		return nil, err
	}
	var blobs []blob
	var ids strings.Builder
	for entry := range strings.SplitSeq(listing, "\x00") {
		head, name, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(head)
		inside := slices.ContainsFunc(folders, func(folder string) bool { return folder == "." || strings.HasPrefix(name+"/", folder+"/") })
		switch {
		case len(fields) != 3:
		case fields[0] == submoduleMode:
			if inside {
				submodules = append(submodules, name)
			}
		case inside || fields[0] == linkMode || IsManifest(name):
			blobs = append(blobs, blob{fields[0], fields[2], name})
			ids.WriteString(fields[2] + "\n")
		}
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	command := w.command(ctx, "cat-file", "--batch")
	command.Stdin = strings.NewReader(ids.String())
	contents, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	if err := writeBlobs(dir, blobs, bufio.NewReader(contents)); err != nil {
		cancel()
		_ = command.Wait() // It was stopped on purpose.
		return nil, fmt.Errorf("commit %s cannot be read: %w", commit, err)
	}
	return submodules, command.Wait()
}

// writeBlobs reads what git cat-file --batch prints. No path and no link can lead a write out of dir.
func writeBlobs(dir string, blobs []blob, from *bufio.Reader) (err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, root.Close()) }()
	for _, b := range blobs {
		header, err := from.ReadString('\n')
		size, badSize := strconv.Atoi(strings.TrimSpace(header[strings.LastIndex(header, " ")+1:]))
		if err != nil || badSize != nil {
			return fmt.Errorf("%s is missing from this clone", b.path)
		}
		content := make([]byte, size+len("\n"))
		if _, err := io.ReadFull(from, content); err != nil {
			return err
		}
		if err := root.MkdirAll(path.Dir(b.path), 0o700); err != nil {
			return err
		}
		if b.mode == linkMode {
			err = root.Symlink(string(content[:size]), b.path)
		} else {
			err = root.WriteFile(b.path, content[:size], 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
