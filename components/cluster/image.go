package cluster

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/instancetype"
)

var (
	instanceTypePattern = regexp.MustCompile(`^[a-z][a-z0-9-]*\.[a-z0-9-]+$`)
	nvidiaPattern       = regexp.MustCompile(`^(p|gr?)\d`)
	neuronPattern       = regexp.MustCompile(`^(inf|trn)\d`)
	// The families from before Nitro.
	xenPattern = regexp.MustCompile(`^(t[12]|m[1-4]|c[134]|r[34]|i[23]|d2|h1|f1|x1e?|g[23]s?|p[23])\.[^m]|^(t[12]|m[13]|c1)\.m`)
)

// amiType returns EKS's name for the image that runs the group's system on one instance type.
func (g NodeGroup) amiType(instanceType string) string {
	arch := "x86_64"
	if instancetype.IsArm(instanceType) {
		arch = "ARM_64"
	}
	base := strings.ToUpper(g.OS) + "_" + arch
	switch {
	case g.windows():
		return "WINDOWS_CORE_" + strings.TrimPrefix(g.OS, "windows-") + "_" + arch
	case nvidiaPattern.MatchString(instanceType) && !strings.HasPrefix(instanceType, "g4ad."): // g4ad's GPU is AMD's.
		return base + "_NVIDIA"
	case g.bottlerocket():
		return base
	case neuronPattern.MatchString(instanceType):
		return base + "_NEURON"
	default:
		return base + "_STANDARD"
	}
}

// liveAMIType is what EKS reports of a group that runs g.
func (g NodeGroup) liveAMIType() string {
	if g.AMI != "" {
		return "CUSTOM"
	}
	return g.amiType(g.InstanceTypes[0])
}

func (g NodeGroup) validateImage(ps *bridge.Problems, ipv6 bool) {
	if n := len(g.InstanceTypes); n == 0 || n > 20 {
		ps.Addf("instanceTypes", "has %d entries; list from 1 to 20", n)
	}
	for i, instanceType := range g.InstanceTypes {
		path, first := fmt.Sprintf("instanceTypes[%d]", i), g.InstanceTypes[0]
		arm := instancetype.IsArm(instanceType)
		switch {
		case !instanceTypePattern.MatchString(instanceType):
			ps.Addf(path, "%q is not an instance type; write it like m7g.large, one to an entry", instanceType)
		case g.windows() && arm:
			ps.Addf(path, "%s has an Arm processor, for which there is no Windows image; use an x86 type such as m6i.large", instanceType)
		case g.AMI == "" && g.initialSize() > 0 && !slices.ContainsFunc(g.InstanceTypes, g.bootsOn):
			ps.Addf(path, "%s does not boot on %s, so no node would join; use a newer type", g.OS, instanceType)
		case ipv6 && xenPattern.MatchString(instanceType):
			ps.Addf(path, "%s is not built on Nitro, which IPv6 needs; use a newer type such as m6i.large", instanceType)
		case !instanceTypePattern.MatchString(first), g.AMI != "" && arm == instancetype.IsArm(first):
		case g.amiType(instanceType) != g.amiType(first):
			ps.Addf(path, "%s needs image %s but %s needs %s; put them in separate groups", instanceType, g.amiType(instanceType), first, g.amiType(first))
		}
	}
	if g.AMI == "" {
		g.validateRelease(ps)
		return
	}
	checkID(ps, "ami", "ami", g.AMI)
	if g.Version != "" || g.ReleaseVersion != "" {
		ps.Addf("ami", "decides the nodes' version and release; set version and releaseVersion to null")
	}
}

// bootsOn is false for what the EKS user guide rules out: Amazon Linux 2023 needs Graviton2 or later.
func (g NodeGroup) bootsOn(instanceType string) bool {
	return g.OS != "al2023" || !strings.HasPrefix(instanceType, "a1.")
}

// Amazon Linux's and Windows's releases start with their Kubernetes version and end in a date. Bottlerocket's have its own
// version, and a commit.
var datedRelease = regexp.MustCompile(`-20\d\d\.?[01]\d\.?[0-3]\d$`)

func (g NodeGroup) validateRelease(ps *bridge.Problems) {
	switch release := g.ReleaseVersion; {
	case release == "" || release == latestRelease:
	case g.Version == "":
		ps.Addf("releaseVersion", "belongs to one Kubernetes version; set the group's version too")
	case !g.bottlerocket() && !strings.HasPrefix(release, g.Version+".") && !strings.HasPrefix(release, g.Version+"-"):
		ps.Addf("releaseVersion", "%s is not a release of %s for Kubernetes %s, whose names start with %[3]s; pin one of those, or write latest", release, g.OS, g.Version)
	}
}

func (g NodeGroup) imageWarnings() (ps bridge.Problems) {
	if g.bottlerocket() && datedRelease.MatchString(g.ReleaseVersion) {
		ps.Addf("releaseVersion", "%s looks like a release of Amazon Linux; Bottlerocket's have its own version and a commit, such as 1.54.0-0a1b2c3d", g.ReleaseVersion)
	}
	for i, instanceType := range g.InstanceTypes {
		switch path := fmt.Sprintf("instanceTypes[%d]", i); {
		case g.AMI != "":
		case !g.bootsOn(instanceType):
			ps.Addf(path, "%s does not boot on %s, so such a node would never join; use a newer type", g.OS, instanceType)
		case strings.HasPrefix(instanceType, "p2."):
			ps.Addf(path, "%s needs an older NVIDIA driver than EKS's images have; use a newer type", instanceType)
		case strings.HasPrefix(instanceType, "mac"):
			ps.Addf(path, "%s runs only macOS, on a Dedicated Host; use another type", instanceType)
		}
	}
	return ps
}

// rootDevice returns the name of the image's system disk. A mapping of any other name would add a disk.
func (b *builder) rootDevice(key string, g NodeGroup) (string, error) {
	usual := "/dev/xvda"
	if g.windows() {
		usual = "/dev/sda1"
	}
	if g.AMI == "" || outputs.IsUnknown(g.AMI) {
		return usual, nil
	}
	path := "cluster.nodeGroups." + key + ".ami"
	image, err := ec2.LookupAmi(b.ctx, &ec2.LookupAmiArgs{
		Filters: []ec2.GetAmiFilter{{Name: "image-id", Values: []string{g.AMI}}}, IncludeDeprecated: new(true),
	}, b.parent)
	if err != nil {
		return "", fmt.Errorf("%s: %s cannot be read in %s; an image's ID holds in one region, and the account needs access to it: %w", path, g.AMI, b.account.Region, err)
	}
	if image.Architecture != "" && (image.Architecture == "arm64") != instancetype.IsArm(g.InstanceTypes[0]) {
		return "", fmt.Errorf("%s: %s is built for %s, which %s does not run; change it or instanceTypes", path, g.AMI, image.Architecture, g.InstanceTypes[0])
	}
	return cmp.Or(image.RootDeviceName, usual), nil
}
