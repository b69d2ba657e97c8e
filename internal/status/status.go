package status

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/kube"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
)

// A Report is the state of one stack's bridge. It holds no credential.
type Report struct {
	// Drifted is whether any object is missing or differs.
	Drifted      bool          `json:"drifted"`
	Objects      []Object      `json:"objects"`
	Applications []Application `json:"applications"`
	NodeGroups   []NodeGroup   `json:"nodeGroups"`
	NotChecked   []string      `json:"notChecked"`
}

// An Object is a published Secret or ConfigMap.
type Object struct {
	// Cluster is the one that holds it: for a spoke's Secret, the hub.
	Cluster   string `json:"cluster"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Keys is how many labels, annotations and data keys were published.
	Keys    int     `json:"keys"`
	Missing bool    `json:"missing"`
	Drift   []Drift `json:"drift"`
}

// A cluster is an API server, with what the stack wrote there.
type cluster struct {
	name    string
	client  dynamic.Interface
	objects []published
	// engineIsElsewhere is set for a spoke.
	engineIsElsewhere bool
}

// Read compares the objects in a stack's exported state with the live ones. It writes nothing.
func Read(ctx context.Context, state []byte) (*Report, error) {
	var exported struct {
		Deployment struct{ Resources []resource }
	}
	if err := decodeWithSecrets(state, &exported); err != nil {
		return nil, err
	}
	objects, err := readPublished(exported.Deployment.Resources)
	if err != nil {
		return nil, err
	}
	if len(objects) == 0 {
		return nil, errors.New("the stack has published nothing yet; run `pulumi up`")
	}
	clusters, err := connect(objects)
	if err != nil {
		return nil, err
	}
	r := &Report{Applications: []Application{}, NotChecked: []string{}, NodeGroups: nodeGroups(exported.Deployment.Resources, time.Now())}
	for _, c := range clusters {
		for _, p := range c.objects {
			object, err := c.inspect(ctx, p)
			if err != nil {
				return nil, fmt.Errorf("%s %s/%s on cluster %s cannot be read; status needs the credentials and the network path of `pulumi up`: %s",
					p.kind, object.Namespace, object.Name, c.name, redact.Text(err.Error()))
			}
			r.Objects = append(r.Objects, object)
			r.Drifted = r.Drifted || object.Missing || len(object.Drift) > 0
		}
		c.engineIsElsewhere = len(clusters) > 1 && c.isOwn()
		if slices.ContainsFunc(objects, published.isClusterSecret) {
			r.addArgoCD(ctx, c)
		} else {
			r.addFlux(ctx, c)
		}
	}
	slices.SortFunc(r.Objects, func(a, b Object) int {
		return cmp.Or(cmp.Compare(b.Kind, a.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Cluster, b.Cluster))
	})
	slices.SortFunc(r.Applications, func(a, b Application) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return r, nil
}

func connect(objects []published) ([]*cluster, error) {
	var clusters []*cluster
	byKubeconfig := map[string]*cluster{}
	for _, p := range objects {
		if byKubeconfig[p.kubeconfig] == nil {
			client, name, err := kube.Connect(p.kubeconfig, nil)
			if err != nil {
				// The parser's message may quote the kubeconfig.
				return nil, fmt.Errorf("the kubeconfig that wrote %s %s cannot be used from here; check that the files it names exist", p.kind, p.Metadata.Name)
			}
			c := &cluster{name: name, client: client}
			byKubeconfig[p.kubeconfig], clusters = c, append(clusters, c)
		}
		byKubeconfig[p.kubeconfig].objects = append(byKubeconfig[p.kubeconfig].objects, p)
	}
	return clusters, nil
}

func (c *cluster) inspect(ctx context.Context, p published) (Object, error) {
	o := Object{Cluster: c.name, Kind: p.kind, Namespace: cmp.Or(p.Metadata.Namespace, "default"), Name: p.Metadata.Name, Drift: []Drift{}}
	kind := schema.GroupVersionResource{Version: "v1", Resource: strings.ToLower(p.kind) + "s"}
	object, err := c.client.Resource(kind).Namespace(o.Namespace).Get(ctx, o.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		o.Missing = true
		o.Keys, _ = compare(p, contents{}, nil)
		return o, nil
	} else if err != nil {
		return o, err
	}
	var live contents
	if err := convert(object, &live); err != nil {
		return o, err
	}
	if p.kind == secret {
		live.decodeData()
	}
	o.Keys, o.Drift = compare(p, live, object.GetManagedFields())
	return o, nil
}

func convert(object *unstructured.Unstructured, into any) error {
	text, err := json.Marshal(object.Object)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}
