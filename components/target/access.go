package target

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/k8s"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
)

// accessTimeout is well above the "several seconds" that EKS gives for an access entry to take effect.
const accessTimeout = 90 * time.Second

// awaitAccessHook holds the provider back until the cluster honours a new kubeconfig. IAM roles, access entries and their
// policies each take effect some time after they are created, and a provider that is refused at first does not try again.
func (t *Target) awaitAccessHook(ctx *pulumi.Context) (pulumi.ResourceOption, error) {
	if len(t.ready) == 0 { // Then nothing in this program grants the access.
		return pulumi.Composite(), nil
	}
	hook, err := ctx.RegisterResourceHook(t.name+": waiting for access", func(args *pulumi.ResourceHookArgs) error {
		if args.NewInputs["kubeconfig"].DeepEquals(args.OldInputs["kubeconfig"]) {
			return nil
		}
		client, err := k8s.Connect(ctx, outputs.Known[string](ctx.Context(), t.Kubeconfig))
		if err == nil {
			err = awaitAccess(ctx.Context(), client, len(t.existing) == len(builtinNamespaces), accessTimeout, 2*time.Second)
		}
		if err == nil {
			return nil
		}
		// The kubeconfig may still be enough for what is written through it.
		return ctx.Log.Warn(fmt.Sprintf("checking access to the cluster: %v", err), &pulumi.LogArgs{Resource: t})
	}, nil)
	hooks := []*pulumi.ResourceHook{hook}
	return pulumi.ResourceHooks(&pulumi.ResourceHookBinding{BeforeCreate: hooks, BeforeUpdate: hooks}), err
}

var accessReviews = schema.GroupVersionResource{Group: "authorization.k8s.io", Version: "v1", Resource: "selfsubjectaccessreviews"}

// awaitAccess asks until the cluster knows the caller and, if it is to write namespaces, lets it.
func awaitAccess(ctx context.Context, client dynamic.Interface, writesNamespaces bool, timeout, pause time.Duration) error {
	review := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "authorization.k8s.io/v1", "kind": "SelfSubjectAccessReview",
		"spec": map[string]any{"resourceAttributes": map[string]any{"verb": "patch", "resource": "namespaces"}},
	}}
	for deadline := time.Now().Add(timeout); ; time.Sleep(pause) {
		answer, err := client.Resource(accessReviews).Create(ctx, review, metav1.CreateOptions{})
		if err == nil && writesNamespaces {
			if allowed, _, _ := unstructured.NestedBool(answer.Object, "status", "allowed"); !allowed {
				err = errors.New("the kubeconfig may not write namespaces")
			}
		}
		// Time does not mend a cluster that cannot be reached.
		if _, unreachable := errors.AsType[*net.OpError](err); err == nil || unreachable || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
}
