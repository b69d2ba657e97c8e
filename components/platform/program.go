package platform

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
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
	for name, value := range p.outputs() {
		ctx.Export(name, value)
	}
	return nil
}

// Settings returns the running stack's settings, layered and checked against a catalog; nil is the built-in one.
// The folders under catalogs are added to it. Its error holds bridge.Problems.
func Settings(ctx *pulumi.Context, from *catalog.Catalog) (Spec, error) {
	config := stackconfig.Read(ctx, Spec{})
	config.Values[regionKey], _ = ctx.GetConfig(regionKey)
	spec, _, err := Load(config, from)
	if err != nil {
		return Spec{}, fmt.Errorf("the settings have problems, so nothing was changed:\n%w", err)
	}
	if len(spec.Credentials.Repos) > 0 && !slices.Contains(config.Secret, ctx.Project()+":credentials") {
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
	_, _, found := spec.openAndValidate(region, config.Dir, from)
	return spec, result, result.Problems(append(ps, found...)).Err()
}
