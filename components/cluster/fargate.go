package cluster

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/eks"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/aws"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/kube"
)

// FargateProfile says which pods run on Fargate.
type FargateProfile struct {
	// From one to five. A pod that matches any of them runs on Fargate.
	Selectors []FargateSelector `json:"selectors,omitempty" required:"true"`
}

// FargateSelector matches the pods of a namespace that have all of some labels. The wildcards are * and ?.
type FargateSelector struct {
	// The pods' namespace.
	Namespace string `json:"namespace,omitempty" required:"true"`
	// Up to five labels.
	Labels map[string]string `json:"labels,omitempty"`
}

// EKS's limit on a profile's selectors, and on a selector's labels.
const maxSelectors = 5

var wildcards = strings.NewReplacer("*", "x", "?", "x")

func (s Spec) validateFargate(ps *bridge.Problems) {
	for _, name := range slices.Sorted(maps.Keys(s.Fargate)) {
		at, selectors := "fargate."+name, s.Fargate[name].Selectors
		if checkName(ps, at, name, 63); strings.HasPrefix(name, "eks-") {
			ps.Addf(at, "starts with eks-, which EKS keeps for itself; choose another name")
		}
		if n := len(selectors); n == 0 || n > maxSelectors {
			ps.Addf(at+".selectors", "has %d entries; list from 1 to %d, such as {namespace: batch}, and put more in another profile", n, maxSelectors)
		}
		for i, selector := range selectors {
			at := fmt.Sprintf("%s.selectors[%d]", at, i)
			kube.CheckLabel(ps, at+".namespace", wildcards.Replace(selector.Namespace))
			if n := len(selector.Labels); n > maxSelectors {
				ps.Addf(at+".labels", "has %d entries and EKS allows %d; keep those that tell the pods apart", n, maxSelectors)
			}
		}
	}
}

// systemOnFargate reports that there are no Linux nodes, so that CoreDNS and the GitOps engine must run on Fargate.
func (s Spec) systemOnFargate() bool {
	return len(s.Fargate) > 0 && !s.AutoMode.Enabled && !s.hasGroup(func(g NodeGroup) bool { return !g.windows() })
}

// fargateSelects reports whether a profile of the settings takes every pod of a namespace.
func (s Spec) fargateSelects(namespace string) bool {
	for _, profile := range s.Fargate {
		for _, selector := range profile.Selectors {
			if matches, _ := path.Match(selector.Namespace, namespace); matches && len(selector.Labels) == 0 {
				return true
			}
		}
	}
	return false
}

// systemProfile selects what must run and would otherwise have no place.
func (b *builder) systemProfile() (profile FargateProfile) {
	for _, namespace := range distinct(append([]string{systemNamespace}, b.args.SystemNamespaces...)) {
		if b.args.systemOnFargate() && !b.args.fargateSelects(namespace) {
			profile.Selectors = append(profile.Selectors, FargateSelector{Namespace: namespace})
		}
	}
	return profile
}

// fargate declares the profiles and their pod execution role. The provider works on one profile at a time, as EKS requires.
func (b *builder) fargate(plane eks.ClusterOutput) (profiles []pulumi.Resource, err error) {
	if len(b.args.Fargate) == 0 {
		return nil, nil
	}
	trust := aws.TrustService("eks-fargate-pods.amazonaws.com")
	trust.Condition = map[string]map[string][]string{"ArnLike": {"aws:SourceArn": {b.account.ARN("eks", "fargateprofile/"+b.args.Name+"/*")}}}
	role, needs, err := b.role(aws.FargateRole, aws.PolicyDocument(trust), "AmazonEKSFargatePodExecutionRolePolicy")
	if err != nil {
		return nil, err
	}
	if b.args.ipv6() {
		grant, err := b.grantIPv6(role, aws.FargateRole)
		if err != nil {
			return nil, err
		}
		needs = append(needs, grant)
	}
	declare := func(name, key string, p FargateProfile) error {
		var selectors eks.FargateProfileSelectorArray
		for _, selector := range p.Selectors {
			selectors = append(selectors, eks.FargateProfileSelectorArgs{Namespace: pulumi.String(selector.Namespace), Labels: pulumi.ToStringMap(selector.Labels)})
		}
		subnets := b.args.NodeSubnetIDs.ToStringArrayOutput()
		profile, err := eks.NewFargateProfile(b.ctx, name, &eks.FargateProfileArgs{
			ClusterName:         plane.Name(),
			FargateProfileName:  subnets.ApplyT(func(ids []string) string { return p.name(key, ids) }).(pulumi.StringOutput),
			PodExecutionRoleArn: role.Arn,
			SubnetIds:           subnets,
			Selectors:           selectors,
			Tags:                b.tags(),
		}, b.parent, pulumi.DependsOn(needs), pulumi.DeleteBeforeReplace(false)) // The provider deletes first whatever is given a name.
		if err != nil {
			return err
		}
		profiles = append(profiles, profile)
		return b.requireActive(name, profile)
	}
	if system := b.systemProfile(); len(system.Selectors) > 0 {
		err = declare(b.name+"-system-fargate", "gitops-bridge", system)
	}
	for _, key := range slices.Sorted(maps.Keys(b.args.Fargate)) {
		if err == nil {
			err = declare(b.name+"-fargate-"+key, key, b.args.Fargate[key])
		}
	}
	return profiles, err
}

// name changes with the profile, which EKS cannot edit, so that its successor is there before its pods are stopped.
func (p FargateProfile) name(key string, subnets []string) string {
	encoded, _ := json.Marshal([]any{p.Selectors, distinct(subnets)}) // Text always encodes.
	return aws.FitName(54, key) + "-" + aws.ShortHash(string(encoded))
}

// requireActive stops an update that has taken a failed profile for done, before it deletes the profile's predecessor.
// The provider cannot look a profile up, and after a refresh the engine has no step for it. So its status is kept as
// the input of a resource, which refuses any other than ACTIVE.
func (b *builder) requireActive(name string, profile *eks.FargateProfile) error {
	hook, err := b.hook("check", name, func(args *pulumi.ResourceHookArgs) error {
		if status := text(args.NewInputs, "input"); status != "" && status != "ACTIVE" {
			return fmt.Errorf("a Fargate profile of cluster %s is %s; delete it with `aws eks delete-fargate-profile`, "+
				"mend the cause, and run `pulumi up --refresh`", b.args.Name, status)
		}
		return nil
	})
	if err != nil {
		return err
	}
	_, err = pulumi.NewStash(b.ctx, name+"-status", &pulumi.StashArgs{Input: profile.Status}, b.parent,
		pulumi.ResourceHooks(&pulumi.ResourceHookBinding{BeforeCreate: hook, BeforeUpdate: hook}))
	return err
}
