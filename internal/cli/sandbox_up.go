package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/plan"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox"
)

// gitOpsPatience is how long `sandbox up` waits for Argo CD before it shows what there is.
const gitOpsPatience = 2 * time.Minute

// sandboxReport is the result of `sandbox up`.
type sandboxReport struct {
	Stack string `json:"stack"`
	// Changes counts the engine's steps.
	Changes   int              `json:"changes"`
	Published []sandbox.Object `json:"published"`
	// GitOps is nil if Argo CD was not run.
	GitOps     *sandbox.GitOps `json:"gitops,omitempty"`
	Kubeconfig string          `json:"kubeconfig"`
	Kubectl    string          `json:"kubectl"`
	// Dir has the logs.
	Dir string `json:"dir"`
}

func newSandboxUpCommand(g *globals) *cobra.Command {
	command := &cobra.Command{
		Use:   "up",
		Short: "Bring a stack up in the sandbox, and leave it running",
		Long: "Brings a stack (dev, unless --stack names another) up in the project's sandbox. Run again, it applies what changed.\n" +
			"The first run installs and builds its tools. Ctrl-C stops the whole sandbox.",
		Args: cobra.NoArgs,
	}
	argoCD := command.Flags().Bool("argocd", true, "run Argo CD; with --argocd=false its chart is installed, but it is neither built nor started")
	return reporting(command, func(cmd *cobra.Command, _ []string) (*sandboxReport, error) {
		stack, err := planForSandbox(cmd, g)
		if err != nil {
			return nil, err
		}
		dir, err := sandbox.DirFor(g.dir)
		if err != nil {
			return nil, err
		}
		// A closed terminal ends the command as Ctrl-C does.
		ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGHUP)
		defer stop()
		report, err := sandboxUp(ctx, cmd, dir, sandbox.StackOptions{Dir: g.dir, Name: stack}, *argoCD)
		if ctx.Err() != nil {
			return nil, cmp.Or(sandbox.Stop(dir), errors.New("interrupted: the sandbox is down"))
		}
		return report, err
	}, printSandboxReport)
}

// planForSandbox finds bad settings before any tool is built or started, and returns the stack's name.
func planForSandbox(cmd *cobra.Command, g *globals) (string, error) {
	stack, err := project.Load(g.dir, cmp.Or(g.stack, defaultSandboxStack))
	if err != nil {
		return "", err
	}
	planned, err := plan.Run(stack)
	if err != nil {
		return "", err
	}
	resources := 0
	for _, r := range planned.Resources {
		if r.Custom {
			resources++
		}
	}
	cmd.PrintErrf("The plan of %s has %d resources, and publishes %d labels and %d annotations; `gitops-bridge plan --stack %[1]s` lists them\n",
		stack.Config.Stack, resources, len(planned.Labels), len(planned.Annotations))
	note(cmd, "left out of the sandbox", planned.NotChecked)
	return stack.Config.Stack, nil
}

func sandboxUp(ctx context.Context, cmd *cobra.Command, dir string, options sandbox.StackOptions, argoCD bool) (report *sandboxReport, err error) {
	box, err := sandbox.Start(ctx, sandbox.Options{Dir: dir, Detach: true, Progress: cmd.ErrOrStderr()})
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = fmt.Errorf("%w\nThe sandbox is still running, with its logs in %s. Run `sandbox up` again to go on, or `sandbox down` to start afresh", err, dir)
		}
	}()

	cmd.PrintErrln("Running pulumi up")
	stack, err := box.Stack(ctx, options)
	if err != nil {
		return nil, err
	}
	var result sandbox.Result
	if argoCD {
		// On a first run Argo CD takes minutes to build, and the cluster can be used meanwhile.
		result, err = stack.UpWithArgoCD(ctx, func() {
			cmd.PrintErrf("Published. The kubeconfig is %s\nWaiting for Argo CD\n", stack.Cluster.Kubeconfig)
		})
	} else {
		result, err = stack.Up(ctx)
	}
	note(cmd, "warning", result.Warnings)
	if err != nil {
		return nil, err
	}
	report = &sandboxReport{Stack: options.Name, Changes: len(result.Changes), Kubeconfig: stack.Cluster.Kubeconfig, Kubectl: box.Program("kubectl"), Dir: dir}
	if report.Published, err = stack.Published(ctx); err != nil || !argoCD || !stack.InstallsArgoCD() {
		return report, err
	}
	gitOps, err := stack.AwaitGitOps(ctx, gitOpsPatience)
	report.GitOps = &gitOps
	return report, err
}

func printSandboxReport(p *page, r *sandboxReport) {
	if r.Changes == 0 {
		p.linef("Stack %s is up; nothing had changed.", r.Stack)
	} else {
		p.linef("Stack %s is up.", r.Stack)
	}
	for _, object := range r.Published {
		name := object.Kind + " " + object.Metadata.Namespace + "/" + object.Metadata.Name
		if object.Kind == "ConfigMap" {
			p.entries(name, object.Data)
		} else {
			p.entries(name+" has the same as annotations, and these labels", object.Metadata.Labels)
		}
	}
	if r.GitOps != nil {
		printGitOps(p, r.GitOps)
	}

	p.linef("\nTo reach the cluster:")
	p.linef("  export KUBECONFIG=%s PATH=%s:\"$PATH\"", sandbox.Quote(r.Kubeconfig), sandbox.Quote(filepath.Dir(r.Kubectl)))
	p.linef("  kubectl get configmaps,secrets,applications --all-namespaces")
	p.linef("`gitops-bridge sandbox env` points aws and pulumi at the sandbox too. `gitops-bridge sandbox down` stops it.")
}

func printGitOps(p *page, state *sandbox.GitOps) {
	p.linef("\n%d Applications generated by Argo CD", len(state.Applications))
	for _, app := range state.Applications {
		status := cmp.Or(app.Sync, "not looked at yet")
		if app.Remote {
			status = "not synced: its source is on another host"
		} else if app.Problem != "" {
			status += ": " + oneLine(app.Problem)
		}
		p.linef("  %s\t%s", app.Name, status)
	}
	for _, problem := range state.Problems {
		p.linef("ApplicationSet %s", oneLine(problem))
	}
	if !state.Settled {
		p.linef("Argo CD has not finished; follow it with kubectl.")
	}
}
