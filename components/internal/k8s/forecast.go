package k8s

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

// A Forecast stands in, for a preview's hooks, for what is unknown until new resources exist. Either field may be nil.
type Forecast struct {
	// Kubeconfig reaches the cluster as whoever runs the preview. It is only read with.
	Kubeconfig pulumi.Output
	// Metadata returns the cluster Secret's, with placeholders for values that cannot be told. It may block.
	Metadata func() bridge.Metadata
}

type forecastKey struct{}

// WithForecast returns a context for the components that may use f.
func WithForecast(ctx *pulumi.Context, f Forecast) *pulumi.Context {
	return ctx.WithValue(forecastKey{}, f)
}

// ForecastOf returns what WithForecast gave, in a preview, and otherwise the zero Forecast.
func ForecastOf(ctx *pulumi.Context) (f Forecast) {
	if ctx.DryRun() {
		f, _ = ctx.Value(forecastKey{}).(Forecast)
	}
	return f
}
