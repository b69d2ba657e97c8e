package source

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// ErrNotInClone is for a file of a revision that a partial clone, or a submodule's, has not downloaded.
var ErrNotInClone = errors.New("is not in this clone")

// A database is the objects of one Git repository.
type database struct {
	git
	store           *Store
	contents, sizes catFile
	// cache has the refs, and the trees by their IDs.
	cache memo.Cache
}

func (s *Store) database(g git) *database {
	return memo.Get(&s.opened, g, func() *database {
		return &database{git: g, store: s, contents: catFile{mode: "--batch"}, sizes: catFile{mode: "--batch-check"}}
	})
}

// A catFile is a git cat-file that stays running, since a process for each file would cost more than rendering it.
type catFile struct {
	mode string

	sync.Mutex
	// stop is nil while none runs.
	stop context.CancelFunc
	in   io.Writer
	out  *bufio.Reader
}

func (c *catFile) start(db *database) error {
	ctx, stop := context.WithCancel(db.store.ctx)
	command := db.command(ctx, "cat-file", c.mode)
	in, inErr := command.StdinPipe()
	out, outErr := command.StdoutPipe()
	if err := errors.Join(inErr, outErr, command.Start()); err != nil {
		stop()
		return err
	}
	db.store.children.Go(func() { _ = command.Wait() }) // It ends only by being stopped, or with a question unanswered.
	c.stop, c.in, c.out = stop, in, bufio.NewReader(out)
	return nil
}

// ask returns an object's size and, for --batch, its content.
func (c *catFile) ask(db *database, object string) (size int64, content []byte, err error) {
	c.Lock()
	defer c.Unlock()
	if c.stop == nil {
		if err := c.start(db); err != nil {
			return 0, nil, err
		}
	}
	defer func() {
		if err != nil {
			c.stop()
			c.stop = nil
		}
	}()
	_, _ = fmt.Fprintln(c.in, object) // If it has ended, no answer comes.
	header, _ := c.out.ReadString('\n')
	var id, kind string
	if _, err := fmt.Sscan(header, &id, &kind, &size); err != nil {
		return 0, nil, cmp.Or(db.store.ctx.Err(), ErrNotInClone)
	}
	if c.mode != "--batch" {
		return size, nil, nil
	}
	if size > yamldoc.MaxSize {
		return size, nil, yamldoc.ErrTooLarge
	}
	content = make([]byte, size+1)
	_, err = io.ReadFull(c.out, content)
	return size, content[:size], err
}

// read returns an object's content. A partial clone downloads what it lacks only with Options.Fetch.
func (db *database) read(object string) ([]byte, error) {
	_, content, err := db.contents.ask(db, object)
	if !errors.Is(err, ErrNotInClone) || !db.store.options.Fetch || db.bare || db.protocols != "" || db.store.ctx.Err() != nil {
		return content, err
	}
	type fetchingKey struct{}
	online := memo.Get(&db.cache, fetchingKey{}, func() *database {
		db.store.progressf("fetching files that the clone in %q lacks", db.dir)
		// The remote is the user's own, so it may be a folder.
		return db.store.database(git{dir: db.dir, protocols: remoteProtocols + ":file"})
	})
	return online.read(object)
}

// A treeEntry is a file, link, folder or submodule of a tree.
type treeEntry struct {
	name, id string
	mode     fs.FileMode
	// isSubmodule is set for a folder whose id is a commit of another repository.
	isSubmodule bool
}

// tree returns the entries of a tree, or of a commit's, in order of name.
func (db *database) tree(id string) ([]treeEntry, error) {
	return memo.Try(&db.cache, id, func() ([]treeEntry, error) {
		content, err := db.read(id + "^{tree}")
		if err != nil {
			return nil, err
		}
		return parseTree(content, len(id)/2)
	})
}

// parseTree reads Git's "MODE NAME\0ID" records. It drops the names that Git would refuse to check out.
func parseTree(content []byte, idSize int) (entries []treeEntry, err error) {
	for len(content) > 0 {
		head, rest, _ := bytes.Cut(content, []byte{0})
		mode, name, ok := strings.Cut(string(head), " ")
		if !ok || len(rest) < idSize {
			return nil, errors.New("is a damaged tree; run git fsck")
		}
		entry := treeEntry{name: name, id: hex.EncodeToString(rest[:idSize]), mode: 0o444}
		switch strings.TrimLeft(mode, "0") {
		case "40000":
			entry.mode = fs.ModeDir | 0o555
		case "160000":
			entry.mode, entry.isSubmodule = fs.ModeDir|0o555, true
		case "120000":
			entry.mode = fs.ModeSymlink | 0o444
		}
		if content = rest[idSize:]; !slices.Contains([]string{"", ".", ".."}, name) && !strings.Contains(name, "/") && !origin.IsInGit(name) {
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b treeEntry) int { return strings.Compare(a.name, b.name) })
	return entries, nil
}
