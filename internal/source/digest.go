package source

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
)

// Digest returns a text that changes with the files of a folder. It leaves out those that cannot be read, and returns the
// first such error with it.
func (r *Repository) Digest(folder string) (string, error) {
	type digestKey string
	type digest struct {
		sum    string
		unread error
	}
	d, _ := Cached(r, digestKey(folder), func() (d digest, _ error) {
		hash := sha256.New()
		_ = fs.WalkDir(r.FS, folder, func(name string, entry fs.DirEntry, err error) error { // It keeps its errors.
			if err == nil && !entry.IsDir() {
				var content []byte
				if content, err = fs.ReadFile(r.FS, name); err == nil {
					_, _ = fmt.Fprintf(hash, "%q %x\n", name, sha256.Sum256(content)) // A hash takes anything.
				}
			}
			d.unread = cmp.Or(d.unread, err)
			return nil
		})
		d.sum = string(hash.Sum(nil))
		return d, nil
	})
	return d.sum, d.unread
}
