package jsontree_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/jsontree"
)

func TestEveryScalarIsReachedAndTheOriginalStays(t *testing.T) {
	value := map[string]any{"a": "x", "b": []any{1, map[string]any{"c": "y"}, nil}}
	printed := jsontree.MapScalars(value, func(scalar any) any { return fmt.Sprint(scalar) })
	assert.Equal(t, map[string]any{"a": "x", "b": []any{"1", map[string]any{"c": "y"}, "<nil>"}}, printed)
	assert.Equal(t, []string{"x", "y"}, slices.Sorted(jsontree.Strings(value)))
	assert.True(t, jsontree.HasString(value, func(text string) bool { return text == "y" }))
	assert.False(t, jsontree.HasString(value, func(text string) bool { return text == "c" }))
}
