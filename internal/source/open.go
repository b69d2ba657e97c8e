package source

import (
	"bytes"
	"io"
	"io/fs"
	"syscall"
)

// An openFile is one that has been read into memory.
type openFile struct {
	*bytes.Reader
	info sizedInfo
}

type sizedInfo struct {
	fs.FileInfo
	size int64
}

func (i sizedInfo) Size() int64 { return i.size }

func newOpenFile(info fs.FileInfo, content []byte) openFile {
	return openFile{bytes.NewReader(content), sizedInfo{info, int64(len(content))}}
}

func (f openFile) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f openFile) Close() error               { return nil }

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
