package argocd

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/k8s"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/target"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
)

var secrets = schema.GroupVersionResource{Version: "v1", Resource: "secrets"}

// installation is where one Argo CD keeps its clusters.
type installation struct {
	target    *target.Target
	namespace string
}

// A clusterSecrets is the clusters of an installation. It is listed once in a run, however many clusters the stack has.
type clusterSecrets struct {
	client dynamic.Interface

	mu sync.Mutex
	// owners gives the Secrets that have a name or a server: those that were there, and those of this run.
	owners map[claim][]string
	// written are the Secrets that this run writes.
	written map[string]bool
}

type claim struct{ key, value string }

// clusterSecretsCache holds those of each installation in which a hook has run.
var clusterSecretsCache memo.Cache

// open returns nil in a preview that cannot reach the installation yet. The update then checks.
func (p installation) open(ctx *pulumi.Context) (*clusterSecrets, error) {
	r, err := memo.Try(&clusterSecretsCache, p, func() (*clusterSecrets, error) { return p.list(ctx) })
	if err != nil && ctx.DryRun() {
		return nil, nil
	}
	return r, err
}

func (p installation) list(ctx *pulumi.Context) (*clusterSecrets, error) {
	kubeconfig := outputs.Known[string](ctx.Context(), p.target.Kubeconfig)
	if own := k8s.ForecastOf(ctx).Kubeconfig; kubeconfig == "" && own != nil {
		kubeconfig = outputs.Known[string](ctx.Context(), own)
	}
	if kubeconfig == "" {
		return nil, nil
	}
	client, err := k8s.Connect(ctx, kubeconfig)
	if err != nil {
		return nil, err
	}
	list, err := client.Resource(secrets).Namespace(p.namespace).List(ctx.Context(), metav1.ListOptions{LabelSelector: bridge.SecretTypeLabel + "=cluster"})
	if err != nil {
		return nil, fmt.Errorf("listing Argo CD's clusters in namespace %s, so as to overwrite none: %w", p.namespace, err)
	}
	r := &clusterSecrets{client: client, owners: map[claim][]string{}, written: map[string]bool{}}
	for i := range list.Items {
		secret, err := decodeSecret(&list.Items[i])
		if err != nil {
			return nil, err
		}
		for _, c := range claims(secret.data()) {
			r.owners[c] = append(r.owners[c], secret.Name)
		}
	}
	return r, nil
}

func claims(data map[string]string) []claim {
	return []claim{{"name", data["name"]}, {"server", serverKey(data["server"])}}
}

// serverKey makes the spellings of one address equal.
func serverKey(server string) string {
	if !strings.HasPrefix(server, "https://") {
		return server
	}
	host, path, _ := strings.Cut(strings.TrimPrefix(server, "https://"), "/")
	return strings.TrimRight("https://"+strings.TrimSuffix(strings.ToLower(host), ":443")+"/"+path, "/")
}

type liveSecret struct {
	metav1.ObjectMeta `json:"metadata"`
	Data              map[string][]byte `json:"data"`
}

func decodeSecret(object *unstructured.Unstructured) (*liveSecret, error) {
	encoded, err := object.MarshalJSON()
	if err != nil {
		return nil, err
	}
	secret := &liveSecret{}
	return secret, json.Unmarshal(encoded, secret)
}

func (s *liveSecret) data() map[string]string {
	data := map[string]string{}
	for key, value := range s.Data {
		data[key] = string(value)
	}
	return data
}

// get returns nil if there is no such Secret.
func (r *clusterSecrets) get(ctx context.Context, namespace, name string) (*liveSecret, error) {
	object, err := r.client.Resource(secrets).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("reading Secret %s/%s: %w", namespace, name, err)
	}
	return decodeSecret(object)
}
