package tools

import (
	"context"
	"runtime"
	"slices"
	"strings"
)

// ownEtcd is set on Apple silicon, for which conda-forge's recipe for etcd names no build.
const ownEtcd = runtime.GOOS == "darwin" && runtime.GOARCH == "arm64"

// servers holds what every sandbox runs.
var servers = condaEntry("servers", "installing Kubernetes, the AWS emulator and their clients from conda-forge",
	slices.DeleteFunc([]string{
		"kubernetes-server=1.34", "kubernetes-client=1.34", "etcd=3",
		"moto=5.1.22", "flask", "flask-cors", "awscli=2",
		"kubernetes-helm=4", "kustomize=5", "redis-server=8",
	}, func(spec string) bool { return ownEtcd && strings.HasPrefix(spec, "etcd=") })...)

// pluginParts holds what only the built plugins need. pulumi-aws 6.83.4 wraps this version of Terraform's provider.
var pluginParts = condaEntry("plugin-parts", "installing Terraform's AWS provider and Node.js from conda-forge",
	"terraform-provider-aws="+terraformAWSVersion, "nodejs=26")

const terraformAWSVersion = "5.100.0"

func condaEntry(name, doing string, packages ...string) entry {
	return entry{
		name: name, recipe: strings.Join(packages, " "), doing: doing, needs: []prerequisite{needConda},
		fill: func(ctx context.Context, j job) error {
			args := []string{"create", "--yes", "--prefix", j.dir, "--override-channels", "--channel", "conda-forge"}
			return j.run(ctx, j.scratch, nil, needConda.find(), append(args, packages...)...)
		},
	}
}
