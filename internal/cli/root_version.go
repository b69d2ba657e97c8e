package cli

import (
	"cmp"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// sdkModules are the libraries whose versions decide what is deployed, or how it is rendered.
var sdkModules = []sdkVersion{
	{Name: "pulumi", Module: "github.com/pulumi/pulumi/sdk/v3"},
	{Name: "pulumi-aws", Module: "github.com/pulumi/pulumi-aws/sdk/v6"},
	{Name: "pulumi-eks", Module: "github.com/pulumi/pulumi-eks/sdk/v2"},
	{Name: "pulumi-kubernetes", Module: "github.com/pulumi/pulumi-kubernetes/sdk/v4"},
	{Name: "helm", Module: "helm.sh/helm/v4"},
	{Name: "kustomize", Module: "sigs.k8s.io/kustomize/api"},
}

type versionReport struct {
	Version string `json:"version"`
	// Commit is known for a build from a checkout.
	Commit   string       `json:"commit,omitempty"`
	Go       string       `json:"go"`
	Platform string       `json:"platform"`
	SDKs     []sdkVersion `json:"sdks"`
}

type sdkVersion struct {
	Name    string `json:"name"`
	Module  string `json:"module"`
	Version string `json:"version"`
}

// version is the module's, which Go derives from the tag or the commit that was built.
func version() string { return describeBuild(thisBuild()).Version }

func thisBuild() *debug.BuildInfo {
	info, _ := debug.ReadBuildInfo()
	return cmp.Or(info, &debug.BuildInfo{})
}

func describeBuild(info *debug.BuildInfo) versionReport {
	r := versionReport{Version: cmp.Or(info.Main.Version, "(devel)"), Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH, SDKs: []sdkVersion{}}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			r.Commit = setting.Value
		}
	}
	for _, sdk := range sdkModules {
		for _, built := range info.Deps {
			if built.Path == sdk.Module {
				sdk.Version = cmp.Or(built.Replace, built).Version
				r.SDKs = append(r.SDKs, sdk)
			}
		}
	}
	return r
}

func newVersionCommand() *cobra.Command {
	return withOutput(&cobra.Command{
		Use:   "version",
		Short: "Show this build's version, and those of the SDKs in it",
		Example: `  gitops-bridge version
  gitops-bridge version --json | jq -r .version`,
		Args: cobra.NoArgs,
	}, func(*cobra.Command, []string) (versionReport, error) {
		return describeBuild(thisBuild()), nil
	}, func(p *page, r versionReport) {
		p.Linef("gitops-bridge\t%s", r.Version)
		if r.Commit != "" {
			p.Linef("commit\t%s", r.Commit)
		}
		p.Linef("go\t%s %s", r.Go, r.Platform)
		for _, sdk := range r.SDKs {
			p.Linef("%s\t%s", sdk.Name, sdk.Version)
		}
	})
}
