package catalog_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
)

func grantsOf(t *testing.T, settings string) (document string, managed []string) {
	t.Helper()
	selection := mustSelect(t, settingsOf(t, settings))
	document, err := selection.Enabled[0].PolicyDocument(factsFor(selection))
	require.NoError(t, err)
	managed, err = selection.Enabled[0].PolicyARNs(factsFor(selection))
	require.NoError(t, err)
	return document, managed
}

func TestAPolicyNamesOnlyWhatTheOptionsName(t *testing.T) {
	document, _ := grantsOf(t, "external-dns: {zones: [{id: Z1, domain: a.com}, {id: Z2, domain: b.com}]}")
	assert.JSONEq(t, `{"Version": "2012-10-17", "Statement": [
		{"Effect": "Allow",
		 "Action": ["route53:ChangeResourceRecordSets", "route53:ListResourceRecordSets", "route53:ListTagsForResources"],
		 "Resource": ["arn:aws:route53:::hostedzone/Z1", "arn:aws:route53:::hostedzone/Z2"]},
		{"Effect": "Allow", "Action": "route53:ListHostedZones", "Resource": "*"}]}`, document)

	document, _ = grantsOf(t, "velero: {bucket: backups}")
	assert.Contains(t, document, `"arn:aws:s3:::backups/prod/*"`)
	assert.NotContains(t, document, "kms:")
}

func TestARoleWhoseReachOnlyTheUserKnowsStartsWithNone(t *testing.T) {
	for _, name := range []string{"cert-manager", "external-secrets", "aws-argocd", "argocd-image-updater"} {
		document, managed := grantsOf(t, name+": true")
		assert.Empty(t, document, name)
		assert.Empty(t, managed, name)
	}
}

func TestPolicyARNsReplaceTheRecommendedOnes(t *testing.T) {
	for settings, want := range map[string][]string{
		"ack-s3: true":             {"arn:aws:iam::aws:policy/AmazonS3FullAccess"},
		"ack-s3: {policyArns: []}": {},
		"ack-s3: {policyArns: ['arn:aws:iam::123456789012:policy/a']}": {"arn:aws:iam::123456789012:policy/a"},
	} {
		_, managed := grantsOf(t, settings)
		assert.Equal(t, want, managed, settings)
	}
}

func TestUsersTextIsNotExpanded(t *testing.T) {
	document, _ := grantsOf(t, `external-secrets: {secretArns: ['arn:aws:secretsmanager:*:*:secret:${cluster}"']}`)
	assert.Contains(t, document, `secret:${cluster}\""`)
}

func TestEveryPolicySaysWhereItWasRead(t *testing.T) {
	for _, addon := range catalog.Builtin().Addons() {
		if len(addon.Policy.Statements) > 0 {
			assert.NotEmpty(t, addon.Policy.Sources, addon.Name)
		}
		for _, source := range addon.Policy.Sources {
			assert.Regexp(t, `^https://`, source.Repository)
			assert.Regexp(t, `\d+\.\d+\.\d+$|^[0-9a-f]{40}$`, source.Ref, "a tag or a commit")
			assert.NotEmpty(t, source.Path)
		}
	}
}

func TestNoAddonCanRaiseItsOwnRights(t *testing.T) {
	for _, addon := range catalog.Builtin().Addons() {
		for _, statement := range addon.Policy.Statements {
			for _, action := range statement.Actions {
				if slices.Contains([]string{"iam:PassRole", "iam:AttachRolePolicy", "iam:PutRolePolicy", "s3:PutBucketPolicy", "kms:CreateGrant"}, action) {
					assert.NotContains(t, statement.Resources, "*", "%s: %s", addon.Name, action)
				}
				assert.NotRegexp(t, `^(iam|sts|ec2|s3|kms):.*\*`, action, addon.Name)
			}
		}
	}
}
