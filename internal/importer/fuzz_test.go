package importer_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/importer"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/importer/clustersecret"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/importer/eksctl"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
)

const eksctlFile = `apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: shop, region: us-west-2, version: "1.35", tags: {team: shop}}
vpc: {cidr: 10.0.0.0/16, nat: {gateway: Single}, clusterEndpoints: {publicAccess: true}}
iam:
  withOIDC: true
  serviceAccounts: [{metadata: {name: dns, namespace: kube-system}, wellKnownPolicies: {externalDNS: true}}]
managedNodeGroups:
- &work {name: work, instanceTypes: [m7g.large], minSize: 1, maxSize: 3, labels: {tier: 007}, taints: [{key: a, effect: NoSchedule}]}
- {<<: *work, name: spot, spot: yes, taints: [], preBootstrapCommands: ["echo $HOME"]}
fargateProfiles: [{name: jobs, selectors: [{namespace: jobs}]}]
addons: [{name: coredns, configurationValues: '{"replicaCount": 3}'}]
`

func importFile(content []byte, target importer.Target, asSecret bool) error {
	source, err := importer.Read(bytes.NewReader(content))
	if err != nil {
		return err
	}
	var draft *importer.Draft
	if asSecret {
		draft, err = clustersecret.Convert(source, clustersecret.Options{Target: target})
	} else {
		draft, err = eksctl.Convert(source)
	}
	if err == nil {
		_, err = importer.Write(draft, target)
	}
	return err
}

func FuzzAnImportWritesAStackThatLoadsOrNothing(f *testing.F) {
	secret, err := os.ReadFile("../cli/testdata/terraform-secret.yaml")
	require.NoError(f, err)
	f.Add(secret, true)
	f.Add([]byte(eksctlFile), false)
	f.Add([]byte("kind: List\nitems: [{kind: Secret}, []]"), true)
	f.Fuzz(func(t *testing.T, content []byte, asSecret bool) {
		target := importer.Target{Dir: filepath.Join(t.TempDir(), "project"), Stack: "shop"}
		if err := importFile(content, target, asSecret); err != nil {
			require.False(t, asSecret && bytes.Equal(content, secret) || !asSecret && string(content) == eksctlFile, err)
			assert.NoDirExists(t, target.Dir)
			return
		}
		_, err := project.Load(target.Dir, target.Stack)
		assert.NoError(t, err)
	})
}
