package cli

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/importer"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/importer/clustersecret"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/importer/eksctl"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
)

func newImportCommand(g *globals) *cobra.Command {
	group := &cobra.Command{
		Use:     "import",
		Short:   "Write a stack file from another tool's description of a cluster",
		Example: `  gitops-bridge import eksctl cluster.yaml --stack staging`,
		Args:    cobra.NoArgs,
	}
	group.AddCommand(withImport(g, &cobra.Command{
		Use:   "eksctl FILE --stack NAME",
		Short: "Write a stack for a new cluster like the one that an eksctl file describes",
		Long: "Writes Pulumi.NAME.yaml, and Pulumi.yaml if there is none. FILE is an eksctl ClusterConfig, or - for standard input.\n" +
			"Each of its fields is carried over, or listed as changed or dropped. Nothing is overwritten, and nothing is\n" +
			"written that plan would refuse. To bridge the running cluster instead of building one, use import secret.",
		Example: `  gitops-bridge import eksctl cluster.yaml --stack staging

  # As one of the project's environments
  gitops-bridge import eksctl cluster.yaml --stack prod-eu --environment prod`,
	}, func(source *importer.Source, _ importer.Target) (*importer.Draft, error) {
		return eksctl.Convert(source)
	}))

	secret := &cobra.Command{
		Use:   "secret FILE --stack NAME",
		Short: "Write a stack that adopts a running cluster, from its Argo CD cluster Secret",
		Long: "Writes Pulumi.NAME.yaml, and Pulumi.yaml if there is none. FILE is what `kubectl get secret -o yaml` prints, or - for\n" +
			"standard input. The stack publishes each of the Secret's labels and annotations as it is, and keeps the roles and\n" +
			"queues that they name. The Secret's credentials are not read. Nothing is overwritten.",
		Example: `  kubectl get secret -n argocd in-cluster -o yaml | gitops-bridge import secret - --stack prod`,
	}
	hub := secret.Flags().String("hub", "", "for a spoke, its hub's `stack` (default: the project's only hub)")
	group.AddCommand(withImport(g, secret, func(source *importer.Source, target importer.Target) (*importer.Draft, error) {
		return clustersecret.Convert(source, clustersecret.Options{Target: target, Hub: *hub})
	}))
	return group
}

// withImport makes command import a file of the format that convert reads.
func withImport(g *globals, command *cobra.Command, convert func(*importer.Source, importer.Target) (*importer.Draft, error)) *cobra.Command {
	command.Args = cobra.ExactArgs(1)
	environment := command.Flags().String("environment", "", "the stack's `entry` under the project's environments (default: the one of its name, or none)")
	return withOutput(command, func(cmd *cobra.Command, args []string) (report *importer.Report, err error) {
		if g.stack == "" {
			return nil, usageError{errors.New("name the new stack with --stack")}
		}
		defer func() {
			if err != nil {
				err = fmt.Errorf("nothing was written:\n%w", err)
			}
		}()
		source, err := readSource(cmd, args[0])
		if err != nil {
			return nil, err
		}
		target := importer.Target{Dir: g.dir, Stack: project.ShortName(g.stack), Environment: *environment}
		draft, err := convert(source, target)
		if err != nil {
			return nil, err
		}
		if report, err = importer.Write(draft, target); err == nil {
			note(cmd, "warning", report.Warnings)
			note(cmd, "next", report.Next)
		}
		return report, err
	}, printImport)
}

func readSource(cmd *cobra.Command, path string) (*importer.Source, error) {
	if path == "-" {
		return importer.Read(cmd.InOrStdin())
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	return importer.Read(file)
}

func printImport(p *page, report *importer.Report) {
	printNotes(p, "Changed", report.Changed)
	printNotes(p, "Dropped", report.Dropped)
	if len(report.Added) > 0 {
		p.Linef("Added to the Secret\n  %s\n", strings.Join(report.Added, "\n  "))
	}
	printNotes(p, "Settings in the project's file", report.Layers)
	if report.Project != "" {
		p.Linef("Wrote %s", oneLine(report.Project))
	}
	p.Linef("Wrote %s: %d values carried over, %d changed, %d dropped", oneLine(report.File), len(report.Carried), len(report.Changed), len(report.Dropped))
}

// printNotes prints each reason once, under all the paths that have it.
func printNotes(p *page, title string, notes []importer.Note) {
	if len(notes) == 0 {
		return
	}
	var reasons []string
	paths := map[string][]string{}
	for _, n := range notes {
		if paths[n.Reason] == nil {
			reasons = append(reasons, n.Reason)
		}
		paths[n.Reason] = append(paths[n.Reason], oneLine(n.Path))
	}
	p.Linef("%s", title)
	for _, reason := range reasons {
		p.Linef("  %s\n      %s", strings.Join(joinIndexes(paths[reason]), "\n  "), oneLine(reason))
	}
	p.Linef("")
}

var firstIndex = regexp.MustCompile(`^([^[]*\[)([\d,]+)(\].*)$`)

// joinIndexes writes a[0].b and a[2].b, if they are neighbours, as a[0,2].b.
func joinIndexes(paths []string) (joined []string) {
	var last []string
	for _, path := range paths {
		m := firstIndex.FindStringSubmatch(path)
		if m != nil && last != nil && m[1] == last[1] && m[3] == last[3] {
			m[2] = last[2] + "," + m[2]
			joined[len(joined)-1] = m[1] + m[2] + m[3]
		} else {
			joined = append(joined, path)
		}
		last = m
	}
	return joined
}
