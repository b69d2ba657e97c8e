package rules

import (
	"cmp"
	"fmt"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/kubeapi"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

func refusedVersions(p *pass, fleet *model.Fleet) {
	for about, gaps := range fleet.AllGaps {
		for _, unread := range gaps.Unread {
			if unread.Step != model.CheckKubeVersion {
				continue
			}
			c := about.Cluster
			if about.Unit != nil {
				c = cmp.Or(about.Unit.Target, c)
			}
			if c != nil && c.VersionAssumed {
				p.report(about, finding.NotChecked, unread.Place, "%s, or state the cluster's real version with --kubernetes: %s is a guess", unread.Reason, c.Version)
			} else {
				p.report(about, severities[unread.Cause], unread.Place, "%s", unread.Reason)
			}
		}
	}
}

// Kubernetes' version skew policy lets a kubelet be this many minor versions behind the API server.
const kubeletSkew = 3

func laggingNodes(p *pass, s *apiServer) {
	in := s.infrastructure()
	if in == nil {
		return
	}
	for name, version := range in.NodeVersions {
		if minor, ok := kubeapi.Minor(version); ok && s.minor-minor > kubeletSkew {
			setting := "cluster.nodeGroups." + name + ".version"
			p.reportSetting(s.cluster, finding.Error, setting,
				fmt.Sprintf("%s: Kubernetes 1.%d takes no node older than 1.%d; upgrade the group first", setting, s.minor, s.minor-kubeletSkew))
		}
	}
}
