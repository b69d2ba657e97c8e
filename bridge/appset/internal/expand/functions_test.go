package expand

import (
	"strings"
	"testing"

	"github.com/Masterminds/sprig/v3"
	"github.com/stretchr/testify/assert"
)

func TestEveryFunctionOfSprigHasBeenJudged(t *testing.T) {
	all := sprig.GenericFuncMap()
	assert.Len(t, all, 211, "for each new function, see whether Argo CD has it, whether it is unknowable, and whether it needs a case in ResultSize or estimateWork")
	for _, names := range unknowableFunctions {
		for name := range strings.FieldsSeq(names) {
			assert.Contains(t, all, name)
		}
	}
}
