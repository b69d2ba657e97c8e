package appset

import (
	"maps"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/argo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/expand"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/manifest"
)

// A Cluster is a cluster Secret, without its credentials.
type Cluster struct {
	// Name, Server and Project are from the Secret's data.
	Name, Server, Project string
	// Labels need not have the one that makes it a cluster Secret.
	Labels, Annotations map[string]string
}

const localName = "in-cluster"

type clusterParams struct {
	Cluster
	// flat has its parameters in the old syntax, and identity those that both syntaxes share.
	flat, identity expand.Params
}

func newClusterParams(cluster Cluster) clusterParams {
	labels := map[string]string{}
	maps.Copy(labels, cluster.Labels)
	labels[bridge.SecretTypeLabel] = "cluster"
	cluster.Labels, cluster.Annotations = labels, maps.Clone(cluster.Annotations)

	identity := expand.Params{"name": cluster.Name, "nameNormalized": expand.Normalize(cluster.Name), "server": cluster.Server, "project": cluster.Project}
	flat := maps.Clone(identity)
	for key, value := range cluster.Labels {
		flat["metadata.labels."+key] = value
	}
	for key, value := range cluster.Annotations {
		flat["metadata.annotations."+key] = value
	}
	return clusterParams{cluster, flat, identity}
}

// params returns a copy, since merges and templates write into it.
func (c clusterParams) params(goTemplate bool) expand.Params {
	if !goTemplate {
		return maps.Clone(c.flat)
	}
	metadata := expand.Params{"labels": maps.Clone(c.Labels)}
	if len(c.Annotations) > 0 {
		metadata["annotations"] = maps.Clone(c.Annotations)
	}
	params := maps.Clone(c.identity)
	params["metadata"] = metadata
	return params
}

func (s *renderState) selectClusters(g *argo.Clusters, at manifest.Location, deciding bool) ([]paramSet, *renderError) {
	selector, f := s.clusterSelector(g.Selector, at.Key("selector"))
	if f == nil {
		f = failed(at.Line(), s.engine.SpendOnSet(parseWorkPerByte*len(s.clusters)*(1+comparisonCount(selector))+expand.Step*len(g.Values)))
	}
	if f != nil {
		return nil, f
	}
	// Argo CD goes by name: of two Secrets with one name, the last that matches stands for both.
	selected := map[string]int{}
	hasLocal := false
	for i, cluster := range s.clusters {
		hasLocal = hasLocal || strings.TrimRight(cluster.Server, "/") == bridge.InClusterServer
		if s.matchSelector(selector, cluster.Labels, deciding, i) {
			selected[cluster.Name] = i
		}
	}

	var paramSets []paramSet
	add := func(name string) *renderError {
		i, ok := selected[name]
		if !ok {
			return nil
		}
		cluster := s.clusters[i]
		paramSets = append(paramSets, paramSet{params: cluster.params(s.set.spec.GoTemplate), cluster: name, clusterIndexes: []int{i}})
		return s.chargeParams(len(paramSets), len(cluster.flat), at)
	}
	// The cluster that Argo CD runs in counts without a Secret too, where nothing is asked of its labels.
	if _, named := selected[localName]; !hasLocal && !named && len(g.Selector.MatchLabels)+len(g.Selector.MatchExpressions) == 0 {
		paramSets = append(paramSets, paramSet{params: expand.Params{"name": localName, "nameNormalized": localName, "server": bridge.InClusterServer, "project": ""}})
	}
	for _, cluster := range s.clusters {
		if f := add(cluster.Name); f != nil {
			return nil, f
		}
	}
	if !hasLocal {
		if f := add(localName); f != nil {
			return nil, f
		}
	}

	if f := s.addValues(paramSets, g.Values, at); f != nil {
		return nil, f
	}
	if g.FlatList {
		return []paramSet{flatList(paramSets)}, nil
	}
	return paramSets, nil
}

func flatList(paramSets []paramSet) paramSet {
	var all paramSet
	var clusters []expand.Params
	for _, r := range paramSets {
		clusters = append(clusters, r.params)
		all.clusterIndexes = append(all.clusterIndexes, r.clusterIndexes...)
		all.missing = append(all.missing, r.missing[:min(len(r.missing), maxFindings-len(all.missing))]...)
	}
	all.params = expand.Params{"clusters": clusters}
	return all
}
