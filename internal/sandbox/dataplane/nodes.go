package dataplane

import (
	"context"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
)

// syncNodes registers the new nodes before it removes the old, so that their pods have somewhere to go.
func (d *DataPlane) syncNodes(ctx context.Context) error {
	gone := maps.Clone(d.registered)
	for _, node := range d.compute.Nodes {
		var err error
		if old := d.registered[node.Name]; old == nil {
			err = d.register(ctx, node)
		} else if !reflect.DeepEqual(old, node) {
			err = d.relabel(ctx, old, node)
		}
		if unlessStale(err) != nil {
			return err
		}
		d.registered[node.Name] = node
		delete(gone, node.Name)
	}
	return d.remove(ctx, slices.Collect(maps.Keys(gone))...)
}

func (d *DataPlane) register(ctx context.Context, node *corev1.Node) error {
	node = node.DeepCopy()
	node.Labels[corev1.LabelHostname] = node.Name
	node.Status.Conditions = []corev1.NodeCondition{{
		Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady", Message: NoContainers,
		LastHeartbeatTime: metav1.Now(), LastTransitionTime: metav1.Now(),
	}}
	_, err := d.client.CoreV1().Nodes().Create(ctx, node, metav1.CreateOptions{})
	return err
}

// relabel keeps the labels and taints that others have put on the node.
func (d *DataPlane) relabel(ctx context.Context, old, next *corev1.Node) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := d.client.CoreV1().Nodes().Get(ctx, next.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		for key := range old.Labels {
			delete(live.Labels, key)
		}
		for key, value := range next.Labels {
			metav1.SetMetaDataLabel(&live.ObjectMeta, key, value)
		}
		for _, own := range slices.Concat(old.Spec.Taints, next.Spec.Taints) {
			live.Spec.Taints = slices.DeleteFunc(live.Spec.Taints, func(t corev1.Taint) bool { return own.MatchTaint(&t) })
		}
		live.Spec.Taints = append(live.Spec.Taints, next.Spec.Taints...)
		_, err = d.client.CoreV1().Nodes().Update(ctx, live, metav1.UpdateOptions{})
		return err
	})
}

// remove takes the nodes' pods along, which Kubernetes would do only after a minute.
func (d *DataPlane) remove(ctx context.Context, names ...string) error {
	for _, name := range names {
		if err := d.client.CoreV1().Nodes().Delete(ctx, name, metav1.DeleteOptions{}); unlessStale(err) != nil {
			return err
		}
	}
	for _, name := range names {
		pods, err := d.client.CoreV1().Pods("").List(ctx, metav1.ListOptions{FieldSelector: "spec.nodeName=" + name})
		if err != nil {
			return err
		}
		for i := range pods.Items {
			if err := d.deletePod(ctx, &pods.Items[i]); unlessStale(err) != nil {
				return err
			}
		}
		delete(d.registered, name)
		delete(d.launched, name)
	}
	return nil
}

// launchFor gives a pod that the scheduler has found no node for one of its own, if the cluster starts any.
func (d *DataPlane) launchFor(ctx context.Context, pod *corev1.Pod) error {
	unschedulable := slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Reason == corev1.PodReasonUnschedulable })
	// No claim is ever bound, so another node would not help.
	hasClaim := slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil || v.Ephemeral != nil })
	if !unschedulable || hasClaim || ofDaemonSet(pod) || d.compute.Launch == nil {
		return nil
	}
	node := d.compute.Launch(pod)
	if node == nil {
		return nil
	}
	node.Name, node.GenerateName = node.GenerateName+string(pod.UID[:8]), ""
	d.launched[node.Name] = pod.UID
	if err := d.register(ctx, node); unlessStale(err) != nil {
		return err
	}
	return d.client.CoreV1().Pods(pod.Namespace).Bind(ctx, &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Name: pod.Name, UID: pod.UID},
		Target:     corev1.ObjectReference{Kind: "Node", Name: node.Name},
	}, metav1.CreateOptions{})
}

// removeIdleNodes removes the launched nodes that have no pods but DaemonSets'.
func (d *DataPlane) removeIdleNodes(ctx context.Context, pods []*corev1.Pod) error {
	idle := maps.Clone(d.launched)
	for _, pod := range pods {
		if pod.Spec.NodeName == "" {
			// Its binding may not have reached the cache.
			maps.DeleteFunc(idle, func(_ string, owner types.UID) bool { return owner == pod.UID })
		} else if !ofDaemonSet(pod) {
			delete(idle, pod.Spec.NodeName)
		}
	}
	return d.remove(ctx, slices.Collect(maps.Keys(idle))...)
}

func ofDaemonSet(pod *corev1.Pod) bool {
	owner := metav1.GetControllerOf(pod)
	return owner != nil && owner.Kind == "DaemonSet"
}
