package memo_test

import (
	"io/fs"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
)

func TestEachKeyIsLoadedOnce(t *testing.T) {
	type otherKey string
	var cache memo.Cache
	var loads atomic.Int32
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			assert.Equal(t, 1, memo.Get(&cache, "a", func() int { loads.Add(1); return 1 }))
			_, err := memo.Try(&cache, otherKey("a"), func() (string, error) { loads.Add(1); return "", fs.ErrNotExist })
			assert.ErrorIs(t, err, fs.ErrNotExist)
		})
	}
	callers.Wait()
	assert.EqualValues(t, 2, loads.Load())
}

func TestALoadThatPanicsLeavesNoValue(t *testing.T) {
	var cache memo.Cache
	assert.Panics(t, func() { memo.Get(&cache, 0, func() int { panic("first") }) })
	assert.Panics(t, func() { memo.Get(&cache, 0, func() int { return 1 }) })
}
