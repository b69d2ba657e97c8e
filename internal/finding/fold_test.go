package finding

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFoldedFindingNamesEachStackAndApplicationOnce(t *testing.T) {
	assert.Equal(t, []Folded{
		{Finding: Finding{Message: "a"}, Stacks: []string{"dev", "prod"}, Applications: []string{"api", "web"}},
		{Finding: Finding{Message: "b"}},
	}, Fold([]Finding{
		{Message: "a", Stack: "dev", Application: "api"},
		{Message: "a", Stack: "dev", Application: "web"},
		{Message: "a", Stack: "prod", Application: "api"},
		{Message: "a", Stack: "prod", Application: "web"},
		{Message: "b"},
	}))
}
