package policy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/policyx"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/stackconfig"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory/stacks"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/rules"
)

var enforcement = map[finding.Severity]policyx.EnforcementLevel{
	finding.Error: policyx.EnforcementLevelMandatory, finding.Warning: policyx.EnforcementLevelAdvisory, finding.Ignore: policyx.EnforcementLevelDisabled,
}

// Pack returns the rules about resources as a CrossGuard pack. The engine hands a pack the config of the stack
// that it judges, so the severities and exceptions are layered from it as the program's settings are.
func Pack(ctx *pulumi.Context, now time.Time) (policyx.PolicyPack, error) {
	j, err := stackJudge(ctx, now)
	if err != nil {
		return nil, err
	}
	var policies []policyx.Policy
	for _, rule := range rules.Table {
		violations := j.Violations(rule)
		if violations == nil {
			continue
		}
		policies = append(policies, policyx.NewResourceValidationPolicy(rule.Name, policyx.ResourceValidationPolicyArgs{
			Description:      rule.Summary + ".",
			EnforcementLevel: enforcement[j.Severity(rule)],
			ValidateResource: func(_ context.Context, args policyx.ResourceValidationArgs) error {
				inputs, _ := plain(property.New(args.Resource.Properties)).(map[string]any)
				for _, message := range violations(inventory.Resource{Type: args.Resource.Type, Name: args.Resource.Name, Inputs: inputs}) {
					args.Manager.ReportViolation(message, "")
				}
				return nil
			},
		}))
	}
	return policyx.NewPolicyPack("gitops-bridge", semver.Version{Major: 1}, policyx.EnforcementLevelMandatory, policies)
}

// stackJudge minds only the settings that policy rests on. The others are the program's to judge, which may have
// a catalog or keys of its own.
func stackJudge(ctx *pulumi.Context, now time.Time) (*rules.Judge, error) {
	config := stackconfig.Read(stackconfig.WithKeys(ctx, []string{"aws:defaultTags"}), platform.Spec{})
	spec, _, err := platform.Load(config, nil)
	var problems bridge.Problems
	if err != nil && !errors.As(err, &problems) {
		return nil, err
	}
	problems = slices.DeleteFunc(problems, func(p bridge.Problem) bool {
		section, _, _ := strings.Cut(p.Path, ".")
		return !slices.Contains([]string{"policy", "protect", "environment", "environments", "regions", "defaults"}, section)
	})
	if len(problems) > 0 {
		return nil, fmt.Errorf("the stack's policy cannot be read:\n%w", problems)
	}
	return rules.NewJudge(stacks.PolicyOf(spec, config), now), nil
}

// plain returns a value as encoding/json would decode it. What is not known yet becomes nil, and a null is left out.
func plain(v property.Value) any {
	switch {
	case v.IsBool():
		return v.AsBool()
	case v.IsNumber():
		return v.AsNumber()
	case v.IsString():
		return v.AsString()
	case v.IsArray():
		entries := []any{}
		for _, entry := range v.AsArray().All {
			entries = append(entries, plain(entry))
		}
		return entries
	case v.IsMap():
		entries := map[string]any{}
		for key, entry := range v.AsMap().All {
			if !entry.IsNull() {
				entries[key] = plain(entry)
			}
		}
		return entries
	}
	return nil
}
