package oidc

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/iam"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/account"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/aws"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/state"
)

// find returns the issuer's provider, or nil. It asks by ARN, which needs no right to list the account's providers.
func (p *Provider) find(ctx *pulumi.Context, issuer string) (*iam.LookupOpenIdConnectProviderResult, error) {
	acct, err := account.Lookup(ctx, p)
	if err != nil {
		return nil, err
	}
	arn := acct.OIDCProviderARN(issuer)
	provider, err := iam.LookupOpenIdConnectProvider(ctx, &iam.LookupOpenIdConnectProviderArgs{Arn: &arn}, pulumi.Parent(p))
	switch found, err := aws.Found(err); {
	case err != nil:
		return nil, fmt.Errorf("cluster.oidcProvider: looking for %s: %w", arn, err)
	case !found:
		return nil, nil
	}
	return provider, nil
}

// await returns the issuer, or "" in a preview that does not know it. Waiting lets a refusal come before any role.
func await(ctx *pulumi.Context, issuer pulumi.StringOutput) (string, error) {
	resolved, err := internals.UnsafeAwaitOutput(ctx.Context(), outputs.MarkUnknown[string](issuer))
	text, _ := resolved.Value.(string)
	return text, err
}

func (p *Provider) reuse(ctx *pulumi.Context, issuer pulumi.StringOutput) error {
	url, err := await(ctx, issuer)
	if err != nil || url == "" {
		p.ARN = outputs.MarkUnknown[string](issuer) // As unknown as the issuer.
		return err
	}
	provider, err := p.find(ctx, url)
	switch {
	case err != nil:
		return err
	case provider == nil:
		return fmt.Errorf("cluster.oidcProvider: is reuse, but the account has no IAM OIDC provider for %s; set it to create", url)
	case !slices.Contains(provider.ClientIdLists, audience):
		return fmt.Errorf("cluster.oidcProvider: the provider does not accept the tokens that EKS gives to pods; run "+
			"`aws iam add-client-id-to-open-id-connect-provider --open-id-connect-provider-arn %s --client-id %s`", provider.Arn, audience)
	}
	p.ARN = outputs.WaitFor(pulumi.String(provider.Arn), issuer)
	return nil
}

// refuseSecond finds, in the preview, a provider that was there before the stack: IAM allows one for an issuer.
func (p *Provider) refuseSecond(ctx *pulumi.Context, name string, issuer pulumi.StringOutput) error {
	url, err := await(ctx, issuer)
	if err != nil || url == "" {
		return err
	}
	provider, err := p.find(ctx, url)
	if err != nil {
		return err
	}
	foundAtFirst, err := state.PinAtCreate(ctx, name+"-found", provider != nil, p)
	if err == nil && foundAtFirst && provider != nil {
		err = fmt.Errorf("cluster.oidcProvider: is create, but %s exists already; set it to reuse", provider.Arn)
	}
	return err
}
