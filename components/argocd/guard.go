package argocd

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/kube"
)

// A guard looks at the cluster just before a Secret is written. The provider is not enough: before 4.29 it takes over
// an object that exists, and none knows that two Secrets with one server stop Argo CD's merge generators.
type guard struct {
	installation
	ctx     *pulumi.Context
	cluster *Cluster
	secret  string
	data    pulumi.StringMapOutput
	// scope and byARN tell the keys of data while a preview does not know it.
	scope Scope
	byARN bool
}

// content is a Secret's labels, annotations and data. What a preview does not know is nil.
type content struct{ labels, annotations, data map[string]string }

func (g *guard) wanted() content {
	ctx := g.ctx.Context()
	return content{
		outputs.Known[map[string]string](ctx, g.cluster.Labels),
		outputs.Known[map[string]string](ctx, g.cluster.Annotations),
		outputs.Known[map[string]string](ctx, g.data),
	}
}

func (g *guard) id() string { return g.namespace + "/" + g.secret }

func (g *guard) warn(format string, args ...any) error {
	return g.ctx.Log.Warn(fmt.Sprintf(format, args...), &pulumi.LogArgs{Resource: g.cluster})
}

func (g *guard) hooks(name string) (pulumi.ResourceOption, error) {
	// Only a creation has no old inputs.
	hook, err := g.ctx.RegisterResourceHook(name+": checking Secret "+g.id(), func(args *pulumi.ResourceHookArgs) error {
		return g.check(len(args.OldInputs) == 0)
	}, &pulumi.ResourceHookOptions{OnDryRun: true})
	hooks := []*pulumi.ResourceHook{hook}
	return pulumi.ResourceHooks(&pulumi.ResourceHookBinding{BeforeCreate: hooks, BeforeUpdate: hooks}), err
}

func (g *guard) check(creating bool) error {
	r, err := g.open(g.ctx)
	if r == nil && err == nil && creating && g.cluster.adopt != nil {
		return g.warn("gitops.adopt: this preview cannot read Secret %s, so the update compares its keys, before it writes. "+
			"To see them here, run it as someone who may read Secrets in that namespace", g.id())
	}
	if r == nil {
		return err
	}
	live, err := r.get(g.ctx.Context(), g.namespace, g.secret)
	if err != nil {
		return err
	}
	wanted := g.wanted()
	if creating && live != nil && g.cluster.adopt == nil {
		return fmt.Errorf("there is a Secret %s already, for server %s, and this stack does not own it. If it is another cluster's, change "+
			"this one's name (gitops.name). If it is this cluster's, from Terraform or from an earlier stack, adopt it (gitops.adopt). "+
			"If you renamed the component, give it an alias. If an interrupted run left it on a cluster that the stack builds, "+
			"it has no workloads yet: delete it with kubectl, and run again", g.id(), live.data()["server"])
	}
	if err := g.claim(r, wanted); err != nil {
		return err
	}
	switch {
	case creating && g.cluster.adopt != nil:
		return g.adopt(r, live, g.withForecast(wanted))
	case live != nil:
		return g.reportEdits(live, wanted)
	}
	return nil
}

// claim fails if another Secret has the cluster's name or server.
func (g *guard) claim(r *clusterSecrets, wanted content) error {
	data := wanted.data
	if data == nil {
		data = map[string]string{"name": g.cluster.name}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.written[g.secret] {
		return fmt.Errorf("this program writes Secret %s twice; give each cluster its own name", g.id())
	}
	r.written[g.secret] = true
	for _, c := range claims(data) {
		if c.value == "" {
			continue
		}
		for _, owner := range r.owners[c] {
			if owner != g.secret {
				return fmt.Errorf("cluster %s would have the %s %s, which Secret %s/%s has already, and Argo CD cannot tell two such "+
					"clusters apart. If that Secret is this cluster's, keep its name (gitops.name) or adopt it (gitops.adopt); "+
					"if it is stale, delete it, which deletes its Applications", g.cluster.name, c.key, c.value, g.namespace, owner)
			}
		}
		r.owners[c] = append(r.owners[c], g.secret)
	}
	return nil
}

// reportEdits names the keys that someone else has changed, which the API server will not let the provider overwrite.
func (g *guard) reportEdits(live *liveSecret, wanted content) error {
	var edits []string
	compare := func(section string, now, want map[string]string) {
		for _, key := range slices.Sorted(maps.Keys(want)) {
			if now[key] == want[key] {
				continue
			}
			for _, entry := range kube.Managers(live.ManagedFields, section, key) {
				if !strings.HasPrefix(entry.Manager, "pulumi-kubernetes") {
					edits = append(edits, key+" (by "+entry.Manager+")")
				}
			}
		}
	}
	compare("labels", live.Labels, wanted.labels)
	compare("annotations", live.Annotations, wanted.annotations)
	compare("data", live.data(), wanted.data)
	if len(edits) == 0 {
		return nil
	}
	return g.warn("Secret %s was edited: %s. If that stops this run with a field conflict, put the stack's values back with "+
		"`PULUMI_K8S_ENABLE_PATCH_FORCE=true pulumi up --refresh`, or put the edits in the settings", g.id(), strings.Join(edits, ", "))
}
