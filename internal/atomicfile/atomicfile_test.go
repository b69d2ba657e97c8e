package atomicfile_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/atomicfile"
)

func TestCreateKeepsAFileAndWriteReplacesIt(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	name := filepath.Join(dir, "a.yaml")
	require.NoError(t, atomicfile.Create(name, []byte("first"), 0o600))
	err := atomicfile.Create(name, []byte("second"), 0o600)
	assert.ErrorIs(t, err, fs.ErrExist)
	assert.NotContains(t, err.Error(), atomicfile.TempPrefix)
	content, _ := os.ReadFile(name)
	assert.Equal(t, "first", string(content))

	require.NoError(t, atomicfile.Write(name, []byte("third"), 0o600))
	content, _ = os.ReadFile(name)
	assert.Equal(t, "third", string(content))
	assert.Error(t, atomicfile.Write(dir, nil, 0o600))
	for _, folder := range []string{dir, filepath.Dir(dir)} {
		entries, _ := os.ReadDir(folder)
		assert.Len(t, entries, 1, "no temporary file stays")
	}
}

// What a reader can see at any moment is what a kill at that moment would leave.
func TestNoPartOfAFileIsEverThere(t *testing.T) {
	name, whole := filepath.Join(t.TempDir(), "a.yaml"), strings.Repeat("x", 1<<20)
	done := make(chan error)
	go func() {
		err := atomicfile.Create(name, []byte(whole), 0o600)
		for i := 0; i < 20 && err == nil; i++ {
			err = atomicfile.Write(name, []byte(whole), 0o600)
		}
		done <- err
	}()
	for {
		select {
		case err := <-done:
			require.NoError(t, err)
			return
		default:
			if info, err := os.Stat(name); err == nil {
				assert.EqualValues(t, len(whole), info.Size())
			}
		}
	}
}
