package dataplane

import (
	"context"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// NoContainers is the message of every node and pod, and the answer to whoever calls one.
const NoContainers = "the sandbox runs no container"

func (d *DataPlane) syncPod(ctx context.Context, pod *corev1.Pod) error {
	_, onNode, _ := d.nodes.GetByKey(pod.Spec.NodeName) // A store in memory does not fail.
	switch {
	case pod.DeletionTimestamp != nil:
		// With no grace left, only a finalizer keeps it.
		if grace := pod.DeletionGracePeriodSeconds; grace != nil && *grace > 0 {
			return d.deletePod(ctx, pod)
		}
	case pod.Spec.NodeName == "":
		return d.launchFor(ctx, pod)
	case onNode && pod.Status.Phase == corev1.PodPending:
		_, err := d.client.CoreV1().Pods(pod.Namespace).UpdateStatus(ctx, started(pod, d.nextPodAddress()), metav1.UpdateOptions{})
		return err
	}
	return nil
}

func (d *DataPlane) deletePod(ctx context.Context, pod *corev1.Pod) error {
	return d.client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)), Preconditions: metav1.NewUIDPreconditions(string(pod.UID)),
	})
}

// nextPodAddress is in the range that is set aside for benchmarks, so that it is no real host's.
func (d *DataPlane) nextPodAddress() string {
	d.podAddresses++
	return netip.AddrFrom4([4]byte{198, 18, byte(d.podAddresses >> 8), byte(d.podAddresses)}).String()
}

// started returns the pod as ready or, if it is one that ends, such as a Job's, as having succeeded.
func started(pod *corev1.Pod, address string) *corev1.Pod {
	pod = pod.DeepCopy()
	now, s, lasts := metav1.Now(), &pod.Status, pod.Spec.RestartPolicy == corev1.RestartPolicyAlways
	s.Phase, s.Message, s.StartTime, s.PodIP, s.PodIPs = corev1.PodRunning, NoContainers, &now, address, []corev1.PodIP{{IP: address}}
	ready := corev1.ConditionTrue
	if !lasts {
		s.Phase, ready = corev1.PodSucceeded, corev1.ConditionFalse
	}
	for _, condition := range []corev1.PodCondition{
		{Type: corev1.PodInitialized, Status: corev1.ConditionTrue}, {Type: corev1.ContainersReady, Status: ready}, {Type: corev1.PodReady, Status: ready},
	} {
		condition.LastTransitionTime = now
		s.Conditions = append(slices.DeleteFunc(s.Conditions, func(c corev1.PodCondition) bool { return c.Type == condition.Type }), condition)
	}

	status := func(c corev1.Container, runs bool) corev1.ContainerStatus {
		state := corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: now}}
		if !runs {
			state = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Completed", StartedAt: now, FinishedAt: now}}
		}
		return corev1.ContainerStatus{Name: c.Name, Image: c.Image, State: state, Ready: lasts, Started: &runs}
	}
	s.InitContainerStatuses, s.ContainerStatuses = nil, nil
	for _, c := range pod.Spec.InitContainers {
		sidecar := c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways
		s.InitContainerStatuses = append(s.InitContainerStatuses, status(c, lasts && sidecar))
	}
	for _, c := range pod.Spec.Containers {
		s.ContainerStatuses = append(s.ContainerStatuses, status(c, lasts))
	}
	return pod
}
