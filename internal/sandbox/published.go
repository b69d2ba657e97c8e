package sandbox

import (
	"cmp"
	"context"
)

// An Object is a published ConfigMap or Secret, as the API server has it.
type Object struct {
	Kind     string `json:"kind"`
	Metadata struct {
		Namespace   string            `json:"namespace"`
		Name        string            `json:"name"`
		UID         string            `json:"uid"`
		Labels      map[string]string `json:"labels,omitempty"`
		Annotations map[string]string `json:"annotations,omitempty"`
	} `json:"metadata"`
	// Data is left empty for a Secret.
	Data map[string]string `json:"data,omitempty"`
}

// Published returns the bridge's ConfigMaps in the GitOps engine's namespace, and then the cluster's Argo CD Secret.
// A spoke's Secret is on its hub, so it is found only if the two were opened as a [Fleet].
func (s *Stack) Published(ctx context.Context) ([]Object, error) {
	if s.inCode && !s.Cluster.Exists() {
		return []Object{}, nil
	}
	var configMaps, secrets struct{ Items []Object }
	if err := s.Cluster.Get(ctx, &configMaps, "configmaps", s.scope(), "--selector", "gitops-bridge=true"); err != nil {
		return nil, err
	}
	hub, selector := cmp.Or(s.hub, s), "argocd.argoproj.io/secret-type=cluster"
	if s.settings.nameInFleet != "" {
		selector += ",cluster_name=" + s.settings.nameInFleet
	}
	if err := hub.Cluster.Get(ctx, &secrets, "secrets", hub.scope(), "--selector", selector); err != nil {
		return nil, err
	}
	for i := range secrets.Items {
		secrets.Items[i].Data = nil
	}
	return append(configMaps.Items, secrets.Items...), nil
}

// scope is kubectl's flag for where the stack publishes.
func (s *Stack) scope() string {
	if s.inCode {
		return "--all-namespaces"
	}
	return "--namespace=" + s.settings.namespace
}
