package cluster

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

var versionPattern = regexp.MustCompile(`^1\.([1-9]\d?)(\.\d+.*)?$`)

func trimVersion(version string) string {
	return strings.TrimLeft(version, "vV")
}

// minor returns the 35 of 1.35, or 0 for what is not a version.
func minor(version string) int {
	m := versionPattern.FindStringSubmatch(version)
	if m == nil {
		return 0
	}
	n, _ := strconv.Atoi(m[1])
	return n
}

func checkVersion(ps *bridge.Problems, path, version string) bool {
	switch n := minor(version); {
	case version == "":
		ps.Addf(path, `is required, since a default would upgrade clusters whenever it changed; set it, such as "1.36"`)
	case n == 0:
		ps.Addf(path, `%q is not a Kubernetes version; write it like "1.36"`, version)
	case n < 10:
		ps.Addf(path, `%s is not a version that EKS runs; if you meant 1.%d0, quote it: "1.%[2]d0"`, version, n)
	case version != fmt.Sprintf("1.%d", n):
		ps.Addf(path, `EKS chooses the patch version itself; write "1.%d"`, n)
	default:
		return true
	}
	return false
}

// checkUpgrade refuses a change of version that EKS would refuse only once the update is under way.
func checkUpgrade(ps *bridge.Problems, live, wanted string) {
	switch from, to := minor(live), minor(wanted); {
	case to < from-1:
		ps.Addf("cluster.version", `the cluster runs %s, and EKS cannot go back more than one minor version; set it to "%[1]s"`, live)
	case to < from: // The provider would ask EKS for it, but with the control plane ahead of the nodes.
		ps.Addf("cluster.version", `the cluster runs %s, and Pulumi would take its control plane back before its nodes; set it to "%[1]s". `+
			"Within 7 days of an upgrade EKS can roll it back: run `aws eks update-nodegroup-version` for each group, and then "+
			"`aws eks update-cluster-version`, with --kubernetes-version %s; then `pulumi up --refresh`", live, wanted)
	case to > from+1:
		ps.Addf("cluster.version", `the cluster runs %s, and EKS upgrades one minor version at a time; `+
			`set it to "1.%d", run pulumi up, and go on from there`, live, from+1)
	}
}

// holdsVersion reports whether a group is to stay behind the cluster.
func (b *builder) holdsVersion(g NodeGroup) bool {
	return g.Version != "" && g.Version != b.args.Version
}

// checkGroupVersions applies EKS's rules for node groups: a new one starts at the cluster's version, and the cluster
// goes up only when all have caught up with it. A group goes back only to follow a cluster that has.
func (b *builder) checkGroupVersions(ps *bridge.Problems) {
	for _, key := range slices.Sorted(maps.Keys(b.args.NodeGroups)) {
		path, group, live := "cluster.nodeGroups."+key+".version", b.args.NodeGroups[key], b.liveGroups[key].serving
		switch {
		case b.holdsVersion(group) && !b.keeps(key):
			ps.Addf(path, "the group would be created anew, which EKS does only at the cluster's version; remove it, or set it to %q", b.args.Version)
		case live == nil, group.AMI != "": // EKS does not know which version a custom image holds.
		case b.holdsVersion(group) && minor(group.Version) < minor(live.Version):
			ps.Addf(path, "the nodes run %s, and this setting only holds them back; set it to %[1]q, or roll them back with "+
				"`aws eks update-nodegroup-version --kubernetes-version %s` and run `pulumi up --refresh`", live.Version, group.Version)
		case minor(b.args.Version) > minor(b.live.Version) && minor(live.Version) < minor(b.live.Version):
			ps.Addf("cluster.version", "node group %s still runs %s; keep the cluster at %q until the group has caught up", key, live.Version, b.live.Version)
		}
	}
}
