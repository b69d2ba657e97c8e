package emulator

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARefusedClusterLeavesNothing(t *testing.T) {
	a := newAccount(t).withRoles()
	for change, why := range map[string]string{
		`"name":"-c"`:                                   "must match",
		`"name":"broken"`:                               "no etcd for broken",
		`"version":"1.31"`:                              "unsupported Kubernetes version",
		`"roleArn":"` + rolePrefix + `gone"`:            "cannot be found",
		`"roleArn":"` + rolePrefix + `ec2"`:             "does not allow sts:AssumeRole to eks.amazonaws.com",
		`"upgradePolicy":{"supportType":"standard"}`:    "STANDARD or EXTENDED",
		`"kubernetesNetworkConfig":{"ipFamily":"ipv6"}`: "must have an IPv6 CIDR block",
		ipv6Body + `,"kubernetesNetworkConfig":{"serviceIpv4Cidr":"172.20.0.0/16"}`: "no serviceIpv4Cidr",
		`"tags":{"aws:x":"y"}`: "is not valid",
		`"resourcesVpcConfig":{"subnetIds":["subnet-a","subnet-a2"]}`:                                        "two different AZs",
		`"resourcesVpcConfig":{"subnetIds":["subnet-a","subnet-gone"]}`:                                      "subnet-gone",
		`"resourcesVpcConfig":{"subnetIds":["subnet-a","subnet-refused"]}`:                                   "UnsupportedAvailabilityZoneException",
		`"resourcesVpcConfig":{"securityGroupIds":["sg-gone"]}`:                                              "sg-gone",
		`"resourcesVpcConfig":{"endpointPublicAccess":false}`:                                                "cannot both be false",
		`"resourcesVpcConfig":{"publicAccessCidrs":["10.0.0.0/8"]}`:                                          "not allowed in publicAccessCidrs",
		`"kubernetesNetworkConfig":{"serviceIpv4Cidr":"10.0.8.0/24"}`:                                        "clear of the VPC",
		`"logging":{"clusterLogging":[{"types":["kubelet"]}]}`:                                               "Unknown log type",
		`"encryptionConfig":[{"resources":["secrets"],"provider":{"keyArn":"gone"}}]`:                        "not an enabled key",
		`"accessConfig":{"authenticationMode":"CONFIG_MAP","bootstrapClusterCreatorAdminPermissions":false}`: "must be true",
	} {
		a.eks("POST /clusters", clusterBody, change).refused(why)
	}
	a.eks("GET /clusters").ok(`"clusters":[]`)
	assert.Contains(t, a.moto.calls, "DeleteSecurityGroup", "the cluster that did not start")
}

func TestAClusterMadeAgainIsAnother(t *testing.T) {
	a := newCluster(t)
	issuer := regexp.MustCompile(`https://oidc.eks.us-east-1.amazonaws.com/id/[0-9A-F]{32}`)
	first := a.plane()
	firstIssuer := issuer.FindString(a.eks("GET /clusters/c").ok(first.URL, `"sg-cluster"`, `"172.20.0.0/16"`, `"ACTIVE"`))
	a.eks("POST /clusters", clusterBody).refused("already exists")
	a.eks("DELETE /clusters/c").ok()
	assert.True(t, first.stopped)
	assert.Contains(t, a.moto.calls, "DeleteSecurityGroup")
	a.eks("GET /clusters/c").refused("ResourceNotFoundException")
	assert.NotContains(t, a.eks("POST /clusters", clusterBody).ok(), firstIssuer)
}

func TestClustersAreByAccountAndRegion(t *testing.T) {
	a := newCluster(t)
	other, _ := a.as(IdentitySpec{Name: "other", Account: "210987654321"})
	other.eks("GET /clusters/c").refused("No cluster found")
	other.eks("POST /clusters", clusterBody).refused("Cross-account")
	a.region = "eu-west-1"
	a.eks("POST /clusters", clusterBody).ok("arn:aws:eks:eu-west-1:123456789012:cluster/c")
	a.region = "cn-north-1"
	a.withRoles().eks("POST /clusters", clusterBody, `"roleArn":"arn:aws-cn:iam::123456789012:role/eks"`).
		ok("arn:aws-cn:eks:cn-north-1:", "oidc.eks.cn-north-1.amazonaws.com.cn/")
}

func TestUpgradesGoOneMinorAtATimeWithTheNodes(t *testing.T) {
	a := newCluster(t)
	const upgrade, upgradeNodes = "POST /clusters/c/updates", "POST /clusters/c/node-groups/g/update-version"
	a.eks("POST /clusters/c/node-groups", groupBody).ok()
	a.eks(upgrade, `"version":"1.37"`).refused("from 1.35 to 1.37")
	a.eks(upgrade, `"version":"1.34"`).refused("from 1.35 to 1.34")
	a.eks(upgradeNodes, `"version":"1.36"`).refused("should be equal to Cluster")
	id := regexp.MustCompile(`[0-9a-f]{32}`).FindString(a.eks(upgrade, `"version":"1.36"`).ok())
	a.eks("GET /clusters/c/updates/" + id).ok(`"Successful"`)
	a.eks(upgrade, `"version":"1.37"`).refused("Nodegroups g must be updated")
	a.eks(upgradeNodes).ok()
	a.eks("GET /clusters/c/node-groups/g").ok(`"version":"1.35"`)
	a.eks(upgradeNodes, `"version":"1.36"`).ok()
	a.eks("GET /clusters/c/node-groups/g").ok(`"version":"1.36"`, `"releaseVersion":"1.36.`)
	a.eks(upgrade, `"version":"1.37"`).ok()
	a.eks(upgrade, `"version":"1.36"`).ok()
	a.eks(upgrade, `"version":"1.35"`).refused("from 1.36 to 1.35")
}

func TestAClustersZonesAreFixed(t *testing.T) {
	a := newCluster(t)
	const update = "POST /clusters/c/update-config"
	a.eks(update, `"resourcesVpcConfig":{"subnetIds":["subnet-a","subnet-c"]}`).refused("exact set of AZs")
	a.eks(update, `"resourcesVpcConfig":{"subnetIds":["subnet-a","subnet-b","subnet-c"]}`).refused("exact set of AZs")
	a.eks("GET /clusters/c").ok(`["subnet-a","subnet-b"]`)
	a.eks(update, `"resourcesVpcConfig":{"subnetIds":["subnet-a2","subnet-b"]}`).ok()
	a.eks("GET /clusters/c").ok(`["subnet-a2","subnet-b"]`)
	a.eks(update, `"accessConfig":{"authenticationMode":"CONFIG_MAP"}`).refused("Unsupported authentication mode")
}

func TestLoggingMakesTheLogGroup(t *testing.T) {
	a := newCluster(t)
	const create, audit = "Logs_20140328.CreateLogGroup", `"logging":{"clusterLogging":[{"types":["audit"],"enabled":true}]}`
	assert.NotContains(t, a.moto.calls, create)
	a.eks("POST /clusters/c/update-config", audit).ok()
	assert.Contains(t, a.moto.calls, create)
	a.eks("GET /clusters/c").ok(`{"types":["audit"],"enabled":true}`)
	a.eks("POST /clusters/c/update-config", audit).refused("No changes needed")
}

func TestTags(t *testing.T) {
	a := newCluster(t, `"tags":{"a":"1","b":"2"}`)
	const tags = " /tags/arn:aws:eks:us-east-1:123456789012:cluster%2Fc"
	a.eks("POST"+tags, `"tags":{"c":"3"}`).ok()
	a.eks("DELETE" + tags + "?tagKeys=a").ok()
	a.eks("GET /clusters/c").ok(`"tags":{"b":"2","c":"3"}`)
	a.eks("GET" + tags + "2").refused("NotFoundException")
}
