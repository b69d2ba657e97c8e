// Package atomicfile writes whole files or none, even if the program is killed while it writes.
//
// The content goes to a hidden file beside its place, and gets its name only once it is complete.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// TempPrefix starts the name of a file that is being written. Only a killed program leaves one behind.
const TempPrefix = ".gitops-bridge-tmp-"

// Write makes a file and the folders above it, or replaces the file. A link of that name is replaced, not followed.
func Write(name string, content []byte, perm fs.FileMode) error {
	return write(name, content, perm, os.Rename)
}

// Create is Write for a file that must be new. Otherwise it returns fs.ErrExist, and leaves what is there.
func Create(name string, content []byte, perm fs.FileMode) error {
	return write(name, content, perm, func(temp, name string) error {
		if os.Link(temp, name) == nil {
			return nil
		}
		if _, err := os.Lstat(name); err == nil {
			return fs.ErrExist
		}
		return os.Rename(temp, name) // Not every file system has hard links.
	})
}

func write(name string, content []byte, perm fs.FileMode, publish func(temp, name string) error) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	temp := filepath.Join(filepath.Dir(name), TempPrefix+rand.Text())
	defer func() { _ = os.Remove(temp) }() // After a rename it is gone.
	err := os.WriteFile(temp, content, perm)
	if err == nil {
		err = publish(temp, name)
	}
	if err == nil {
		return nil
	}
	// The user knows the file by its own name.
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return &fs.PathError{Op: "write", Path: name, Err: err}
}
