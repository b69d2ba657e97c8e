package stacks

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/stackconfig"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/plan"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
)

func (p *Project) settings(name string, stack *project.Stack) *inventory.Settings {
	s := &inventory.Settings{
		Policy: PolicyOf(stack.Spec, stack.Config), RoleNames: slices.Sorted(maps.Keys(stack.Spec.Roles)), HasOwnCode: stack.HasOwnCode,
		Locate: func(setting string) origin.Place { return p.Locate(name, stack.LayerOf(setting), setting) },
	}
	s.Namespaces, s.ClusterResources = stack.Spec.GitOps.Secret.Namespaces, stack.Spec.GitOps.Secret.ClusterResources
	if !stack.HasOwnCode {
		s.Infrastructure, s.ArgoCD = infrastructure(stack.Spec), argoCDConfiguration(stack.Spec.GitOps)
	}
	for key, repo := range stack.Spec.GitOps.Repos {
		byDefault := stack.Origins["gitops.repos."+key+".revision"] == stackconfig.BuiltIn
		s.Repos = append(s.Repos, inventory.Repo{Name: key, URL: repo.URL, Revision: repo.Revision, DefaultRevision: byDefault})
	}
	for key, exception := range s.Policy.Exceptions {
		exception.Layer = stack.Origins["policy.exceptions."+key+".rule"]
		exception.Inherited = project.IsInherited(exception.Layer)
		s.Policy.Exceptions[key] = exception
	}
	return s
}

// PolicyOf returns the policy of a stack with these settings.
func PolicyOf(spec platform.Spec, config stackconfig.Config) inventory.Policy {
	policy := inventory.Policy{
		Production: spec.Production(), Severity: spec.Policy.Severity, RequiredTags: spec.Policy.RequiredTags,
		Exceptions: map[string]inventory.Exception{}, DefaultTags: map[string]string{},
	}
	for name, e := range spec.Policy.Exceptions {
		policy.Exceptions[name] = inventory.Exception{Rule: e.Rule, Subject: e.Subject, Reason: e.Reason}
	}
	var provider struct{ Tags map[string]any }
	_ = json.Unmarshal([]byte(config.Values["aws:defaultTags"]), &provider) // Unset, or for the AWS provider to refuse.
	for key, value := range provider.Tags {
		policy.DefaultTags[key] = fmt.Sprint(value)
	}
	return policy
}

// Run runs the program of a valid stack against stand-in answers.
func (p *Project) Run(stack string) (program inventory.Program) {
	planned, err := plan.Run(p.Stacks[stack])
	if err != nil {
		return inventory.Program{Err: err}
	}
	for _, r := range planned.Resources {
		program.Resources = append(program.Resources, inventory.Resource{Type: r.Type, Name: r.Name, Inputs: r.Inputs})
	}
	for _, warning := range planned.Warnings {
		// Pulumi's log carries only text, and the program starts each warning with the path of its setting.
		setting, _, _ := strings.Cut(warning, ": ")
		program.Warnings = append(program.Warnings, inventory.ProgramWarning{Setting: setting, Message: warning, Rule: planned.WarningRules[warning]})
	}
	return program
}
