package importer

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/plan"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
)

const regionKey = "aws:region"

type writer struct {
	*Draft
	*destination
	layers []Note
}

// Write creates the stack file for draft, and the project's file if there is none. It writes nothing unless plan
// accepts the stack; the error then holds bridge.Problems, by their paths in the source.
func Write(draft *Draft, target Target) (*Report, error) {
	to, err := target.resolve()
	if err != nil {
		return nil, err
	}
	w := &writer{draft, to, []Note{}}
	if target.Environment != "" {
		w.Settings.At("environment").Set(target.Environment)
	}
	text, stack, err := w.loadUntilValid()
	if err != nil {
		return nil, err
	}
	planned, err := plan.Run(stack)
	if problems := (bridge.Problems{}); errors.As(err, &problems) {
		return nil, w.atSourceFields(problems)
	} else if err != nil {
		return nil, err
	}
	if err := w.write(text); err != nil {
		return nil, err
	}
	w.noteLayers(stack)
	report := w.report()
	report.File, report.Layers, report.Warnings, report.Next = w.stackFile, w.layers, planned.Warnings, w.nextSteps()
	if had := w.Adopts; had != nil {
		report.Added = slices.Concat(added("labels", had.Labels, planned.Labels), added("annotations", had.Annotations, planned.Annotations))
	}
	if w.isNew() {
		report.Project = w.projectFile
	}
	return report, nil
}

func added(section string, had, published map[string]string) (keys []string) {
	for _, key := range slices.Sorted(maps.Keys(published)) {
		if _, ok := had[key]; !ok {
			keys = append(keys, section+"."+key)
		}
	}
	return keys
}

// loadUntilValid loads the draft until the loader accepts it. No round can be repeated, so it ends.
func (w *writer) loadUntilValid() ([]byte, *project.Stack, error) {
	for {
		text, err := w.encode(w.projectName)
		if err != nil {
			return nil, nil, err
		}
		stack, err := w.load(text)
		var problems bridge.Problems
		if err != nil && !errors.As(err, &problems) {
			return nil, nil, err
		}
		var refused []string
		for _, p := range problems {
			refused = append(refused, p.Path)
		}
		if stack != nil && stack.IgnoresConfig {
			return nil, nil, errors.New("the project's Platform takes its properties alone, and would ignore a stack's file; give it the property stackConfig: true")
		}
		// The layers come first, so that nothing of the source is dropped for their sake.
		switch {
		case slices.Contains(refused, "environment") && w.overrideEnvironments():
		case stack != nil && w.overrideInherited(stack, refused):
		case w.removeOptional(problems):
		case w.remedy(refused):
		case len(problems) > 0:
			return nil, nil, w.atSourceFields(problems)
		default:
			return text, stack, nil
		}
	}
}

func (w *writer) remedy(refused []string) bool {
	for _, path := range refused {
		if mend := w.Remedies[path]; mend != nil {
			delete(w.Remedies, path)
			mend()
			return true
		}
	}
	return false
}

func (w *writer) removeOptional(problems bridge.Problems) bool {
	// All are found before any goes, since that renumbers a list.
	found := make([]*Setting, len(problems))
	for i, p := range problems {
		for found[i] = w.Settings.nearest(p.Path); found[i] != nil && !found[i].optional; {
			found[i] = found[i].parent
		}
	}
	removed := false
	for i, s := range found {
		if s != nil && s.IsSet() {
			s.remove(fmt.Sprintf("is refused as %s: %s", problems[i].Path, problems[i].Message))
			removed = true
		}
	}
	return removed
}

// atSourceFields moves each problem to the field of the source that its setting comes from.
func (w *writer) atSourceFields(problems bridge.Problems) bridge.Problems {
	for i, p := range problems {
		if p.Path == regionKey {
			problems[i] = w.Region.problem(fmt.Sprintf("%q is not a region; write it like us-west-2", w.Region.Raw()))
			continue
		}
		s := w.Settings.nearest(p.Path)
		for s != nil && len(s.origins) == 0 {
			s = s.parent
		}
		if s != nil {
			problems[i] = s.origins[0].problem(fmt.Sprintf("as %s: %s", p.Path, p.Message))
		}
	}
	return problems
}

func (w *writer) nextSteps() []string {
	steps := append(slices.Clone(w.Remarks), fmt.Sprintf(
		"In the project's folder, try `gitops-bridge plan --stack %s` and `gitops-bridge sandbox up --stack %[1]s`; they need no account.", w.Stack))
	up := fmt.Sprintf("`pulumi stack init %s` and `pulumi up`.", w.Stack)
	goal := "build the cluster"
	if w.Adopts != nil {
		goal, up = "adopt the Secret", fmt.Sprintf("`pulumi stack init %s`, `pulumi preview` and `pulumi up`.", w.Stack)
		steps = append(slices.Clone(w.Remarks),
			fmt.Sprintf("A key that is added can change an Application; compare `gitops-bridge explain --repo DIR` with --secret FILE and with --stack %s.", w.Stack),
			"Make whatever wrote the Secret forget it without deleting it; in Terraform, with a removed block that has destroy = false.")
	}
	if w.isNew() && !exists(filepath.Join(w.Dir, "go.mod")) {
		return append(steps, "`gitops-bridge init .` keeps these files, and adds the Pulumi program, a GitOps tree and sample stacks that you may delete. "+
			"Then run `go mod tidy`, "+up)
	}
	return append(steps, "To "+goal+", run "+up)
}
