package diff

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/plan"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

// sameSettings reports whether a stack's program would be given the same on both sides, and so need not run.
func (c *comparison) sameSettings(stack string) bool {
	before, after := c.then.stacks[stack], c.now.stacks[stack]
	if before == nil || after == nil {
		return before == after
	}
	config := before.Config
	config.Dir = after.Config.Dir
	return reflect.DeepEqual(config, after.Config) && !slices.ContainsFunc(after.Spec.Catalogs, func(folder string) bool {
		return c.then.catalogDigest(filepath.Join(before.Config.Dir, folder)) != c.now.catalogDigest(filepath.Join(after.Config.Dir, folder))
	})
}

// catalogDigest returns a digest of a folder's files. Where one cannot be read, it is one that the other side will not have.
func (s *side) catalogDigest(folder string) string {
	type catalogKey string
	digest, err := memo.Try(&s.repo.Cache, catalogKey(folder), func() (string, error) {
		repo, err := source.Open(folder)
		if err != nil {
			return "", err
		}
		defer func() { _ = repo.Close() }() // It was only read.
		return repo.Digest(".")
	})
	if err != nil {
		return folder
	}
	return digest
}

// resources fills in what changes in the cloud, and what `pulumi up` would refuse of it.
func (c *comparison) resources(d *Cluster) {
	before, failedThen := c.then.plan(d.Stack)
	var after []plan.Resource
	var refusal, failedNow error
	if before != nil && c.now.stacks[d.Stack] != nil {
		after, refusal = plan.Update(c.now.stacks[d.Stack], before)
	}
	if after == nil {
		after, failedNow = c.now.plan(d.Stack)
	}
	if d.invalidNow = failedNow != nil; cmp.Or(failedNow, failedThen) != nil {
		d.Notes = append(d.Notes, fmt.Sprint("Its resources are not compared, since the program fails: ", cmp.Or(failedNow, failedThen)))
		return
	}
	was, is := resourcesOf(before), resourcesOf(after)
	for id, inputs := range is {
		if old, existed := was[id]; !existed {
			d.Resources = append(d.Resources, Item{Kind: id.kind, Name: id.name, Change: Added, Fields: policiesOf(inputs)})
		} else if fields := compareValues(old, inputs, plain); len(fields) > 0 {
			d.Resources = append(d.Resources, Item{Kind: id.kind, Name: id.name, Change: Changed, Fields: fields})
		}
	}
	for id := range was {
		if _, kept := is[id]; !kept {
			d.Resources = append(d.Resources, Item{Kind: id.kind, Name: id.name, Change: Removed})
		}
	}
	sortItems(d.Resources)
	if refusal != nil {
		d.Refused = strings.Split(refusal.Error(), "\n")
	} else {
		d.Notes = append(d.Notes, nodeNotes(d.Resources, c.now.stacks[d.Stack])...)
	}
}

// plan returns nil for a stack that this side lacks.
func (s *side) plan(stack string) ([]plan.Resource, error) {
	if s.stacks[stack] == nil {
		return nil, nil
	}
	return plan.Resources(s.stacks[stack])
}

func resourcesOf(planned []plan.Resource) map[identity]map[string]any {
	all := map[identity]map[string]any{}
	for _, r := range planned {
		if r.Type == "gitops-bridge:index:Protection" {
			all[identity{r.Type, r.Name}] = map[string]any{"protect": r.Protect}
		} else if r.Custom && !strings.HasPrefix(r.Type, "pulumi:") {
			all[identity{r.Type, r.Name}] = withoutMetadata(r.Inputs)
		}
	}
	return all
}

// withoutMetadata leaves out of the cluster Secret and its ConfigMap what is compared under its own heading.
func withoutMetadata(inputs map[string]any) map[string]any {
	metadata, _ := inputs["metadata"].(map[string]any)
	labels, _ := metadata["labels"].(map[string]any)
	inputs = maps.Clone(inputs)
	if labels[bridge.SecretTypeLabel] == "cluster" {
		inputs["metadata"] = map[string]any{"name": metadata["name"], "namespace": metadata["namespace"]}
		delete(inputs, "kind") // It holds no credential, so its data may show.
	} else if metadata["name"] == bridge.ConfigMapName {
		delete(inputs, "data")
	}
	return inputs
}

// policiesOf returns what a new resource allows, and to whom.
func policiesOf(inputs map[string]any) []Field {
	policies := map[string]any{}
	for _, key := range []string{"assumeRolePolicy", "policy", "inlinePolicies", "policyArn", "managedPolicyArns"} {
		if inputs[key] != nil {
			policies[key] = inputs[key]
		}
	}
	return slices.DeleteFunc(compareValues(map[string]any{}, policies, plain), func(f Field) bool {
		return strings.HasSuffix(f.Path, "olicy.Version") || strings.HasSuffix(f.Path, "].Sid")
	})
}
