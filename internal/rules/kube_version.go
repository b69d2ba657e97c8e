package rules

import (
	"fmt"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/kubeapi"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

var refusedVersions = unreadAt(model.CheckKubeVersion)

// Kubernetes' version skew policy lets a kubelet be this many minor versions behind the API server.
const kubeletSkew = 3

func laggingNodes(p *pass, s *site) {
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
