package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/plan"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox"
)

// gitOpsPatience is how long `sandbox up` waits for Argo CD before it shows what there is.
const gitOpsPatience = 2 * time.Minute

// sandboxStack is one stack that `sandbox up` brought up.
type sandboxStack struct {
	Stack string `json:"stack"`
	// Changes counts the engine's steps.
	Changes    int              `json:"changes"`
	Published  []sandbox.Object `json:"published"`
	Kubeconfig string           `json:"kubeconfig"`
}

// sandboxReport is the result of `sandbox up`.
type sandboxReport struct {
	sandboxStack
	// Others came up with it: its hub, or its spokes.
	Others []sandboxStack `json:"others,omitempty"`
	// GitOps is nil if Argo CD was not run.
	GitOps  *sandbox.GitOps `json:"gitops,omitempty"`
	Kubectl string          `json:"kubectl"`
	// Dir has the logs.
	Dir string `json:"dir"`

	// isSpoke says that the Applications are on another cluster than the first stack's.
	isSpoke bool
	// path has the folders of the sandbox's programs.
	path string
}

func newSandboxUpCommand(g *globals) *cobra.Command {
	command := &cobra.Command{
		Use:   "up",
		Short: "Bring a stack up in the sandbox, and leave it running",
		Long: "Brings a stack up in the project's sandbox, after its hub if it is a spoke. Run again, it applies what changed.\n" +
			"Without --stack it is dev; in a project that has no dev, it is the hub with all its spokes.\n" +
			"The first run installs and builds its tools. Ctrl-C stops the whole sandbox.",
		Example: `  gitops-bridge sandbox up

  # Only what Pulumi builds and publishes
  gitops-bridge sandbox up --stack prod --argocd=false`,
		Args: cobra.NoArgs,
	}
	argoCD := command.Flags().Bool("argocd", true, "run Argo CD; with --argocd=false its chart is installed, but it is neither built nor started")
	charts := command.Flags().String("charts", "", "the `folder` of NAME-VERSION.tgz that stands in for every chart repository (default: the user's cache)")
	fetch := command.Flags().Bool("fetch", false, "download the charts that are not at hand; the sandbox's own programs still reach no other host")
	return withOutput(command, func(cmd *cobra.Command, _ []string) (*sandboxReport, error) {
		if err := checkSandboxCharts(cmd, *charts, *fetch); err != nil {
			return nil, err
		}
		stacks, err := planForSandbox(cmd, g)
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
		report, err := sandboxUp(ctx, cmd, sandbox.Options{Dir: dir, Charts: *charts, Fetch: *fetch}, stacks, *argoCD)
		if ctx.Err() != nil {
			return nil, cmp.Or(sandbox.Stop(dir), errors.New("interrupted: the sandbox is down"))
		}
		return report, err
	}, printSandboxReport)
}

// checkSandboxCharts keeps a mistyped folder from passing for an empty one.
func checkSandboxCharts(cmd *cobra.Command, folder string, fetch bool) error {
	info, err := os.Stat(folder)
	if !cmd.Flags().Changed("charts") || err == nil && info.IsDir() || folder != "" && fetch && os.IsNotExist(err) {
		return nil
	}
	return usageError{fmt.Errorf("--charts: %q is not a folder; name one, or leave it out to use the cache", folder)}
}

const runsOwnCode = "The project's own code is compiled and run, which the first time can take minutes"

// planForSandbox chooses the stacks, and finds bad settings before any tool is built or started.
func planForSandbox(cmd *cobra.Command, g *globals) (options []sandbox.StackOptions, err error) {
	name := project.ShortName(g.stack)
	if name == "" {
		name, _ = sandbox.MainStack(g.dir) // Members reports the same error.
	}
	if name != "" && sandbox.SettingsInCode(g.dir, name) {
		cmd.PrintErrf("The files of %s describe no cluster, so there is no plan, and Argo CD is not started. %s\n", name, runsOwnCode)
		return []sandbox.StackOptions{{Dir: g.dir, Name: name}}, nil
	}
	stacks, err := sandbox.Members(g.dir, g.stack)
	if err != nil {
		return nil, err
	}
	ownCode := project.FindGoProgram(g.dir).Own
	for _, stack := range stacks {
		planned, err := plan.Run(stack)
		if err != nil {
			return nil, err
		}
		cmd.PrintErrf("The plan of %s has %d resources, and publishes %d labels and %d annotations; `gitops-bridge plan --stack %[1]s` lists them\n",
			stack.Config.Stack, len(customResources(planned)), len(planned.Labels), len(planned.Annotations))
		if ownCode {
			planned.NotChecked = slices.DeleteFunc(planned.NotChecked, func(what string) bool { return what == project.OwnCodeNotRun })
		}
		note(cmd, "left out of the sandbox", planned.NotChecked)
		options = append(options, sandbox.StackOptions{Dir: g.dir, Name: stack.Config.Stack})
	}
	if ownCode {
		cmd.PrintErrln("That is the plan of the settings alone.", runsOwnCode)
	}
	return options, nil
}

func sandboxUp(ctx context.Context, cmd *cobra.Command, o sandbox.Options, options []sandbox.StackOptions, argoCD bool) (report *sandboxReport, err error) {
	o.Detach, o.Progress = true, cmd.ErrOrStderr()
	box, err := sandbox.Start(ctx, o)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = fmt.Errorf("%w\nThe sandbox is still running, with its logs in %s. Run `sandbox up` again to go on, or `sandbox down` to start afresh", err, o.Dir)
		}
	}()

	cmd.PrintErrln("Running pulumi up")
	fleet, err := box.Fleet(ctx, options...)
	if err != nil {
		return nil, err
	}
	var results []sandbox.Result
	if argoCD {
		// On a first run Argo CD takes minutes to build, and the cluster can be used meanwhile.
		results, err = fleet.UpWithArgoCD(ctx, func() {
			cmd.PrintErrf("Published. The kubeconfig is %s\nWaiting for Argo CD\n", fleet[0].Cluster.Kubeconfig)
		})
	} else {
		results, err = fleet.Up(ctx)
	}
	for _, result := range results {
		note(cmd, "warning", result.Warnings)
	}
	if err != nil {
		return nil, err
	}
	stacks := make([]sandboxStack, len(fleet))
	for i, stack := range fleet {
		stacks[i] = sandboxStack{Stack: options[i].Name, Changes: len(results[i].Changes)}
		if stack.Cluster.Exists() {
			stacks[i].Kubeconfig = stack.Cluster.Kubeconfig
		}
		if stacks[i].Published, err = stack.Published(ctx); err != nil {
			return nil, err
		}
	}
	report = &sandboxReport{sandboxStack: stacks[0], Others: stacks[1:], Kubectl: box.Program("kubectl"), Dir: o.Dir, isSpoke: fleet.Hub() != fleet[0]}
	report.path = box.ShellPath()
	if fleet.Hub().UsesFlux() {
		cmd.PrintErrln("Flux's controllers do not run in the sandbox: its objects are published, and nothing is synced")
	}
	if !argoCD || !fleet.Hub().InstallsArgoCD() {
		return report, nil
	}
	gitOps, err := fleet.Hub().AwaitGitOps(ctx, gitOpsPatience)
	report.GitOps = &gitOps
	return report, err
}

func printSandboxReport(p *page, r *sandboxReport) {
	printSandboxStack(p, r.sandboxStack)
	for _, stack := range r.Others {
		p.Linef("")
		printSandboxStack(p, stack)
	}
	if r.GitOps != nil {
		printGitOps(p, r.GitOps)
	}

	if r.Kubeconfig != "" {
		printKubectl(p, r)
	}
	p.Linef("`gitops-bridge sandbox env` points aws and pulumi at the sandbox too. `gitops-bridge sandbox down` stops it.")
}

func printKubectl(p *page, r *sandboxReport) {
	p.Linef("\nTo reach the cluster of %s:", r.Stack)
	p.Linef("  export KUBECONFIG=%s PATH=%s:\"$PATH\"", sandbox.Quote(r.Kubeconfig), sandbox.Quote(r.path))
	kinds := "configmaps,secrets"
	if r.GitOps != nil && !r.isSpoke {
		kinds += ",applications"
	}
	p.Linef("  kubectl get %s --all-namespaces", kinds)
	for _, stack := range r.Others {
		p.Linef("And that of %s:\n  export KUBECONFIG=%s", stack.Stack, sandbox.Quote(stack.Kubeconfig))
	}
}

func printSandboxStack(p *page, s sandboxStack) {
	if s.Changes == 0 {
		p.Linef("Stack %s is up; nothing had changed.", s.Stack)
	} else {
		p.Linef("Stack %s is up.", s.Stack)
	}
	for _, object := range s.Published {
		name := object.Kind + " " + object.Metadata.Namespace + "/" + object.Metadata.Name
		if object.Kind == "ConfigMap" {
			printEntries(p, name, object.Data)
		} else {
			printEntries(p, name+" has the same as annotations, and these labels", object.Metadata.Labels)
		}
	}
}

func printGitOps(p *page, state *sandbox.GitOps) {
	p.Linef("\n%d Applications generated by Argo CD", len(state.Applications))
	for _, app := range state.Applications {
		status := cmp.Or(app.Sync, "not looked at yet")
		switch {
		case app.NotFetched:
			status = "not synced: its chart is not fetched"
		case app.Remote:
			status = "not synced: " + oneLine(app.Problem)
		case app.Problem != "":
			status += ": " + oneLine(app.Problem)
		case app.Health != "":
			status += ", " + app.Health
		}
		p.Linef("  %s\t%s", app.Name, status)
	}
	for _, problem := range state.Problems {
		p.Linef("ApplicationSet %s", oneLine(problem))
	}
	if slices.ContainsFunc(state.Applications, func(app sandbox.Application) bool { return app.NotFetched }) {
		p.Linef("`gitops-bridge sandbox up --fetch` downloads those charts, and syncs them.")
	}
	p.Linef("Pods are scheduled and reported Ready, but no container runs.")
	if !state.Settled {
		p.Linef("Argo CD has not finished; follow it with kubectl.")
	}
}
