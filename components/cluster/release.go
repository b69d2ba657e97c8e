package cluster

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ssm"
)

// latestRelease is the releaseVersion with which a group follows AWS's images.
const latestRelease = "latest"

func (g NodeGroup) pinsRelease() bool {
	return g.ReleaseVersion != "" && g.ReleaseVersion != latestRelease
}

// releaseParameter names the public parameter in which AWS keeps the newest release of a group's image.
func (g NodeGroup) releaseParameter(version string) string {
	image, arch := g.liveAMIType(), "x86_64"
	if strings.Contains(image, "ARM_64") {
		arch = "arm64"
	}
	_, flavor, _ := strings.Cut(strings.ToLower(image), "64_")
	switch {
	case g.windows():
		return fmt.Sprintf("/aws/service/ami-windows-latest/Windows_Server-%s-English-Core-EKS_Optimized-%s", strings.TrimPrefix(g.OS, "windows-"), version)
	case g.bottlerocket():
		return fmt.Sprintf("/aws/service/bottlerocket/aws-k8s-%s/%s/latest/image_version", strings.TrimSuffix(version+"-"+flavor, "-"), arch)
	}
	return fmt.Sprintf("/aws/service/eks/optimized-ami/%s/amazon-linux-2023/%s/%s/recommended/release_version", version, arch, flavor)
}

// lookUpReleases settles the release that each group declares, if any. A group that is held back follows none:
// the provider would ask for the release without its version, which EKS may take to be the cluster's.
func (b *builder) lookUpReleases() (err error) {
	b.releases = map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(b.args.NodeGroups)) {
		switch g := b.args.NodeGroups[key]; {
		case g.ReleaseVersion != latestRelease:
			b.releases[key] = g.ReleaseVersion
		case !b.holdsVersion(g):
			if b.releases[key], err = b.newestRelease(g); err != nil {
				return fmt.Errorf("cluster.nodeGroups.%s.releaseVersion: the latest release cannot be read from %s; allow ssm:GetParameter on it, "+
					"or name a release: %w", key, g.releaseParameter(b.args.Version), err)
			}
		}
	}
	return nil
}

func (b *builder) newestRelease(g NodeGroup) (string, error) {
	found, err := ssm.LookupParameter(b.ctx, &ssm.LookupParameterArgs{Name: g.releaseParameter(b.args.Version)}, b.parent)
	if err != nil {
		return "", err
	}
	if !g.windows() {
		return found.Value, nil
	}
	var image struct {
		Release string `json:"release_version"`
	}
	err = json.Unmarshal([]byte(found.Value), &image)
	return image.Release, err
}
