package target

import (
	"errors"
	"slices"

	"sigs.k8s.io/yaml"
)

const noFallback = "pass the text of the cluster's kubeconfig: the current kubectl context is never used"

// checkKubeconfig refuses what would make the provider fall back to the user's own cluster.
// Its errors quote nothing, since a kubeconfig may hold credentials.
func checkKubeconfig(text string) error {
	type context struct {
		Name    string
		Context struct{ Cluster string }
	}
	type cluster struct {
		Name    string
		Cluster struct{ Server string }
	}
	var config struct {
		Current  string `json:"current-context"`
		Contexts []context
		Clusters []cluster
	}
	if err := yaml.Unmarshal([]byte(text), &config); err != nil || len(config.Clusters) == 0 {
		return errors.New("the kubeconfig is empty or lists no cluster; " + noFallback)
	}
	current := slices.IndexFunc(config.Contexts, func(c context) bool { return c.Name == config.Current })
	if config.Current == "" || current < 0 {
		return errors.New("the kubeconfig's current-context names none of its contexts; set it")
	}
	if !slices.ContainsFunc(config.Clusters, func(c cluster) bool {
		return c.Name == config.Contexts[current].Context.Cluster && c.Cluster.Server != ""
	}) {
		return errors.New("the kubeconfig's current context has no cluster with a server; add one")
	}
	return nil
}
