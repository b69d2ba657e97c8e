package sandbox

import (
	"context"
	"errors"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/emulator"
)

// SettingsInCode reports whether a stack's program is the project's own, and its files describe no cluster.
// The sandbox then has no settings to read or to change.
func SettingsInCode(dir, stack string) bool {
	files, err := readWorkCopy(dir, stack)
	return err == nil && !files.hasSettings() && project.FindGoProgram(dir).Own
}

// hasSettings looks for cluster, which every stack must set, and for the layers that may hold it.
func (w *workCopy) hasSettings() bool {
	return slices.ContainsFunc([]string{"cluster", "defaults", "environments", "regions"}, func(key string) bool { return w.value(w.fullKey(key)) != nil })
}

// withLocalCharts is the name under which the running executable gives the sandbox's charts to a program whose settings
// are in its code. Its arguments are Argo CD's chart, Flux's chart and the program.
const withLocalCharts = "gitops-bridge-charts"

const helmRelease = "kubernetes:helm.sh/v3:Release"

// runWithLocalCharts serves a transform to the engine for as long as the program runs.
func runWithLocalCharts(args []string) error {
	if len(args) != 3 {
		return errors.New("only a sandbox can start this")
	}
	charts := map[pulumi.String]string{"argo-cd": args[0], "flux2": args[1]}
	ctx, err := pulumi.NewContext(context.Background(), pulumi.RunInfo{MonitorAddr: os.Getenv(pulumi.EnvMonitor), EngineAddr: os.Getenv(pulumi.EnvEngine)})
	if err != nil {
		return err
	}
	if err := ctx.RegisterResourceTransform(func(_ context.Context, r *pulumi.ResourceTransformArgs) *pulumi.ResourceTransformResult {
		name, _ := r.Props["name"].(pulumi.String)
		if r.Type != helmRelease || charts[name] == "" {
			return nil
		}
		props := maps.Clone(r.Props)
		props["chart"] = pulumi.String(charts[name])
		delete(props, "repositoryOpts")
		delete(props, "version")
		return &pulumi.ResourceTransformResult{Props: props, Opts: r.Opts}
	}); err != nil {
		return err
	}
	program := exec.Command(args[2])
	program.Stdout, program.Stderr = os.Stdout, os.Stderr
	err = program.Run()
	// The host tells by the code whether the engine has been told why.
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		os.Exit(exit.ExitCode())
	}
	return err
}

// findCluster makes the first EKS cluster of an update the stack's.
func (s *Stack) findCluster(result Result) error {
	for _, event := range result.Events {
		done := event.ResOutputsEvent
		if done == nil || done.Metadata.Type != "aws:eks/cluster:Cluster" || done.Metadata.New == nil {
			continue
		}
		arn, _ := done.Metadata.New.Outputs["arn"].(string)
		if parts := strings.Split(arn, ":"); len(parts) == 6 {
			s.Cluster = s.sandbox.Cluster(emulator.ClusterRef{Region: parts[3], Account: parts[4], Name: strings.TrimPrefix(parts[5], "cluster/")})
			return s.saveShell(s.Pulumi.Name())
		}
	}
	return nil
}
