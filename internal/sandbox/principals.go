package sandbox

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/front"
)

var principalARN = regexp.MustCompile(`^arn:[^:]+:iam::(\d{12}):(user|role)(/.+)$`)

// identitySpec describes the user or role that has an ARN.
func identitySpec(arn, region string) (front.IdentitySpec, bool) {
	m := principalARN.FindStringSubmatch(arn)
	if m == nil {
		return front.IdentitySpec{}, false
	}
	folder, name := path.Split(m[3])
	return front.IdentitySpec{Account: m[1], Role: m[2] == "role", Path: folder, Name: name, Region: region}, true
}

// makePrincipals makes the users and roles that the settings take to exist, and returns the one that deploys.
func (s *Sandbox) makePrincipals(ctx context.Context, settings settings) (front.Identity, error) {
	region := settings.cluster.Region
	for _, arn := range slices.Concat(settings.deployers, settings.principals) {
		if spec, ok := identitySpec(arn, region); ok {
			if _, err := s.Front().NewIdentity(ctx, spec); err != nil {
				return front.Identity{}, fmt.Errorf("making %s: %w", arn, err)
			}
		}
	}
	return s.Front().NewIdentity(ctx, settings.deployer())
}

// deployer returns the first deployer in the stack's account, or else the sandbox's own user there.
func (s settings) deployer() front.IdentitySpec {
	for _, arn := range s.deployers {
		if spec, ok := identitySpec(arn, s.cluster.Region); ok && spec.Account == s.cluster.Account {
			return spec
		}
	}
	return front.IdentitySpec{Name: front.DefaultUser, Account: s.cluster.Account, Region: s.cluster.Region}
}
