package bridgetest

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"
)

const (
	eksComponent = "eks:index:Cluster"
	eksCluster   = "aws:eks/cluster:Cluster"
)

// eksChildRecorder declares the children of one pulumi-eks cluster.
type eksChildRecorder struct {
	*monitor
	parent     Resource
	transforms []pulumi.ResourceTransform
	err        error
}

// eksChildren records what the plugin of pulumi-eks 2.8.1 creates for the inputs that components/cluster gives it,
// and returns the component's outputs.
func (m *monitor) eksChildren(parent Resource, transforms []pulumi.ResourceTransform) (resource.PropertyMap, error) {
	f := &eksChildRecorder{monitor: m, parent: parent, transforms: transforms}
	in := parent.Inputs
	planeGroup := f.securityGroup("-eksClusterSecurityGroup", nil, nil)
	cluster := f.child(eksCluster, "-eksCluster", f.clusterInputs(planeGroup), planeGroup)
	nodeGroup := f.securityGroup("-nodeSecurityGroup", object{fmt.Sprint("kubernetes.io/cluster/", in["name"]): "owned"}, []string{cluster})
	for _, name := range []string{"-eks-k8s", "-provider"} {
		f.child("pulumi:providers:kubernetes", name, object{}, cluster)
	}
	f.rule("-eksClusterInternetEgressRule", planeGroup, "", 0, 0)
	f.rule("-eksNodeInternetEgressRule", nodeGroup, "", 0, 0)
	f.rule("-eksNodeIngressRule", nodeGroup, nodeGroup, 0, 0)
	f.rule("-eksNodeClusterIngressRule", nodeGroup, planeGroup, 1025, 65535)
	f.rule("-eksExtApiServerClusterIngressRule", nodeGroup, planeGroup, 443, 443)
	f.rule("-eksClusterIngressRule", planeGroup, nodeGroup, 443, 443)
	if f.err != nil {
		return nil, f.err
	}
	reference, err := m.reference(cluster)
	return resource.PropertyMap{"eksCluster": reference}, err
}

// reference returns a reference to a recorded resource. Pulumi's mocks resolve references only to what the
// program registered, and the real parent cannot be named while it waits for this answer. So a double is
// registered at the top, and result points its dependents at the original.
func (m *monitor) reference(original string) (resource.PropertyValue, error) {
	token := resource.URN(original).Type().String()
	urn := m.urn("", token, original)
	m.mu.Lock()
	m.proxies[urn] = original
	m.mu.Unlock()
	var proxyState pulumi.CustomResourceState
	err := m.ctx.RegisterResource(token, original, nil, &proxyState)
	if err == nil {
		_, err = internals.UnsafeAwaitOutput(m.ctx.Context(), proxyState.URN())
	}
	return resource.MakeCustomResourceReference(resource.URN(urn), resource.ID(m.state(original)["id"].(string)), ""), err
}

// child records a child, after the component's transforms, and returns its URN.
func (f *eksChildRecorder) child(token, suffix string, inputs object, dependsOn ...string) string {
	name := f.parent.Name + suffix
	maps.DeleteFunc(inputs, func(_ string, value any) bool { return value == nil })
	for _, transform := range f.transforms {
		changed := transform(f.ctx.Context(), &pulumi.ResourceTransformArgs{Custom: true, Type: token, Name: name, Props: pulumi.ToMap(inputs)})
		if changed == nil {
			continue
		}
		resolved, err := internals.UnsafeAwaitOutput(f.ctx.Context(), changed.Props.ToMapOutput())
		if err != nil {
			f.err = err
			break
		}
		inputs = plain(resource.NewPropertyMapFromMap(resolved.Value.(object)))
	}
	r := Resource{
		URN: f.urn(f.parent.URN, token, name), Type: token, Name: name, Parent: f.parent.URN, Custom: true,
		Inputs: inputs, DependsOn: slices.Concat(f.parent.DependsOn, dependsOn), Provider: f.parent.Provider,
	}
	if _, err := f.record(r, nil); err != nil {
		f.err = err
	}
	return r.URN
}

// tags returns a child's tags: its name, then own, then those of the whole component.
func (f *eksChildRecorder) tags(suffix string, own any) object {
	tags := object{"Name": f.parent.Name + suffix}
	for _, layer := range []any{own, f.parent.Inputs["tags"]} {
		entries, _ := layer.(object)
		maps.Copy(tags, entries)
	}
	return tags
}

func (f *eksChildRecorder) clusterInputs(securityGroup string) object {
	in := f.parent.Inputs
	vpc := object{"securityGroupIds": []any{f.state(securityGroup)["id"]}}
	for _, key := range []string{"subnetIds", "endpointPrivateAccess", "endpointPublicAccess", "publicAccessCidrs"} {
		if value, set := in[key]; set {
			vpc[key] = value
		}
	}
	inputs := object{
		"name": in["name"], "version": in["version"], "vpcConfig": vpc, "enabledClusterLogTypes": in["enabledClusterLogTypes"],
		"roleArn":      f.state(fmt.Sprint(in["serviceRole"]))["arn"],
		"accessConfig": object{"authenticationMode": in["authenticationMode"], "bootstrapClusterCreatorAdminPermissions": true},
		"tags":         f.tags("-eksCluster", in["clusterTags"]),
	}
	if key := in["encryptionConfigKeyArn"]; key != nil {
		inputs["encryptionConfig"] = object{"provider": object{"keyArn": key}, "resources": []any{"secrets"}}
	}
	if cidr := in["kubernetesServiceIpAddressRange"]; cidr != nil {
		inputs["kubernetesNetworkConfig"] = object{"serviceIpv4Cidr": cidr, "ipFamily": "ipv4"}
	} else if family := in["ipFamily"]; family != nil {
		inputs["kubernetesNetworkConfig"] = object{"ipFamily": family}
	}
	return inputs
}

func (f *eksChildRecorder) securityGroup(suffix string, tags object, dependsOn []string) string {
	inputs := object{"vpcId": f.parent.Inputs["vpcId"], "revokeRulesOnDelete": true, "tags": f.tags(suffix, tags)}
	return f.child("aws:ec2/securityGroup:SecurityGroup", suffix, inputs, dependsOn...)
}

// rule records a rule of group: for traffic from source or, with none, to anywhere. Port 0 means every protocol.
func (f *eksChildRecorder) rule(suffix, group, source string, from, to float64) {
	inputs := object{"securityGroupId": f.state(group)["id"], "type": "ingress", "protocol": "tcp", "fromPort": from, "toPort": to}
	if from == 0 {
		inputs["protocol"] = "-1"
	}
	dependsOn := []string{group}
	switch source {
	case "":
		inputs["type"], inputs["cidrBlocks"] = "egress", []any{"0.0.0.0/0"}
	case group:
		inputs["self"] = true
	default:
		inputs["sourceSecurityGroupId"], dependsOn = f.state(source)["id"], append(dependsOn, source)
	}
	f.child("aws:ec2/securityGroupRule:SecurityGroupRule", suffix, inputs, dependsOn...)
}

// serviceNetwork returns a cluster's network settings with the range that EKS chooses.
func serviceNetwork(input any) object {
	given, _ := input.(object)
	network := object{"ipFamily": "ipv4", "serviceIpv4Cidr": "172.20.0.0/16"}
	if given["ipFamily"] == "ipv6" {
		network = object{"serviceIpv6Cidr": "fd00:1:2::/108"}
	}
	maps.Copy(network, given)
	return network
}
