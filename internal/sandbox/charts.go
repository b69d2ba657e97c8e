package sandbox

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/argocd"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/atomicfile"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

// chartOptions makes the folder absolute, since the supervisor reads it too.
func chartOptions(o Options) (charts source.Options, err error) {
	charts = source.Options{Fetch: o.Fetch, Progress: o.Progress}
	if o.Charts != "" {
		charts.Charts, err = filepath.Abs(o.Charts)
	}
	return charts, err
}

// ChartCache returns where the sandbox's charts come from.
func (s *Sandbox) ChartCache() (source.ChartCache, error) { return s.charts.ChartCache() }

// argoCDChart returns the path of the chart that the settings name, if that is at hand, and else of the local one.
func (s *Sandbox) argoCDChart(ctx context.Context, spec argocd.Spec) (string, error) {
	repository, name := spec.Repository, spec.Chart
	if strings.HasPrefix(name, "oci://") {
		repository, name = path.Split(name)
	}
	if repository == "" {
		return s.tools.ArgoCDChart, nil
	}
	store := source.NewStore(ctx, s.charts)
	defer func() { _ = store.Close() }() // It has started no process.
	chart, err := store.Chart(repository, name, spec.Version)
	if err != nil {
		s.sayf("Going on with a local chart of Argo CD, which has no pods: %v", err)
		return s.tools.ArgoCDChart, ctx.Err()
	}
	file := s.dir.Path(chartsFolder, chart.Name+"-"+chart.Version+".tgz")
	return file, atomicfile.Write(file, chart.Data, 0o600)
}

// obstacle says why Argo CD cannot read a source in the sandbox. With Options.Fetch it first downloads a chart.
func (s argoSource) obstacle(store *source.Store) error {
	switch {
	case s.RepoURL == "" || strings.HasPrefix(s.RepoURL, "file://"):
		return nil
	case s.Chart == "":
		return errOtherHost
	}
	_, err := store.Chart(s.RepoURL, s.Chart, s.TargetRevision)
	return err
}

var errOtherHost = errors.New("its source is on another host")
