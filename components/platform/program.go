package platform

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/account"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/stackconfig"
)

const regionKey = "aws:region"

var regionPattern = regexp.MustCompile(`^[a-z]+(-[a-z]+)+-\d+$`)

// Program is the whole Pulumi program: pass it to pulumi.Run.
func Program(ctx *pulumi.Context) error {
	spec, err := Settings(ctx, nil)
	if err != nil {
		return err
	}
	p, err := New(ctx, "platform", &Args{Spec: spec})
	if err != nil {
		return err
	}
	p.Export(ctx)
	return nil
}

// Settings returns the running stack's settings, layered and checked against a catalog; nil is the built-in one.
// The folders under catalogs are added to it. Its error holds bridge.Problems.
func Settings(ctx *pulumi.Context, from *catalog.Catalog) (Spec, error) {
	config := stackconfig.Read(ctx, Spec{})
	config.Account = func() (string, error) {
		acct, err := account.Lookup(ctx, nil)
		return acct.ID, err
	}
	spec, layers, err := Load(config, from)
	if err != nil {
		return Spec{}, fmt.Errorf("the settings have problems, so nothing was changed:\n%w", err)
	}
	// New then refuses a provider of another account than the one that was filled in.
	spec.AccountID = layers.Variables["${stack.account}"]
	if (len(spec.Credentials.Repos) > 0 || isSet(spec.Credentials.ArgoCD)) && !slices.Contains(config.Secret, ctx.Project()+":credentials") {
		err = ctx.Log.Warn("credentials: is not encrypted in the stack's config; set its values with `pulumi config set --secret --path`", nil)
	}
	return spec, err
}

// Load is Settings without a running program. The Result tells which layer each setting came from.
func Load(config stackconfig.Config, from *catalog.Catalog) (Spec, stackconfig.Result, error) {
	var spec Spec
	result := stackconfig.Decode(config, &spec)
	spec, ps := outputs.Resolve(context.Background(), spec)
	spec.Environment = result.Environment
	spec = spec.withDefaults(config.Stack)

	region := config.Values[regionKey]
	if !regionPattern.MatchString(region) {
		ps.Addf(regionKey, "%q is not a region; set one on the stack, with `pulumi config set aws:region us-west-2`", region)
		region = ""
	}
	from, selection, found := spec.openAndValidate(region, config.Dir, from)
	if isSet(spec.FromCode) {
		spec.checkFromCode(&found, spec.checkKeys(new(bridge.Problems), selection, from))
	}
	return spec, result, result.Problems(append(ps, found...)).Err()
}
