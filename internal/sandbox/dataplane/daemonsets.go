package dataplane

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ComputeTypeLabel marks the nodes of Fargate and of Auto Mode.
const ComputeTypeLabel = "eks.amazonaws.com/compute-type"

func (d *DataPlane) syncDaemonSets(ctx context.Context) error {
	client := d.client.AppsV1().DaemonSets(metav1.NamespaceSystem)
	for _, name := range d.compute.DaemonSets {
		if !d.daemonSets[name] {
			if _, err := client.Create(ctx, daemonSet(name), metav1.CreateOptions{}); err != nil && !apierrors.IsAlreadyExists(err) {
				return err
			}
			d.daemonSets[name] = true
		}
	}
	for name := range d.daemonSets {
		if !slices.Contains(d.compute.DaemonSets, name) {
			if err := client.Delete(ctx, name, metav1.DeleteOptions{}); unlessStale(err) != nil {
				return err
			}
			delete(d.daemonSets, name)
		}
	}
	return nil
}

// daemonSet has of an EKS add-on's only where its pods go.
func daemonSet(name string) *appsv1.DaemonSet {
	labels := map[string]string{"k8s-app": name}
	onNodeGroups := corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{
		{Key: corev1.LabelOSStable, Operator: corev1.NodeSelectorOpIn, Values: []string{string(corev1.Linux)}},
		{Key: ComputeTypeLabel, Operator: corev1.NodeSelectorOpNotIn, Values: []string{"fargate", "auto"}},
	}}}}
	return &appsv1.DaemonSet{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels},
		Spec: appsv1.DaemonSetSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: corev1.PodSpec{
				Containers:        []corev1.Container{{Name: name, Image: name}},
				PriorityClassName: "system-node-critical",
				Tolerations:       []corev1.Toleration{{Operator: corev1.TolerationOpExists}},
				Affinity:          &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &onNodeGroups}},
			}},
		},
	}
}
