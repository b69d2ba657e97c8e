package iam

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/account"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/aws"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/kube"
)

// IAM's default quotas for one role.
const (
	maxManagedPolicies = 10
	maxInlineSize      = 10240
)

// Spec describes a role for one service account.
type Spec struct {
	// The service account's namespace.
	Namespace string `json:"namespace,omitempty" required:"true"`
	// The service account's name.
	ServiceAccount string `json:"serviceAccount,omitempty" required:"true"`
	// Managed policies to attach.
	PolicyARNs []string `json:"policyArns,omitempty" late:"true"`
	// An inline IAM policy document.
	Policy map[string]any `json:"policy,omitempty" late:"true"`
	// An existing role to publish, in place of a new one. Its trust, policies and Pod Identity association stay yours.
	RoleARN string `json:"roleArn,omitempty" late:"true"`
}

// Validate reports what is wrong with s for a role used in region. An empty region skips the checks that need one.
func (s Spec) Validate(region string) bridge.Problems {
	var ps bridge.Problems
	kube.CheckLabel(&ps, "namespace", s.Namespace)
	kube.CheckSubdomain(&ps, "serviceAccount", s.ServiceAccount)
	if s.RoleARN != "" {
		account.CheckARN(&ps, "roleArn", s.RoleARN, region, "iam", "role")
	}
	for i, arn := range s.PolicyARNs {
		account.CheckARN(&ps, fmt.Sprintf("policyArns[%d]", i), arn, region, "iam", "policy")
	}
	if n := len(s.managedPolicies()); n > maxManagedPolicies {
		ps.Addf("policyArns", "has %d policies and a role takes %d; combine some", n, maxManagedPolicies)
	}
	if len(s.Policy) > 0 {
		ps.Nest("policy", checkDocument(s.document(), region))
	}
	return ps
}

func (s Spec) managedPolicies() []string {
	return slices.Compact(slices.Sorted(slices.Values(s.PolicyARNs)))
}

// document returns Policy as JSON, or "" if it cannot be encoded, which checkDocument reports.
func (s Spec) document() string {
	document := maps.Clone(s.Policy)
	// Left unquoted, the version reaches a Pulumi program as a timestamp.
	if version, _ := document["Version"].(string); document["Version"] == nil || strings.HasPrefix(version, aws.PolicyVersion) {
		document["Version"] = aws.PolicyVersion
	}
	encoded, _ := json.Marshal(document)
	return string(encoded)
}
