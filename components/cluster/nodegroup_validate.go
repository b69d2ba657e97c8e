package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/account"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/aws"
)

func (s Spec) validateNodeGroups(ps *bridge.Problems, region string) {
	byRole := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(s.NodeGroups)) {
		path, group := "nodeGroups."+name, s.NodeGroups[name]
		checkName(ps, path, name, 63)
		ps.Nest(path, group.validate(s, region))
		if other, shared := byRole[group.RoleARN]; shared && group.RoleARN != "" && group.windows() != s.NodeGroups[other].windows() {
			ps.Addf(path+".roleArn", "is the role of group %s too, and its access entry is for either Linux or Windows; give each a role of its own", other)
		}
		byRole[group.RoleARN] = name
	}
	if s.AutoMode.Enabled || s.systemOnFargate() {
		return
	}
	tolerant := s.ManagedAddons[coreDNS].Configuration["tolerations"] != nil
	if !s.hasGroup(func(g NodeGroup) bool { return tolerant && !g.windows() || g.initialSize() != 0 && g.admitsCoreDNS() }) &&
		!s.fargateSelects(systemNamespace) {
		ps.Addf("nodeGroups", "has no node on which CoreDNS could run; give one Linux group a min of 1 or more, and no taint")
	}
}

func (g NodeGroup) validate(s Spec, region string) bridge.Problems {
	var ps bridge.Problems
	g.validateImage(&ps, s.ipv6())
	g.validateSize(&ps)
	g.validateDisk(&ps, region)
	g.validatePlacement(&ps, region)
	g.validateRole(&ps, region)
	g.validateUserData(&ps)
	if n, _ := g.maxUnavailable(); n < 1 || n > 100 {
		ps.Addf("maxUnavailable", "%q is not a count from 1 to 100, or a share from 1%% to 100%%; write it like 2 or 25%%", g.MaxUnavailable)
	}
	if g.windows() && s.ipv6() {
		ps.Addf("os", "Windows nodes cannot join an IPv6 cluster; remove the group, or set ipFamily to ipv4")
	}
	// A group may name its own instances.
	others := maps.Clone(g.Tags)
	delete(others, "Name")
	ps = append(ps, aws.CheckTags(others)...)
	for _, key := range slices.Sorted(maps.Keys(g.Labels)) {
		checkNodePair(&ps, "labels."+key, key, g.Labels[key])
		if domain, _, _ := strings.Cut(key, "/"); g.Labels[key] == "" {
			ps.Addf("labels."+key, "is empty, which EKS refuses; give it a value")
		} else if reservedDomain.MatchString(domain) && domain != "node.kubernetes.io" && domain != "kubelet.kubernetes.io" {
			ps.Addf("labels."+key, "nodes may not label themselves under %s; use a prefix of your own", domain)
		}
	}
	for i, taint := range g.Taints {
		checkNodePair(&ps, fmt.Sprintf("taints[%d]", i), taint.Key, taint.Value)
	}
	if g.Version != "" && checkVersion(&ps, "version", g.Version) && minor(s.Version) >= 10 {
		if lag := minor(s.Version) - minor(g.Version); lag < 0 || lag > 1 {
			ps.Addf("version", "nodes of a %s cluster run 1.%d or %[1]s, not %[3]s; change it or remove it", s.Version, minor(s.Version)-1, g.Version)
		}
	}
	return ps
}

func (g NodeGroup) validateSize(ps *bridge.Problems) {
	switch {
	case *g.Min < 0:
		ps.Addf("min", "%d is negative; use 0 or more", *g.Min)
	case *g.Max < 1:
		ps.Addf("max", "%d is below 1, which EKS needs; raise it, or set the group to null to remove it", *g.Max)
	case *g.Max > math.MaxInt32:
		ps.Addf("max", "%d is more than EKS can count; lower the group's sizes", *g.Max)
	case *g.Min > *g.Max:
		ps.Addf("min", "%d is above max (%d); lower min or raise max", *g.Min, *g.Max)
	case g.initialSize() < *g.Min || g.initialSize() > *g.Max:
		ps.Addf("desired", "%d is not between min (%d) and max (%d); change it or remove it", g.initialSize(), *g.Min, *g.Max)
	}
}

var reservedDomain = regexp.MustCompile(`(^|\.)(kubernetes\.io|k8s\.io|eks\.amazonaws\.com)$`)

// checkNodePair applies Kubernetes's rules for a label or taint, and EKS's, in which a key's prefix counts.
func checkNodePair(ps *bridge.Problems, path, key, value string) {
	const rule = "up to 63 letters, digits and -_. with a letter or digit at each end"
	if len(validation.IsQualifiedName(key)) > 0 || len(key) > 63 {
		ps.Addf(path, "%q is not a legal key; use %s, counting any prefix such as example.com/", key, rule)
	}
	if len(validation.IsValidLabelValue(value)) > 0 {
		ps.Addf(path, "%q is not a legal value; use %s", value, rule)
	}
}

// The most IOPS that a volume of each type takes, and the most for each of its GiB.
var iopsLimits = map[string]struct{ least, most, perGiB int }{"gp3": {3000, 80000, 500}, "io1": {100, 64000, 50}, "io2": {100, 256000, 1000}}

func (g NodeGroup) validateDisk(ps *bridge.Problems, region string) {
	smallest, d, volumeType := 20, g.Disk, cmp.Or(g.Disk.Type, "gp3")
	if g.windows() {
		smallest = 50
	}
	if g.DiskSize < smallest || g.DiskSize > 16384 {
		ps.Addf("diskSize", "%d GiB does not suit the image; use from %d to 16384", g.DiskSize, smallest)
	}
	limit, provisioned := iopsLimits[volumeType]
	switch most := max(limit.least, min(limit.most, limit.perGiB*g.DiskSize)); {
	case d.IOPS == 0 && strings.HasPrefix(volumeType, "io"):
		ps.Addf("disk.iops", "is required for %s; set it, or use gp3", volumeType)
	case d.IOPS == 0:
	case !provisioned:
		ps.Addf("disk.iops", "cannot be set for %s; remove it, or use gp3", volumeType)
	case d.IOPS < limit.least || d.IOPS > most:
		ps.Addf("disk.iops", "EBS gives a %s volume of %d GiB from %d to %d; change it or diskSize", volumeType, g.DiskSize, limit.least, most)
	}
	switch iops := cmp.Or(d.IOPS, limit.least); {
	case d.Throughput == 0:
	case volumeType != "gp3":
		ps.Addf("disk.throughput", "cannot be set for %s; remove it, or use gp3", volumeType)
	case d.Throughput < 125 || d.Throughput > min(1000, iops/4): // The provider's limit; EBS's own is higher.
		ps.Addf("disk.throughput", "with %d IOPS it goes from 125 to %d MiB/s; change it or disk.iops", iops, min(1000, iops/4))
	}
	if d.KMSKeyARN != "" {
		account.CheckARN(ps, "disk.kmsKeyArn", d.KMSKeyARN, region, "kms", "key")
	}
}
