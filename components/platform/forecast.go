package platform

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/cluster"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/k8s"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
)

// forecast lets the first preview of an adoption compare the live Secret with what the update will publish. That preview
// has no access role yet, and one new role makes all the annotations unknown.
func (b *builder) forecast(cloud pulumi.Output) k8s.Forecast {
	ctx, s, c := b.ctx.Context(), b.args.Spec, b.Cluster
	var f k8s.Forecast
	if s.GitOps.Mode != spoke { // A spoke reaches its hub through a role that exists.
		f.Kubeconfig = c.KubeconfigFor(cluster.Remote{
			Name: c.Name, Region: pulumi.String(b.account.Region), Endpoint: c.Endpoint, CertificateAuthority: c.CertificateAuthority,
		})
	}
	f.Metadata = func() bridge.Metadata {
		in := outputs.Known[Cloud](ctx, cloud)
		in.AccountID, in.Region, in.Version = b.account.ID, b.account.Region, outputs.Known[string](ctx, c.Version)
		in.OIDCProviderARN = b.account.OIDCProviderARN(outputs.Known[string](ctx, c.OIDCIssuer))
		labels, labelsKnown := b.knownKeys(b.args.MoreLabels, s.Labels)
		annotations, annotationsKnown := b.knownKeys(b.args.MoreAnnotations, s.Annotations)
		described := s
		described.Labels, described.Annotations, described.FromCode = labels, annotations, FromCode{}
		m, err := Describe(described, in, b.args.Catalog)
		if err != nil || !labelsKnown || !annotationsKnown {
			return bridge.Metadata{} // The update compares, and reports any error.
		}
		return m
	}
	return f
}

// knownKeys joins a program's keys and the settings', with a placeholder for each value that is not known yet. It
// reports false if not even the keys are.
func (b *builder) knownKeys(more pulumi.StringMapInput, own map[string]string) (map[string]string, bool) {
	ctx, all := b.ctx.Context(), map[string]string{}
	put := func(key, value string) {
		if all[key] = value; value == "" || outputs.HasToken(value) {
			all[key] = outputs.Placeholder(outputs.TextForm, key)
		}
	}
	for key, value := range own {
		put(key, value)
	}
	switch more := more.(type) {
	case nil:
	case pulumi.StringMap:
		for key, value := range more {
			put(key, outputs.Known[string](ctx, value.ToStringOutput()))
		}
	default:
		entries := outputs.Known[map[string]string](ctx, more.ToStringMapOutput())
		if entries == nil {
			return nil, false
		}
		for key, value := range entries {
			put(key, value)
		}
	}
	return all, true
}
