// Command app is an application team's program. It holds nothing about any one cluster, so it deploys unchanged
// to dev and to prod, and it needs no AWS SDK.
package main

import (
	"errors"

	corev1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/core/v1"
	metav1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/meta/v1"
	netv1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/networking/v1"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/environment"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/metadata"
)

func main() { pulumi.Run(program) }

func program(ctx *pulumi.Context) error {
	env, err := environment.Read(ctx, "environment", "shop")
	if err != nil {
		return err
	}
	facts, err := metadata.Read(ctx, "metadata", "argocd")
	if err != nil {
		return err
	}
	meta := metav1.ObjectMetaArgs{
		Name:      pulumi.String("shop"),
		Namespace: pulumi.String(env.ServiceNamespace),
		// The application's pods and Service are left out here, so there is nothing to wait for.
		Annotations: pulumi.StringMap{"pulumi.com/skipAwait": pulumi.String("true")},
	}
	_, err = corev1.NewConfigMap(ctx, "shop", &corev1.ConfigMapArgs{
		Metadata: meta,
		Data:     pulumi.ToStringMap(map[string]string{"AWS_REGION": facts.Region, "ENVIRONMENT": env.Name}),
	})
	if err != nil || !env.IngressEnabled {
		return err
	}
	if env.BaseDomain == "" {
		return errors.New("the environment has no baseDomain; ask the platform team to set contract.baseDomain")
	}
	_, err = netv1.NewIngress(ctx, "shop", &netv1.IngressArgs{
		Metadata: meta,
		Spec: netv1.IngressSpecArgs{Rules: netv1.IngressRuleArray{netv1.IngressRuleArgs{
			Host: pulumi.String("shop." + env.BaseDomain),
			Http: netv1.HTTPIngressRuleValueArgs{Paths: netv1.HTTPIngressPathArray{netv1.HTTPIngressPathArgs{
				Path:     pulumi.String("/"),
				PathType: pulumi.String("Prefix"),
				Backend: netv1.IngressBackendArgs{Service: netv1.IngressServiceBackendArgs{
					Name: pulumi.String("shop"),
					Port: netv1.ServiceBackendPortArgs{Number: pulumi.Int(80)},
				}},
			}}},
		}}},
	})
	return err
}
