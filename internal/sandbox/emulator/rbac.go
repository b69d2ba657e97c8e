package emulator

import (
	"context"
	"net/http"
	"path"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/jsonhttp"
)

const (
	rbacAPI       = "/apis/rbac.authorization.k8s.io/v1"
	adminViewRole = "eks:admin-view"
)

// clusterRoles gives each access policy its rights. These are the parts that Kubernetes builds
// admin, edit and view from: like EKS's policies, they do not grow when a chart adds to those roles.
var clusterRoles = map[string][]string{
	"AmazonEKSClusterAdminPolicy": {"cluster-admin"},
	"AmazonEKSAdminPolicy":        {"system:aggregate-to-admin", "system:aggregate-to-edit", "system:aggregate-to-view"},
	"AmazonEKSEditPolicy":         {"system:aggregate-to-edit", "system:aggregate-to-view"},
	"AmazonEKSViewPolicy":         {"system:aggregate-to-view"},
	"AmazonEKSAdminViewPolicy":    {adminViewRole},
	autoNodePolicy:                {}, // No kubelet runs to use its rights.
}

// group is the Kubernetes group that has the rights of the entry's policies.
func (e *accessEntry) group() string { return "eks:access-entry:" + e.id }

// binding gives a group a cluster role, in one namespace or in all.
type binding struct{ group, role, namespace string }

func (b binding) name() string { return b.group + ":" + b.role }

func (b binding) collection() string {
	if b.namespace == "" {
		return rbacAPI + "/clusterrolebindings"
	}
	return rbacAPI + "/namespaces/" + b.namespace + "/rolebindings"
}

// syncAccess makes the cluster's bindings match its access entries.
func (c *cluster) syncAccess(ctx context.Context) {
	var namespaces metav1.PartialObjectMetadataList
	abortOn(c.plane.Admin.Call(ctx, http.MethodGet, "/api/v1/namespaces?fieldSelector=status.phase%3DActive", nil, &namespaces))
	wanted := map[binding]string{}
	for _, e := range c.entries {
		for _, p := range e.policies {
			for _, role := range clusterRoles[path.Base(p.ARN)] {
				if p.Scope.Type == "cluster" {
					wanted[binding{e.group(), role, ""}] = ""
				}
				for _, pattern := range p.Scope.Namespaces {
					for _, namespace := range namespaces.Items {
						if glob(pattern, namespace.Name) {
							wanted[binding{e.group(), role, namespace.Name}] = string(namespace.UID)
						}
					}
				}
			}
		}
	}
	c.rebind(ctx, wanted)
}

// rebind takes deleting what does not exist, and creating what does, as done.
func (c *cluster) rebind(ctx context.Context, wanted map[binding]string) {
	for b, uid := range c.bound {
		if wantedUID, ok := wanted[b]; !ok || wantedUID != uid {
			abortOn(jsonhttp.Unless(http.StatusNotFound, c.plane.Admin.Call(ctx, http.MethodDelete, b.collection()+"/"+b.name(), nil, nil)))
			delete(c.bound, b)
		}
	}
	for b, uid := range wanted {
		if _, ok := c.bound[b]; !ok {
			c.bind(ctx, b)
			c.bound[b] = uid
		}
	}
}

func (c *cluster) bind(ctx context.Context, b binding) {
	type object = map[string]any
	create := func(collection string, o object) {
		abortOn(jsonhttp.Unless(http.StatusConflict, c.plane.Admin.Call(ctx, http.MethodPost, collection, o, nil)))
	}
	if b.role == adminViewRole {
		create(rbacAPI+"/clusterroles", object{
			"metadata": object{"name": adminViewRole},
			"rules":    []map[string][]string{{"apiGroups": {"*"}, "resources": {"*"}, "verbs": {"get", "list", "watch"}}},
		})
	}
	create(b.collection(), object{
		"metadata": object{"name": b.name()},
		"roleRef":  object{"kind": "ClusterRole", "name": b.role},
		"subjects": []object{{"kind": "Group", "name": b.group}},
	})
}
