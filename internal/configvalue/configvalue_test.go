package configvalue

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyAWholeMapOrListIsParsed(t *testing.T) {
	assert.Equal(t, map[string]any{"version": json.Number("1.30")}, Parsed(` {"version": 1.30}`))
	assert.Equal(t, []any{"a"}, Parsed(`["a"]`))
	for _, kept := range []any{"", "1.30", "true", `"quoted"`, "[a]", "{} and more", true, nil} {
		assert.Equal(t, kept, Parsed(kept))
	}
}
