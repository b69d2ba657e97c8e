package cluster

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/deepmerge"
)

func (g NodeGroup) bottlerocketTOML(cluster *bootstrap) (string, error) {
	kubernetes := map[string]any{}
	for field, value := range g.kubeletConfig() {
		kubernetes[kubeletFields[field].bottlerocket] = value
	}
	if cluster != nil {
		labels, taints := map[string]any{}, map[string][]string{}
		for key, value := range g.Labels {
			labels[key] = value
		}
		for _, t := range g.Taints {
			taints[t.Key] = append(taints[t.Key], t.Value+":"+t.Effect)
		}
		kubernetes["cluster-name"], kubernetes["api-server"], kubernetes["cluster-certificate"] = cluster.name, cluster.endpoint, cluster.certificateAuthority
		kubernetes["node-labels"], kubernetes["node-taints"] = labels, taints
		if kubernetes["cluster-dns-ip"] == nil {
			kubernetes["cluster-dns-ip"] = cluster.dnsAddress()
		}
	}
	settings, own := map[string]any{}, forTOML("", g.Bottlerocket).(map[string]any)
	if len(kubernetes) > 0 {
		settings["kubernetes"] = forTOML("", kubernetes)
	}
	var text strings.Builder
	encoder := toml.NewEncoder(&text)
	encoder.Indent = ""
	err := encoder.Encode(map[string]any{"settings": deepmerge.Maps(settings, own)})
	return text.String(), err
}

// forTOML returns a copy of the value of key in the types that Bottlerocket insists on: JSON made every number a
// float, and people leave sysctl's values unquoted.
func forTOML(key string, value any) any {
	switch value := value.(type) {
	case float64:
		if value == math.Trunc(value) {
			return int64(value)
		}
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = forTOML("", item)
		}
		return items
	case map[string]any:
		entries := make(map[string]any, len(value))
		for name, entry := range value {
			if entries[name] = forTOML(name, entry); key == "sysctl" {
				entries[name] = scalarText(entry)
			}
		}
		return entries
	}
	return value
}

func (g NodeGroup) validateBottlerocket(ps *bridge.Problems) {
	if !g.bottlerocket() {
		if len(g.Bottlerocket) > 0 {
			ps.Addf("bottlerocket", "is for os bottlerocket, and this group runs %s; set os, or remove it", g.OS)
		}
		return
	}
	if len(g.PreBootstrap) > 0 {
		ps.Addf("preBootstrap", "needs a shell, and Bottlerocket has none; use bootstrap-containers or bootstrap-commands under bottlerocket")
	}
	for _, key := range slices.Sorted(maps.Keys(g.Bottlerocket)) {
		if head, _, dotted := strings.Cut(key, "."); dotted {
			ps.Addf("bottlerocket."+key, "is one key with a dot in it; nest it under %s", head)
		} else if g.AMI == "" {
			checkMergeable(ps, "bottlerocket."+key, key, g.Bottlerocket[key])
		}
	}
}

// checkMergeable reports the TOML that EKS documents it cannot merge with its own.
func checkMergeable(ps *bridge.Problems, path, key string, value any) {
	const remedy = "which EKS cannot merge into its own user data; avoid it, or set ami, so that EKS merges nothing"
	switch value := value.(type) {
	case string:
		if strings.Contains(key+value, `"`) {
			ps.Addf(path, "holds a double quote, "+remedy)
		}
	case []any:
		for _, item := range value {
			checkMergeable(ps, path, key, item)
		}
	case map[string]any:
		if strings.ContainsAny(key, "./: ") {
			ps.Addf(path, "is a table whose name needs quotes, "+remedy)
		}
		for _, name := range slices.Sorted(maps.Keys(value)) {
			checkMergeable(ps, path+"."+name, name, value[name])
		}
	}
}
