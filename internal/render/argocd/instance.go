package argocd

import (
	"cmp"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// An instance is one Argo CD, and the clusters that are registered with it.
type instance struct {
	group    *model.Group
	renderer *appset.Renderer
	// clusters are those that have a Secret, in the order of the renderer's Matches.
	clusters         []*model.Cluster
	byName, byServer map[string]*model.Cluster
	// onSpoke is set for an Argo CD that another deploys to. Its own cluster's Secret is taken to be like the hub's.
	onSpoke bool
}

const defaultCluster = "in-cluster"

func newInstance(group *model.Group, repos *repositories, onSpoke bool) *instance {
	i := &instance{group: group, onSpoke: onSpoke, byName: map[string]*model.Cluster{}, byServer: map[string]*model.Cluster{}}
	unnamed := group.Clusters[0].RootRepo().URL == ""
	var secrets []appset.Cluster
	for _, c := range group.Clusters {
		if i.byName[c.Name] != nil {
			continue // It cannot register.
		}
		annotations, server := c.Annotations, c.Server
		if unnamed && !c.FromSecret {
			annotations = c.AnnotationsWithRepo()
		}
		if onSpoke {
			server = bridge.InClusterServer
		} else if i.byServer[server] != nil && c.HoldsPlaceholder(server) {
			server += "/" + c.Name // Only the placeholders are known to be equal.
		}
		if i.byName[c.Name], i.byServer[strings.TrimRight(server, "/")] = c, c; !c.NoSecret {
			i.clusters = append(i.clusters, c)
			secrets = append(secrets, appset.Cluster{Name: c.Name, Server: server, Project: c.Project, Labels: c.Labels, Annotations: annotations})
		}
	}
	if i.byServer[bridge.InClusterServer] == nil {
		// Or else the renderer adds a bare cluster, which the real hub is not.
		secrets = append(secrets, appset.Cluster{Name: inventory.AbsentHub, Server: bridge.InClusterServer})
	}
	i.renderer = appset.NewRenderer(secrets, repos.forGenerator)
	return i
}

// target returns the cluster that a destination names, if that is at hand.
func (i *instance) target(d appset.Destination) *model.Cluster {
	target := cmp.Or(i.byName[d.Name], i.byServer[strings.TrimRight(d.Server, "/")])
	if d.Name == defaultCluster && target == nil {
		return i.byServer[bridge.InClusterServer]
	}
	return target
}

// isInCluster reports whether a destination is the cluster where this Argo CD runs, be that at hand or not.
func (i *instance) isInCluster(d appset.Destination) bool {
	target := i.target(d)
	return target != nil && target == i.group.Hub || d.Name == defaultCluster && target == nil || strings.TrimRight(d.Server, "/") == bridge.InClusterServer
}

// cause returns what a missing key means. Of a Secret that is not at hand, nothing can be said.
func (i *instance) cause(sure model.Cause, key string, c *model.Cluster) model.Cause {
	if (i.onSpoke || c.NoSecret) && strings.HasPrefix(key, "metadata") {
		return model.Offline
	}
	return sure
}
