package source

import (
	"io"
	"io/fs"
	"syscall"
	"testing/fstest"
)

// openContent opens a file that has been read into memory.
func openContent(info fs.FileInfo, content []byte) (fs.File, error) {
	return fstest.MapFS{info.Name(): {Data: content, Mode: info.Mode(), ModTime: info.ModTime()}}.Open(info.Name())
}

// An openFolder is one that has been listed.
type openFolder struct {
	info   fs.FileInfo
	unread []fs.DirEntry
}

func (f *openFolder) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *openFolder) Close() error               { return nil }

func (f *openFolder) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: f.info.Name(), Err: syscall.EISDIR}
}

func (f *openFolder) ReadDir(n int) (entries []fs.DirEntry, err error) {
	if n > 0 && len(f.unread) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(f.unread) {
		n = len(f.unread)
	}
	entries, f.unread = f.unread[:n], f.unread[n:]
	return entries, nil
}
