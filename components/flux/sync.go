package flux

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes"
	"github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/apiextensions"
	corev1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/core/v1"
	metav1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/meta/v1"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumix"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/fluxroot"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/target"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/kube"
)

const defaultNamespace = "flux-system"

// Sync says what Flux deploys to one cluster.
type Sync struct {
	// Target is the cluster where Flux runs: for a spoke, its hub. Required.
	Target *target.Target
	// Namespace is Flux's. The default is flux-system.
	Namespace string
	// Name is that of the cluster deployed to. It picks the cluster's own values. Required.
	Name string
	// Labels select the add-ons and the environment's values. None may be a secret.
	Labels pulumi.StringMapInput
	// Annotations are the cluster's facts, as in its cluster-metadata ConfigMap. None may be a secret.
	Annotations pulumi.StringMapInput
	// Catalog holds the add-ons that Labels select. The default is catalog.Builtin().
	Catalog *catalog.Catalog
	// Repos each get a GitRepository. Without addons there is no root Kustomization.
	Repos map[string]bridge.Repo
	// Credentials are for those of Repos that are private.
	Credentials map[string]pulumix.Input[Credential]
}

func (s Sync) cluster(spoke bool) fluxroot.Cluster {
	return fluxroot.Cluster{Name: s.Name, Namespace: cmp.Or(s.Namespace, defaultNamespace), Spoke: spoke, Catalog: s.Catalog}
}

func (s Sync) validate(knownHosts string) bridge.Problems {
	var ps bridge.Problems
	if s.Target == nil {
		ps.Addf("Target", "is required; make one with target.New")
	}
	kube.CheckLabel(&ps, "Namespace", cmp.Or(s.Namespace, defaultNamespace))
	kube.CheckLabel(&ps, "Name", s.Name)
	repos, private := slices.Sorted(maps.Keys(s.Repos)), slices.Sorted(maps.Keys(s.Credentials))
	for _, key := range repos {
		ps.Nest("Repos."+key, s.Repos[key].Validate())
	}
	ps.Nest("Repos", Spec{KnownHosts: knownHosts}.ValidateRepos(s.Repos, private))
	for _, key := range private {
		if !slices.Contains(repos, key) {
			ps.Addf("Credentials."+key, "is for no repository; %s", bridge.Suggest(key, repos))
		}
	}
	return ps
}

// A syncBuilder declares the objects of one cluster in Flux's namespace.
type syncBuilder struct {
	Sync
	ctx        *pulumi.Context
	name       string
	cluster    fluxroot.Cluster
	knownHosts string
	options    pulumi.ResourceOption
}

func (s syncBuilder) meta(name string) metav1.ObjectMetaArgs {
	return metav1.ObjectMetaArgs{Name: pulumi.String(name), Namespace: pulumi.String(s.cluster.Namespace)}
}

// declare creates the sources, and then the root. That comes after before too.
func (s syncBuilder) declare(before ...pulumi.Resource) error {
	for _, key := range slices.Sorted(maps.Keys(s.Repos)) {
		source, err := s.source(key)
		if err != nil {
			return err
		}
		before = append(before, source)
	}
	if _, ok := s.Repos[bridge.AddonsRepo]; !ok {
		return nil
	}
	spec := outputs.Apply2(outputs.Public("labels", s.Labels), outputs.Public("annotations", s.Annotations),
		func(labels, annotations map[string]string) (map[string]any, error) {
			return s.rootSpec(bridge.Metadata{Labels: labels, Annotations: annotations})
		})
	_, err := apiextensions.NewCustomResource(s.ctx, s.name+"-root", &apiextensions.CustomResourceArgs{
		ApiVersion:  pulumi.String("kustomize.toolkit.fluxcd.io/v1"),
		Kind:        pulumi.String("Kustomization"),
		Metadata:    s.meta(s.cluster.ObjectName(fluxroot.RootName)),
		OtherFields: kubernetes.UntypedArgs{"spec": pulumix.Cast[pulumi.MapOutput](spec)},
	}, s.options, pulumi.DependsOn(before))
	return err
}

func (s syncBuilder) rootSpec(given bridge.Metadata) (map[string]any, error) {
	c := s.cluster
	// The root's path is that of Repos, whether or not the caller publishes it, so a key in both is no problem.
	c.Metadata, _ = bridge.Cluster{Repos: s.Repos}.Metadata().Add(given)
	if err := append(given.Validate(), c.Validate()...).Err(); err != nil {
		return nil, err
	}
	return runtime.DefaultUnstructuredConverter.ToUnstructured(new(c.Root()))
}

func (s syncBuilder) source(key string) (pulumi.Resource, error) {
	repo, name := s.Repos[key].WithDefaults(key), s.cluster.SourceName(key)
	spec := map[string]any{"interval": "1m", "url": gitURL(repo.URL), "ref": fluxroot.GitRef(repo.Revision)}
	var before []pulumi.Resource
	if credential, private := s.Credentials[key]; private {
		data := pulumix.ApplyErr(credential, func(c Credential) (map[string]string, error) {
			var ps bridge.Problems
			ps.Nest("credentials.repos."+key, c.Validate(repo.URL))
			if outputs.IsUnknown(c) { // Base64 would hide the placeholder from MarkUnknown.
				return map[string]string{"unknown": outputs.Placeholder(outputs.TextForm, key)}, ps.Err()
			}
			return secretData(c, s.knownHosts), ps.Err()
		})
		// The SDK makes the data a Pulumi secret.
		secret, err := corev1.NewSecret(s.ctx, s.name+"-repo-"+key, &corev1.SecretArgs{
			Metadata: s.meta("repo-" + name),
			Data:     outputs.MarkUnknown[map[string]string](pulumix.Cast[pulumi.StringMapOutput](data)),
		}, s.options)
		if err != nil {
			return nil, err
		}
		before = append(before, secret)
		spec["secretRef"] = map[string]any{"name": "repo-" + name}
		// The kind of a credential is no secret.
		spec["provider"] = pulumi.Unsecret(pulumix.Cast[pulumi.StringOutput](pulumix.Apply(credential, provider)))
	} else if strings.HasPrefix(gitURL(repo.URL), "ssh://") {
		// No error: a new repository has the URL before it has a key, and should still plan.
		if err := s.ctx.Log.Warn(fmt.Sprintf("Flux cannot fetch the repository %s, which has an SSH URL, until "+
			"credentials.repos.%[1]s.sshPrivateKey and gitops.flux.knownHosts are set", key), nil); err != nil {
			return nil, err
		}
	}
	return apiextensions.NewCustomResource(s.ctx, s.name+"-source-"+key, &apiextensions.CustomResourceArgs{
		ApiVersion:  pulumi.String("source.toolkit.fluxcd.io/v1"),
		Kind:        pulumi.String("GitRepository"),
		Metadata:    s.meta(name),
		OtherFields: kubernetes.UntypedArgs{"spec": spec},
	}, s.options, pulumi.DependsOn(before))
}
