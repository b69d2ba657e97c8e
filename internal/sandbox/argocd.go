package sandbox

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/supervisor"
)

// InstallsArgoCD reports whether the stack's settings put Argo CD on its cluster.
func (s *Stack) InstallsArgoCD() bool { return s.settings.installsArgoCD }

// StartArgoCD runs Argo CD's controllers beside the stack's cluster, once their chart is installed there.
// They have the IAM role that new pods would, and a later call restarts them if that has changed.
// The first call on a machine builds them.
func (s *Stack) StartArgoCD(ctx context.Context) error {
	program, err := s.sandbox.cache.ArgoCD(ctx)
	if err != nil {
		return err
	}
	links := map[string]string{}
	for _, name := range supervisor.ArgoCDPrograms {
		links[name] = program
	}
	if err := link(s.sandbox.dir, links); err != nil {
		return err
	}
	return supervisor.NewClient(s.sandbox.tmp).StartArgoCD(ctx, s.Cluster.Ref, s.settings.namespace)
}

// GitOps is what Argo CD has made of a cluster's repositories.
type GitOps struct {
	Applications []Application `json:"applications"`
	// Problems are the errors of ApplicationSets, each after the set's name.
	Problems []string `json:"problems,omitempty"`
	// Settled is false if Argo CD still had work to do.
	Settled bool `json:"settled"`
}

// An Application is the state of one of Argo CD's.
type Application struct {
	Name string `json:"name"`
	// Sync is Synced, OutOfSync or Unknown; or empty before Argo CD has looked.
	Sync string `json:"sync"`
	// Remote is set if a source is on another host, so that the Application cannot sync in a sandbox.
	Remote bool `json:"remote"`
	// Problem is Argo CD's error, if it has one.
	Problem string `json:"problem,omitempty"`
}

// AwaitGitOps waits until Argo CD has generated every Application and synced those that it can,
// and returns their state. After patience it returns the state as it is.
func (s *Stack) AwaitGitOps(ctx context.Context, patience time.Duration) (GitOps, error) {
	var previous GitOps
	for deadline := time.Now().Add(patience); ; {
		var list struct{ Items []argoObject }
		if err := s.Cluster.Get(ctx, &list, "applications.argoproj.io,applicationsets.argoproj.io", "--namespace", s.settings.namespace); err != nil {
			return GitOps{}, err
		}
		state := summarize(list.Items)
		// The two kinds are not read at one instant, so a state must be seen twice.
		if state.Settled && reflect.DeepEqual(state, previous) || time.Now().After(deadline) {
			return state, nil
		}
		previous = state
		select {
		case <-ctx.Done():
			return state, ctx.Err()
		case <-time.After(time.Second):
		}
	}
}

// Argo CD takes this off an ApplicationSet once it has generated from it again.
const refreshAnnotation = "argocd.argoproj.io/application-set-refresh"

// refreshSets keeps [Stack.AwaitGitOps] from taking the state before a spoke joined for the last one.
func (s *Stack) refreshSets(ctx context.Context) error {
	_, err := s.Cluster.Kubectl(ctx, "annotate", "applicationsets.argoproj.io", "--all", "--overwrite", "--namespace", s.settings.namespace, refreshAnnotation+"=true")
	return err
}

type argoSource struct{ RepoURL string }

// argoObject is what matters here of an Application or an ApplicationSet.
type argoObject struct {
	Kind     string
	Metadata struct {
		Name        string
		Annotations map[string]string
	}
	Spec struct {
		Source     argoSource
		Sources    []argoSource
		SyncPolicy struct{ Automated *struct{ Enabled *bool } }
	}
	Status struct {
		Sync           struct{ Status string }
		OperationState struct {
			Phase, Message string
			RetryCount     int
		}
		Conditions []struct{ Type, Status, Message string }
	}
}

func summarize(objects []argoObject) GitOps {
	state := GitOps{Applications: []Application{}, Settled: true}
	for _, o := range objects {
		if o.Kind == "ApplicationSet" {
			if problem := o.problem(); problem != "" {
				state.Problems = append(state.Problems, o.Metadata.Name+": "+problem)
			} else if len(o.Status.Conditions) == 0 || o.Metadata.Annotations[refreshAnnotation] != "" {
				state.Settled = false
			}
			continue
		}
		app := Application{Name: o.Metadata.Name, Sync: o.Status.Sync.Status, Problem: o.problem()}
		app.Remote = slices.ContainsFunc(append(o.Spec.Sources, o.Spec.Source), func(source argoSource) bool {
			return source.RepoURL != "" && !strings.HasPrefix(source.RepoURL, "file://")
		})
		automated := o.Spec.SyncPolicy.Automated
		manual := automated == nil || automated.Enabled != nil && !*automated.Enabled
		state.Settled = state.Settled && (app.Remote || app.Problem != "" || app.Sync == "Synced" || manual && app.Sync != "")
		state.Applications = append(state.Applications, app)
	}
	return state
}

func (o argoObject) problem() string {
	for _, c := range o.Status.Conditions {
		// An Application's conditions have no status, and its errors have types such as ComparisonError.
		if c.Type == "ErrorOccurred" && c.Status == "True" || strings.HasSuffix(c.Type, "Error") {
			return c.Message
		}
	}
	if op := o.Status.OperationState; op.Phase == "Failed" || op.Phase == "Error" || op.Phase == "Running" && op.RetryCount > 0 {
		return op.Message
	}
	return ""
}
