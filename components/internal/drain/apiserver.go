package drain

import (
	"context"
	"encoding/json"
	"fmt"
	"path"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
)

const fieldManager = "gitops-bridge-drain"

// A kind is a resource with the versions in which a cluster may serve it, the newest first.
type kind struct {
	group, resource string
	versions        []string
}

// An apiServer is a cluster, or one namespace of it.
type apiServer struct {
	client    dynamic.Interface
	namespace string
	// deleted holds the UID of the first object that was deleted under each name.
	deleted map[string]types.UID
}

func newAPIServer(client dynamic.Interface, namespace string) *apiServer {
	return &apiServer{client, namespace, map[string]types.UID{}}
}

// An object is one that was listed.
type object struct {
	unstructured.Unstructured
	api dynamic.ResourceInterface
}

// list returns the objects of some kinds, in that order. A kind that the cluster does not serve has none.
func (a *apiServer) list(ctx context.Context, options metav1.ListOptions, kinds ...kind) ([]object, error) {
	var found []object
	for _, k := range kinds {
		for _, version := range k.versions {
			api := a.client.Resource(schema.GroupVersionResource{Group: k.group, Version: version, Resource: k.resource})
			list, err := api.Namespace(a.namespace).List(ctx, options)
			if apierrors.IsNotFound(err) {
				continue
			} else if err != nil {
				return nil, fmt.Errorf("listing %s: %w", k.resource, err)
			}
			for _, item := range list.Items {
				found = append(found, object{item, api.Namespace(item.GetNamespace())})
			}
			break
		}
	}
	return found, nil
}

func named(name string) metav1.ListOptions {
	return metav1.ListOptions{FieldSelector: "metadata.name=" + name}
}

func (o object) String() string { return o.GetKind() + " " + path.Join(o.GetNamespace(), o.GetName()) }

func (o object) text(fields ...string) string {
	text, _, _ := unstructured.NestedString(o.Object, fields...)
	return text
}

// patch merges value into the object at a path.
func (o object) patch(ctx context.Context, value any, fields ...string) error {
	patch := map[string]any{}
	if err := unstructured.SetNestedField(patch, value, fields...); err != nil {
		return err
	}
	body, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	_, err = o.api.Patch(ctx, o.GetName(), types.MergePatchType, body, metav1.PatchOptions{FieldManager: fieldManager})
	return o.failure("changing", err)
}

// delete begins the object's deletion. Its finalizers stay: each stands for something that a controller has yet to remove.
func (o object) delete(ctx context.Context) error {
	if o.GetDeletionTimestamp() != nil {
		return nil
	}
	return o.failure("deleting", o.api.Delete(ctx, o.GetName(), *metav1.NewPreconditionDeleteOptions(string(o.GetUID()))))
}

func (o object) failure(doing string, err error) error {
	if err == nil || apierrors.IsNotFound(err) {
		return nil
	}
	return fmt.Errorf("%s %s: %w", doing, o, err)
}
