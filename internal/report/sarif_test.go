package report_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/report"
)

func TestEachResultHasAFileFromTheTopOfTheWorkTree(t *testing.T) {
	top := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(top, "infra"), 0o700))
	for _, name := range []string{".git", "infra/Pulumi.yaml", "infra/a set#1.yaml"} {
		require.NoError(t, os.WriteFile(filepath.Join(top, name), nil, 0o600))
	}
	t.Chdir(filepath.Join(top, "infra"))
	at := origin.Place{File: "a set#1.yaml", Line: 7}
	log, err := json.Marshal(report.SARIF("v1.0.0", []report.Rule{{Name: "a", Summary: "A holds"}}, report.Check{Findings: report.Findings{Problems: []finding.Finding{
		{Rule: "a", Severity: finding.Error, Stack: "dev", Place: at, Message: "wrong"},
		{Rule: "a", Severity: finding.Error, Stack: "prod", Place: at, Message: "wrong"},
		{Rule: "a", Severity: finding.NotChecked, Place: origin.Place{File: "(standard input)", Line: 3}, Message: "this"},
	}}}, "Pulumi.yaml"))
	require.NoError(t, err)
	assert.JSONEq(t, `{"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [{
		"tool": {"driver": {"name": "gitops-bridge", "version": "v1.0.0", "rules": [{"id": "a", "shortDescription": {"text": "A holds"}}]}},
		"properties": {"summary": "0 of 0 units rendered, 0 objects", "coverage": {"units": 0, "rendered": 0, "objects": 0,
			"notFetched": 0, "failing": 0, "offline": 0, "unreadManifests": 0, "invalidStacks": 0}},
		"results": [
			{"ruleId": "a", "level": "error", "message": {"text": "wrong (stacks dev, prod)"}, "partialFingerprints": {"finding/v1": "HASH"},
			 "locations": [{"physicalLocation": {"artifactLocation": {"uri": "infra/a%20set%231.yaml"}, "region": {"startLine": 7}}}]},
			{"ruleId": "a", "level": "note", "message": {"text": "(standard input):3: not checked: this"}, "partialFingerprints": {"finding/v1": "HASH"},
			 "locations": [{"physicalLocation": {"artifactLocation": {"uri": "infra/Pulumi.yaml"}, "region": {"startLine": 1}}}]}
		]}]}`, regexp.MustCompile(`[0-9a-f]{32}`).ReplaceAllString(string(log), "HASH"))
}
