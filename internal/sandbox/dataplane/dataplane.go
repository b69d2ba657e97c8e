package dataplane

import (
	"context"
	"errors"
	"log"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
)

// Compute is what a cluster has to run pods on.
type Compute struct {
	// Nodes are those of its node groups.
	Nodes []*corev1.Node
	// DaemonSets names those in kube-system that take a pod's place on each of those that run Linux.
	DaemonSets []string
	// Launch returns a node to start for a pod that fits none, or nil. The node has a GenerateName. Launch may be nil.
	Launch func(*corev1.Pod) *corev1.Node
}

// A DataPlane is the nodes of one cluster.
type DataPlane struct {
	client                    kubernetes.Interface
	pods, nodes, services     cache.Store
	ingresses, ingressClasses cache.Store
	changed                   chan struct{}

	mu      sync.Mutex // guards all below
	compute Compute
	// registered has the nodes of compute as they were last written, and daemonSets the names of those that were made.
	registered map[string]*corev1.Node
	daemonSets map[string]bool
	// launched has, by node, the pod for which it was started.
	launched     map[string]types.UID
	podAddresses int
}

// Start returns a data plane with no nodes, which works until ctx ends.
func Start(ctx context.Context, kubeconfigFile string) (*DataPlane, error) {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfigFile)
	if err != nil {
		return nil, err
	}
	config.QPS, config.UserAgent, config.ContentType = -1, "kubelet", runtime.ContentTypeProtobuf
	d := &DataPlane{
		changed:    make(chan struct{}, 1),
		registered: map[string]*corev1.Node{}, daemonSets: map[string]bool{}, launched: map[string]types.UID{},
	}
	if d.client, err = kubernetes.NewForConfig(config); err != nil {
		return nil, err
	}
	core, networking := d.client.CoreV1().RESTClient(), d.client.NetworkingV1().RESTClient()
	d.pods = d.watch(ctx, core, "pods", &corev1.Pod{})
	d.nodes = d.watch(ctx, core, "nodes", &corev1.Node{})
	d.services = d.watch(ctx, core, "services", &corev1.Service{})
	d.ingresses = d.watch(ctx, networking, "ingresses", &networkingv1.Ingress{})
	d.ingressClasses = d.watch(ctx, networking, "ingressclasses", &networkingv1.IngressClass{})
	go d.run(ctx)
	return d, nil
}

// Set returns once the cluster's nodes are those of c.
func (d *DataPlane) Set(ctx context.Context, c Compute) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	defer d.wake()
	d.compute = c
	return errors.Join(d.syncDaemonSets(ctx), d.syncNodes(ctx))
}

func (d *DataPlane) watch(ctx context.Context, group cache.Getter, resource string, example runtime.Object) cache.Store {
	store, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(group, resource, "", fields.Everything()),
		ObjectType:    example,
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc: func(any) { d.wake() }, UpdateFunc: func(_, _ any) { d.wake() }, DeleteFunc: func(any) { d.wake() },
		},
	})
	go informer.RunWithContext(ctx)
	return store
}

func (d *DataPlane) wake() {
	select {
	case d.changed <- struct{}{}:
	default:
	}
}

func (d *DataPlane) run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-d.changed:
		}
		if err := d.reconcile(ctx); err != nil && ctx.Err() == nil {
			log.Printf("reporting on pods: %v", err)
			time.AfterFunc(time.Second, d.wake)
		}
	}
}

func (d *DataPlane) reconcile(ctx context.Context) (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	pods := listOf[*corev1.Pod](d.pods)
	for _, pod := range pods {
		err = errors.Join(err, unlessStale(d.syncPod(ctx, pod)))
	}
	for _, service := range listOf[*corev1.Service](d.services) {
		err = errors.Join(err, unlessStale(d.syncLoadBalancer(ctx, service)))
	}
	for _, ingress := range listOf[*networkingv1.Ingress](d.ingresses) {
		err = errors.Join(err, unlessStale(d.syncIngress(ctx, ingress)))
	}
	return errors.Join(err, d.removeIdleNodes(ctx, pods))
}

func listOf[T any](store cache.Store) (objects []T) {
	for _, object := range store.List() {
		objects = append(objects, object.(T))
	}
	return objects
}

// unlessStale drops the error of a write that came too late. The change that beat it brings another round.
func unlessStale(err error) error {
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) || apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}
