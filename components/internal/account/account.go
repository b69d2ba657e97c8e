// Package account finds out where a component is being deployed, and by whom.
package account

import (
	"fmt"
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

// Account is what an AWS provider's credentials reach.
type Account struct {
	ID, Region, Partition string
	// Caller is the credentials' own ARN. It differs between runs, so it must not reach a resource's inputs.
	Caller string
}

type contextKey struct{}

// Lookup asks the AWS provider of parent, unless ctx came from Share.
func Lookup(ctx *pulumi.Context, parent pulumi.Resource) (Account, error) {
	if known, ok := ctx.Value(contextKey{}).(Account); ok {
		return known, nil
	}
	caller, err := aws.GetCallerIdentity(ctx, nil, pulumi.Parent(parent))
	if err != nil {
		return Account{}, fmt.Errorf("asking AWS whose credentials these are: %w", err)
	}
	region, err := aws.GetRegion(ctx, nil, pulumi.Parent(parent))
	if err != nil {
		return Account{}, fmt.Errorf("finding the AWS region: %w", err)
	}
	return Account{ID: caller.AccountId, Region: region.Name, Partition: bridge.Partition(region.Name), Caller: caller.Arn}, nil
}

// Of returns the account with that ID in a region, for a caller that cannot ask AWS.
func Of(id, region string) Account {
	return Account{ID: id, Region: region, Partition: bridge.Partition(region)}
}

// ARN returns that of one of the account's resources, such as role/NAME of the service iam.
func (a Account) ARN(service, resource string) string {
	region := a.Region
	if service == "iam" {
		region = ""
	}
	return "arn:" + a.Partition + ":" + service + ":" + region + ":" + a.ID + ":" + resource
}

// OIDCProviderARN returns that of the account's IAM OIDC provider for an issuer's URL.
func (a Account) OIDCProviderARN(issuer string) string {
	return a.ARN("iam", "oidc-provider/"+strings.TrimPrefix(issuer, "https://"))
}

// Share returns a context in which Lookup answers a, for child components that use the same provider.
func (a Account) Share(ctx *pulumi.Context) *pulumi.Context {
	return ctx.WithValue(contextKey{}, a)
}

// ManagedPolicy returns the ARN of one of AWS's own policies.
func (a Account) ManagedPolicy(name string) string {
	return "arn:" + a.Partition + ":iam::aws:policy/" + name
}

// EC2Principal returns the service principal that instances assume roles as.
func (a Account) EC2Principal() string {
	if a.Partition == "aws-cn" {
		return "ec2.amazonaws.com.cn"
	}
	return "ec2.amazonaws.com"
}
