package sandbox

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/supervisor"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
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
	charts, err := s.sandbox.ChartCache()
	if err != nil {
		return err
	}
	return supervisor.NewClient(s.sandbox.tmp).StartArgoCD(ctx, s.Cluster.Ref, s.settings.namespace, charts)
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
	// Health is Argo CD's word for it, such as Healthy or Progressing.
	Health string `json:"health,omitempty"`
	// Remote is set if a source is on another host and not in the cache, so that the Application cannot sync in a sandbox.
	Remote bool `json:"remote"`
	// NotFetched says that those sources are charts, which --fetch would bring.
	NotFetched bool `json:"notFetched,omitempty"`
	// Problem is what is remote, or else Argo CD's error, if it has one.
	Problem string `json:"problem,omitempty"`
}

// AwaitGitOps waits until Argo CD has generated every Application and synced those that it can,
// and returns their state. After patience it returns the state as it is.
func (s *Stack) AwaitGitOps(ctx context.Context, patience time.Duration) (GitOps, error) {
	store := source.NewStore(ctx, s.sandbox.charts)
	defer func() { _ = store.Close() }() // It has started no process.
	var previous GitOps
	var since time.Time
	retried := map[string]bool{}
	for deadline := time.Now().Add(patience); ; {
		var list struct{ Items []argoObject }
		if err := s.Cluster.Get(ctx, &list, "applications.argoproj.io,applicationsets.argoproj.io", "--namespace", s.settings.namespace); err != nil {
			return GitOps{}, err
		}
		state := summarize(list.Items, store)
		if err := s.retryFailed(ctx, &state, retried); err != nil {
			return state, err
		}
		// The two kinds are not read at one instant, so a state must be seen twice.
		if !reflect.DeepEqual(state, previous) {
			previous, since = state, time.Now()
		} else if state.Settled && time.Since(since) >= state.grace() {
			return state, nil
		}
		if time.Now().After(deadline) {
			return state, nil
		}
		select {
		case <-ctx.Done():
			return state, ctx.Err()
		case <-time.After(time.Second):
		}
	}
}

// grace is how long a settled state must last. Health follows a sync within moments, or else never: a pod may fit no node.
func (g GitOps) grace() time.Duration {
	if slices.ContainsFunc(g.Applications, func(app Application) bool { return app.Health == "Progressing" }) {
		return 10 * time.Second
	}
	return 0
}

// retryAnnotation has Argo CD read an Application's sources again, and is taken off once it has.
const retryAnnotation = "argocd.argoproj.io/refresh"

// retryFailed gives each Application that has failed one more try, since its chart may have been fetched since.
func (s *Stack) retryFailed(ctx context.Context, state *GitOps, retried map[string]bool) error {
	var names []string
	for _, app := range state.Applications {
		if app.Problem != "" && !app.Remote && !retried[app.Name] {
			names, retried[app.Name] = append(names, app.Name), true
		}
	}
	if names == nil {
		return nil
	}
	state.Settled = false
	_, err := s.Cluster.Kubectl(ctx, slices.Concat([]string{"annotate", "--overwrite", "--namespace", s.settings.namespace, "applications.argoproj.io"},
		names, []string{retryAnnotation + "=hard"})...)
	return err
}

// Argo CD takes this off an ApplicationSet once it has generated from it again.
const refreshAnnotation = "argocd.argoproj.io/application-set-refresh"

// refreshSets keeps [Stack.AwaitGitOps] from taking the state before a spoke joined for the last one.
func (s *Stack) refreshSets(ctx context.Context) error {
	_, err := s.Cluster.Kubectl(ctx, "annotate", "applicationsets.argoproj.io", "--all", "--overwrite", "--namespace", s.settings.namespace, refreshAnnotation+"=true")
	return err
}

type argoSource struct{ RepoURL, Chart, TargetRevision string }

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
		Sync, Health   struct{ Status string }
		OperationState struct {
			Phase, Message string
			RetryCount     int
		}
		Conditions []struct{ Type, Status, Message string }
	}
}

func summarize(objects []argoObject, store *source.Store) GitOps {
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
		app := Application{Name: o.Metadata.Name, Sync: o.Status.Sync.Status, Health: o.Status.Health.Status, Problem: o.problem()}
		var obstacles error
		for _, s := range append(o.Spec.Sources, o.Spec.Source) {
			obstacles = errors.Join(obstacles, s.obstacle(store))
		}
		if app.Remote = obstacles != nil; app.Remote {
			app.Problem, app.NotFetched = obstacles.Error(), errors.Is(obstacles, source.ErrNotFetched) && !errors.Is(obstacles, errOtherHost)
		}
		automated := o.Spec.SyncPolicy.Automated
		manual := automated == nil || automated.Enabled != nil && !*automated.Enabled
		synced := app.Sync == "Synced" && o.Status.OperationState.Phase != "Running"
		done := app.Problem != "" || synced || manual && app.Sync != ""
		state.Settled = state.Settled && (app.Remote || done && o.Metadata.Annotations[retryAnnotation] == "")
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
