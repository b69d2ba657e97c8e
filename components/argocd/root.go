package argocd

import (
	"github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes"
	"github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/apiextensions"
	metav1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/meta/v1"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// The name that the Terraform bridge's examples use.
const rootName = "cluster-addons"

// nameLabel is the label by which a root selects the cluster where Argo CD runs.
const nameLabel = "cluster_name"

// root declares the ApplicationSet that syncs the add-ons' ApplicationSets. It selects only the cluster where
// Argo CD runs, so there is one root Application however many clusters are registered. The repository comes from
// that cluster's annotations, so a change of revision touches the Secret alone.
func root(ctx *pulumi.Context, name, namespace, cluster string, opts ...pulumi.ResourceOption) error {
	type object = map[string]any
	const repo = "{{.metadata.annotations.addons_repo_"
	spec := object{
		"goTemplate":        true,
		"goTemplateOptions": []any{"missingkey=error"},
		"syncPolicy":        object{"preserveResourcesOnDeletion": true},
		"generators":        []any{object{"clusters": object{"selector": object{"matchLabels": object{nameLabel: cluster}}}}},
		"template": object{
			"metadata": object{"name": rootName},
			"spec": object{
				"project": "default",
				"source": object{
					"repoURL":        repo + "url}}",
					"targetRevision": repo + "revision}}",
					"path":           repo + "basepath}}" + repo + "path}}",
					"directory":      object{"recurse": true, "exclude": "exclude/*"},
				},
				"destination": object{"server": "{{.server}}", "namespace": namespace},
				// No pruning: a wrong path or revision must not take every add-on away.
				"syncPolicy": object{"automated": object{"prune": false}},
			},
		},
	}
	_, err := apiextensions.NewCustomResource(ctx, name, &apiextensions.CustomResourceArgs{
		ApiVersion:  pulumi.String("argoproj.io/v1alpha1"),
		Kind:        pulumi.String("ApplicationSet"),
		Metadata:    metav1.ObjectMetaArgs{Name: pulumi.String(rootName), Namespace: pulumi.String(namespace)},
		OtherFields: kubernetes.UntypedArgs{"spec": spec},
	}, opts...)
	return err
}
