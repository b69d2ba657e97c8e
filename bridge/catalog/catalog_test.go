package catalog_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
)

func TestExamplesAreValidTogether(t *testing.T) {
	assert.Len(t, catalog.Builtin().Addons(), 51)
	selection, problems := catalog.Builtin().Select(catalog.Builtin().Examples("aws"), catalog.Scope{Partition: "aws"})
	assert.Empty(t, problems)
	assert.Len(t, selection.Enabled, 48)
}
