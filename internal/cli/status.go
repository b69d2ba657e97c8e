package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/status"
)

type statusReport struct{ *status.Report }

func (r statusReport) failure() error {
	if r.Drifted {
		return errors.New("the live objects are not what the stack published; change the settings to match them, or undo the edits")
	}
	return nil
}

func newStatusCommand(g *globals) *cobra.Command {
	return withOutput(&cobra.Command{
		Use:   "status --stack NAME",
		Short: "Compare the live Secret and ConfigMaps with what a stack published, and show sync, health and the age of node images",
		Long: "Reads the stack's state with pulumi, and then its cluster and its hub, with the access that `pulumi up` has.\n" +
			"It changes nothing, and exits with 1 if an object is missing or a key differs.",
		Example: `  gitops-bridge status --stack prod`,
		Args:    cobra.NoArgs,
	}, func(cmd *cobra.Command, _ []string) (statusReport, error) {
		if g.stack == "" {
			_, err := g.load()
			return statusReport{}, err
		}
		state, err := status.Export(cmd.Context(), g.dir, g.stack)
		if err != nil {
			return statusReport{}, err
		}
		report, err := status.Read(cmd.Context(), state)
		if err == nil {
			note(cmd, "not checked", report.NotChecked)
		}
		return statusReport{report}, err
	}, printStatus)
}

func printStatus(p *page, report statusReport) {
	for _, o := range report.Objects {
		verdict := fmt.Sprintf("as published (keys: %d)", o.Keys)
		if o.Missing {
			verdict = "MISSING"
		} else if len(o.Drift) > 0 {
			verdict = "DRIFTED"
		}
		p.Linef("%s %s/%s on %s: %s", o.Kind, o.Namespace, o.Name, oneLine(o.Cluster), verdict)
		for _, d := range o.Drift {
			values := map[string]string{"added": oneLine(d.Live), "removed": "was " + oneLine(d.Published), "changed": oneLine(d.Published) + " -> " + oneLine(d.Live)}
			p.Linef("  %s\t%s.%s\t%s\t%s", d.Change, d.Section, d.Key, values[d.Change], byWhom(d.By))
		}
	}
	if len(report.NodeGroups) > 0 {
		p.Linef("\nNODE GROUP\tIMAGE\tRELEASE\tDAYS OLD")
	}
	for _, g := range report.NodeGroups {
		age := "unknown"
		if g.AgeDays != nil {
			age = strconv.Itoa(*g.AgeDays)
		}
		p.Linef("%s\t%s\t%s\t%s", oneLine(g.Name), oneLine(g.AMIType), oneLine(g.Release), age)
	}
	if len(report.Applications) == 0 {
		p.Linef("\nNo Applications were found for the cluster.")
		return
	}
	p.Linef("\nKIND\tNAME\tSYNC\tHEALTH")
	for _, a := range report.Applications {
		row := []string{a.Kind, a.Namespace + "/" + a.Name, oneLine(a.Sync), oneLine(a.Health)}
		if a.Message != "" {
			row = append(row, oneLine(a.Message))
		}
		p.Linef("%s", strings.Join(row, "\t"))
	}
}

func byWhom(writers []status.Writer) string {
	var names []string
	for _, w := range writers {
		name := oneLine(w.Manager)
		if !w.Time.IsZero() {
			name += " at " + w.Time.Format(time.RFC3339)
		}
		names = append(names, name)
	}
	if len(names) == 0 {
		return "Kubernetes has no record of who"
	}
	return "by " + strings.Join(names, ", ")
}
