package source

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
)

// Digest returns a text that changes with the files of a folder. It leaves out those that cannot be read, and returns the
// first such error with it.
func (r *Repository) Digest(folder string) (string, error) {
	type digestKey string
	return memo.Try(&r.Cache, digestKey(folder), func() (_ string, unread error) {
		hash := sha256.New()
		_ = fs.WalkDir(r.FS, folder, func(name string, entry fs.DirEntry, err error) error { // It keeps its errors.
			if err == nil && !entry.IsDir() {
				var content []byte
				if content, err = fs.ReadFile(r.FS, name); err == nil {
					_, _ = fmt.Fprintf(hash, "%q %x\n", name, sha256.Sum256(content)) // A hash takes anything.
				}
			}
			unread = cmp.Or(unread, err)
			return nil
		})
		return string(hash.Sum(nil)), unread
	})
}
