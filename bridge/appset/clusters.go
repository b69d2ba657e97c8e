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

const (
	localName   = "in-cluster"
	localServer = "https://kubernetes.default.svc"
)

type registered struct {
	Cluster
	// flat has its parameters in the old syntax, and identity those that both syntaxes share.
	flat, identity expand.Params
}

func register(cluster Cluster) registered {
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
	return registered{cluster, flat, identity}
}

// params returns a copy, since merges and templates write into it.
func (c registered) params(goTemplate bool) expand.Params {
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

func (s *rendering) selectClusters(g *argo.Clusters, at manifest.Place, deciding bool) ([]row, *fault) {
	selector, f := s.clusterSelector(g.Selector, at.Key("selector"))
	if f == nil {
		f = failed(at.Line(), s.engine.SpendOnSet(parsing*len(s.clusters)*(1+cost(selector))+expand.Step*len(g.Values)))
	}
	if f != nil {
		return nil, f
	}
	// Argo CD goes by name: of two Secrets with one name, the last that matches stands for both.
	selected := map[string]int{}
	hasLocal := false
	for i, cluster := range s.clusters {
		hasLocal = hasLocal || strings.TrimRight(cluster.Server, "/") == localServer
		if s.judge(selector, cluster.Labels, deciding, i) {
			selected[cluster.Name] = i
		}
	}

	var rows []row
	add := func(name string) *fault {
		i, ok := selected[name]
		if !ok {
			return nil
		}
		cluster := s.clusters[i]
		rows = append(rows, row{params: cluster.params(s.set.spec.GoTemplate), cluster: name, members: []int{i}})
		return s.admit(len(rows), len(cluster.flat), at)
	}
	// The cluster that Argo CD runs in counts without a Secret too, where nothing is asked of its labels.
	if _, named := selected[localName]; !hasLocal && !named && len(g.Selector.MatchLabels)+len(g.Selector.MatchExpressions) == 0 {
		rows = append(rows, row{params: expand.Params{"name": localName, "nameNormalized": localName, "server": localServer, "project": ""}})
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

	addValues := s.valuesOf(g.Values, at)
	for i := range rows {
		if f := addValues(&rows[i]); f != nil {
			return nil, f
		}
	}
	if g.FlatList {
		return []row{flatList(rows)}, nil
	}
	return rows, nil
}

func flatList(rows []row) row {
	var all row
	var clusters []expand.Params
	for _, r := range rows {
		clusters = append(clusters, r.params)
		all.members = append(all.members, r.members...)
		all.missing = append(all.missing, r.missing[:min(len(r.missing), mostNotes-len(all.missing))]...)
	}
	all.params = expand.Params{"clusters": clusters}
	return all
}
