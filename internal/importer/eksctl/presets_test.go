package eksctl

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/iamtest"
)

func TestThePresetsAgreeWithTheServiceReference(t *testing.T) {
	var documents []iamtest.Document
	for name, p := range presets {
		for _, s := range p.statements {
			resource := "*"
			if s.resource != "" {
				resource = "arn:aws:" + s.resource
			}
			text, err := json.Marshal(map[string]any{"Version": "2012-10-17", "Statement": map[string]any{"Effect": "Allow", "Action": s.actions, "Resource": resource}})
			require.NoError(t, err)
			documents = append(documents, iamtest.Document{Name: name, Kind: iamtest.IdentityPolicy, Text: string(text)})
		}
	}
	require.NotEmpty(t, documents)
	assert.Empty(t, iamtest.Faults(t, documents...))
}
