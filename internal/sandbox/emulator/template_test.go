package emulator

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// template sets the launch template's data, and returns the member that names it.
func (a account) template(data string) string {
	a.moto.answers["DescribeLaunchTemplateVersions"] = "<launchTemplateVersionSet><item><versionNumber>1</versionNumber><launchTemplateData>" +
		data + "</launchTemplateData></item></launchTemplateVersionSet>"
	return `"launchTemplate":{"id":"lt-1"}`
}

func (a account) provide(p Provided) {
	p.Account, p.Region = DefaultAccount, a.region
	require.NoError(a.t, a.Provide(a.t.Context(), p))
}

func userData(text string) string {
	return "<userData>" + base64.StdEncoding.EncodeToString([]byte(text)) + "</userData>"
}

func inMIME(nodeConfig string) string {
	return "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n--B\nContent-Type: application/node.eks.aws\n\n" + nodeConfig + "\n--B--\n"
}

const nodeConfig = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n"

func TestRefusedLaunchTemplates(t *testing.T) {
	a := newCluster(t)
	const efa = "<networkInterfaceSet><item><interfaceType>efa</interfaceType></item></networkInterfaceSet>"
	for data, why := range map[string]string{
		"<imageId>ami-gone</imageId>":                                        "cannot be found",
		"<keyName>ops</keyName>":                                             "key pair",
		"<placement><groupName>gone</groupName></placement>":                 "placement group",
		"<securityGroupIdSet><item>sg-gone</item></securityGroupIdSet>":      "sg-gone",
		"<securityGroupIdSet><item>sg-own</item></securityGroupIdSet>" + efa: "may not be specified",
		efa:                                  "supports 0 EFA interfaces",
		userData(strings.Repeat("#", 16385)): "limited to 16384",
	} {
		a.newGroup(a.template(data)).refused(why)
	}
	a.provide(Provided{KeyPairs: []string{"ops"}})
	a.newGroup(a.template("<keyName>ops</keyName>")).joins()
}

func TestATemplatesSecurityGroupsMustReachTheControlPlane(t *testing.T) {
	a := newCluster(t, privateEndpoint)
	a.newGroup(a.template("<securityGroupIdSet><item>sg-own</item><item>sg-cluster</item></securityGroupIdSet>")).joins()
	alone := a.template("<securityGroupIdSet><item>sg-own</item></securityGroupIdSet>")
	a.newGroup(alone).cannotJoin("admits none")
	a.moto.answers["DescribeSecurityGroups"] = "<ipPermissions><item><groups><item><groupId>sg-own</groupId></item></groups></item></ipPermissions>"
	a.newGroup(alone).joins()
	a.query("ec2", "DeleteSecurityGroup", "GroupId", "sg-own").refused("DependencyViolation")
}

func TestUserDataMustBeInItsSystemsForm(t *testing.T) {
	a := newCluster(t)
	const al2023, bottlerocket = `"amiType":"AL2023_x86_64_STANDARD"`, `"amiType":"BOTTLEROCKET_x86_64"`
	for _, c := range []struct{ amiType, text, why string }{
		{al2023, inMIME(nodeConfig), ""},
		{al2023, "#!/bin/sh\necho ready", "MIME"},
		{al2023, nodeConfig, "MIME"},
		{al2023, inMIME("kind: Config"), "not a NodeConfig"},
		{al2023, strings.TrimSuffix(inMIME(nodeConfig), "--B--\n"), "MIME"},
		{bottlerocket, "[settings]\nmotd = 'hello'", ""},
		{bottlerocket, inMIME(nodeConfig), "TOML"},
		{windows, "<powershell>\necho ready\n</powershell>", ""},
		{windows, "echo ready", "must be within"},
		{windows, "<powershell>Start-EKSBootstrap.ps1</powershell>", "must leave"},
	} {
		if reply := a.newGroup(c.amiType, a.template(userData(c.text))); c.why == "" {
			reply.ok()
		} else {
			reply.refused(c.why)
		}
	}
}

func TestACustomImageMustBootstrapItself(t *testing.T) {
	a := newCluster(t)
	a.provide(Provided{Images: []Image{{ID: "ami-linux"}, {ID: "ami-windows", Windows: true}}})
	a.query("ec2", "DescribeImages", "Filter.1.Name", "image-id", "Filter.1.Value.1", "ami-windows").ok("<platform>windows<", "/dev/sda1")
	endpoint, authority := a.plane().URL, base64.StdEncoding.EncodeToString(a.plane().authority)
	nodeadm := fmt.Sprintf(nodeConfig+"spec: {cluster: {name: c, apiServerEndpoint: %q, certificateAuthority: %q, cidr: 172.20.0.0/16}}", endpoint, authority)
	bottlerocket := fmt.Sprintf("[settings.kubernetes]\ncluster-name = 'c'\napi-server = %q\ncluster-certificate = %q", endpoint, authority)
	linux := func(text string) string { return a.template("<imageId>ami-linux</imageId>" + userData(text)) }

	for _, text := range []string{"", inMIME(nodeConfig), strings.Replace(nodeadm, "172.20.", "10.100.", 1), strings.Replace(bottlerocket, "api-server", "server", 1)} {
		a.newGroup(linux(text)).refused("must join the node")
	}
	for _, text := range []string{nodeadm, inMIME(nodeadm), bottlerocket} {
		a.newGroup(linux(text)).ok(`"ACTIVE"`, `"amiType":"CUSTOM"`, `"releaseVersion":"ami-linux"`)
	}
	a.newGroup(linux(nodeadm), `"version":"1.35"`).refused("cannot specify")

	a.role("windows", allow("Service", "ec2.amazonaws.com")).ok()
	a.newGroup(a.template("<imageId>ami-windows</imageId>"+userData("<powershell>Start-EKSBootstrap.ps1 -EKSClusterName c</powershell>")),
		`"nodeRole":"`+rolePrefix+`windows"`).cannotJoin("needs an access entry of type EC2_WINDOWS")
}

func TestAClusterPlacementGroupIsInOneZoneAndHeldByItsNodes(t *testing.T) {
	a := newCluster(t)
	created := a.query("ec2", "CreatePlacementGroup", "GroupName", "hpc", "Strategy", "cluster", "TagSpecification.1.Tag.1.Key", "old").ok("<key>old<")
	a.query("ec2", "DeleteTags", "ResourceId.1", regexp.MustCompile(`pg-\w+`).FindString(created), "Tag.1.Key", "old").ok()
	assert.NotContains(t, a.query("ec2", "DescribePlacementGroups", "GroupName.1", "hpc").ok("available"), "old")
	placed := a.template("<placement><groupName>hpc</groupName></placement>")
	a.eks(createGroup, groupBody, placed, `"subnets":["subnet-a","subnet-b"]`).refused("cannot span")
	a.eks(createGroup, groupBody, placed).joins()
	a.query("ec2", "DeletePlacementGroup", "GroupName", "hpc").refused("InUse")
	a.eks("DELETE /clusters/c/node-groups/g").ok()
	a.query("ec2", "DeletePlacementGroup", "GroupName", "hpc").ok()
	a.query("ec2", "DescribePlacementGroups", "GroupName.1", "hpc").refused("InvalidPlacementGroup.Unknown")
}
