package dataplane

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// hostName is that of a load balancer, for which Helm and Argo CD wait. It never resolves.
func hostName(owner metav1.Object) string {
	return owner.GetName() + "." + owner.GetNamespace() + ".elb.invalid"
}

func (d *DataPlane) syncLoadBalancer(ctx context.Context, service *corev1.Service) error {
	if service.Spec.Type != corev1.ServiceTypeLoadBalancer || len(service.Status.LoadBalancer.Ingress) > 0 {
		return nil
	}
	service = service.DeepCopy()
	service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{Hostname: hostName(service)}}
	_, err := d.client.CoreV1().Services(service.Namespace).UpdateStatus(ctx, service, metav1.UpdateOptions{})
	return err
}

// syncIngress takes an IngressClass for a sign that its controller is installed.
func (d *DataPlane) syncIngress(ctx context.Context, ingress *networkingv1.Ingress) error {
	class := ingress.Annotations["kubernetes.io/ingress.class"]
	if name := ingress.Spec.IngressClassName; name != nil {
		class = *name
	}
	_, served, _ := d.ingressClasses.GetByKey(class) // A store in memory does not fail.
	if !served || len(ingress.Status.LoadBalancer.Ingress) > 0 {
		return nil
	}
	ingress = ingress.DeepCopy()
	ingress.Status.LoadBalancer.Ingress = []networkingv1.IngressLoadBalancerIngress{{Hostname: hostName(ingress)}}
	_, err := d.client.NetworkingV1().Ingresses(ingress.Namespace).UpdateStatus(ctx, ingress, metav1.UpdateOptions{})
	return err
}
