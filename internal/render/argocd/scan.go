package argocd

import (
	"bytes"
	"io/fs"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/jsontree"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/kustomize"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// A scan is what a repository has of Argo CD's, before anything is rendered.
type scan struct {
	repo *source.Repository
	// definitionFiles are the files that have Applications or ApplicationSets, projects those with only AppProjects, and charts
	// the folders whose templates have the former.
	definitionFiles, projects, charts []string
	secrets                           []secret
	folders                           []string
	// resources has what each overlay is built from, and named all that any overlay names, its patches too.
	resources map[string][]string
	named     map[string]bool
	// isComponent marks Kustomize's components. mayMakeSecrets marks the overlays that have charts, and the charts that may make cluster Secrets.
	isComponent, mayMakeSecrets map[string]bool
	// helmCharts has the names of each overlay's charts.
	helmCharts map[string][]string
}

// A secret is a cluster Secret, and the file or folder of the repository that it comes from.
type secret struct {
	*inventory.Cluster
	from string
}

func (s secret) isSame(other secret) bool { return s.File == other.File && s.Name == other.Name }

var (
	definitionKind = regexp.MustCompile(`(?m)^kind: *["']?Application(Set)?\b`)
	// A published chart of such a name makes Applications of its values.
	chartOfApplications = regexp.MustCompile(`argo-?cd-app(s|lications?)\b|apps?-of-apps?|app(lication)?-?sets?\b`)
)

func scanRepository(repo *source.Repository) *scan {
	s := &scan{repo: repo, resources: map[string][]string{}, named: map[string]bool{}, isComponent: map[string]bool{}, mayMakeSecrets: map[string]bool{}, helmCharts: map[string][]string{}}
	_ = fs.WalkDir(repo.FS, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case !entry.IsDir():
			s.scanFile(name)
		case source.IsSkipped(name), entry.Name() == "exclude":
			return fs.SkipDir
		case entry.Name() == "templates" && repo.IsChart(path.Dir(name)):
			s.scanTemplates(name)
			return fs.SkipDir
		default:
			s.folders = append(s.folders, name)
		}
		return nil //nolint:nilerr // A folder that cannot be listed has no root to find.
	})
	return s
}

func (s *scan) scanTemplates(folder string) {
	_ = fs.WalkDir(s.repo.FS, folder, func(name string, _ fs.DirEntry, _ error) error {
		content, _ := fs.ReadFile(s.repo.FS, name) // It may be a folder.
		chart := path.Dir(folder)
		s.mayMakeSecrets[chart] = s.mayMakeSecrets[chart] || bytes.Contains(content, []byte(bridge.SecretTypeLabel))
		if definitionKind.Match(content) && bytes.Contains(content, []byte("argoproj.io/")) && !slices.Contains(s.charts, chart) {
			s.charts = append(s.charts, chart)
		}
		return nil
	})
}

type namedChart struct{ Name string }

func (s *scan) scanFile(name string) {
	isKustomization := kustomize.IsFile(name)
	if !isKustomization && !source.IsManifest(name) {
		return
	}
	content, _ := fs.ReadFile(s.repo.FS, name) // Whatever deploys it says why not.
	if isKustomization {
		s.scanKustomization(path.Dir(name), content)
		return
	}
	if path.Base(name) == "Chart.yaml" {
		var chart struct{ Dependencies []namedChart }
		_ = yamldoc.First(content, &chart) // Loading it says what is wrong.
		if slices.ContainsFunc(chart.Dependencies, func(c namedChart) bool { return chartOfApplications.MatchString(c.Name) }) {
			s.charts = append(s.charts, path.Dir(name))
		}
	}
	if !bytes.Contains(content, []byte("argoproj.io")) && !definitionKind.Match(content) || source.IsRendered(content) {
		return
	}
	m := readFile(s.repo, name)
	s.secrets = append(s.secrets, secretsIn(m.Objects, name)...)
	switch {
	case slices.ContainsFunc(m.Objects, isUnexpandedTemplate):
	case len(m.definitions) > 0 || m.lacksDefinitions() || slices.ContainsFunc(m.Objects, isMisspelt):
		s.definitionFiles = append(s.definitionFiles, name)
	case slices.ContainsFunc(m.Objects, isProject):
		s.projects = append(s.projects, name)
	}
}

// isUnexpandedTemplate reports an Application that is a template of Terraform's, envsubst's or Backstage's.
func isUnexpandedTemplate(o model.Object) bool {
	var object struct {
		Spec struct {
			Project     string
			Source      struct{ Path string }
			Destination struct{ Name, Namespace, Server string }
		}
	}
	if !isDefinition(o) || o.Decode(&object) != nil {
		return false
	}
	spec := object.Spec
	return strings.Contains(o.Name+o.Namespace+spec.Project+spec.Source.Path+spec.Destination.Name+spec.Destination.Namespace+spec.Destination.Server, "${")
}

func (s *scan) scanKustomization(folder string, content []byte) {
	var k struct {
		Kind                         string
		Resources, Bases, Components []string
		HelmCharts                   []namedChart `yaml:"helmCharts"`
	}
	var all any
	_, _ = yamldoc.First(content, &k), yamldoc.First(content, &all) // Building it says what is wrong.
	s.resources[folder], s.isComponent[folder], s.mayMakeSecrets[folder] = nil, k.Kind == "Component", len(k.HelmCharts) > 0
	for _, c := range k.HelmCharts {
		s.helmCharts[folder] = append(s.helmCharts[folder], c.Name)
	}
	for _, name := range slices.Concat(k.Resources, k.Bases, k.Components) {
		s.resources[folder] = append(s.resources[folder], path.Join(folder, name))
	}
	for text := range jsontree.Strings(all) {
		if name := path.Join(folder, text); name != folder && (source.IsManifest(name) || slices.Contains(s.resources[folder], name)) {
			s.named[name] = true
		}
	}
}

// builtFrom returns an overlay's folder, and all the files and folders that it is built from.
func (s *scan) builtFrom(folder string) map[string]bool {
	found := map[string]bool{folder: true}
	for ahead := []string{folder}; len(ahead) > 0; ahead = ahead[1:] {
		for _, name := range s.resources[ahead[0]] {
			if !found[name] {
				found[name], ahead = true, append(ahead, name)
			}
		}
	}
	return found
}

// definitionFilesOf returns the files with Applications or ApplicationSets that an overlay is built from.
func (s *scan) definitionFilesOf(folder string) []string {
	from := s.builtFrom(folder)
	return slices.DeleteFunc(slices.Clone(s.definitionFiles), func(name string) bool { return !from[name] })
}

// inflatesApplications reports whether an overlay is built from a chart that makes Applications.
func (s *scan) inflatesApplications(folder string) bool {
	for from := range s.builtFrom(folder) {
		for _, name := range s.helmCharts[from] {
			if chartOfApplications.MatchString(name) || slices.ContainsFunc(s.charts, func(chart string) bool { return path.Base(chart) == name }) {
				return true
			}
		}
	}
	return false
}

// affectsDiscovery reports whether building an overlay could tell anything of the roots or the clusters.
func (s *scan) affectsDiscovery(folder string) bool {
	from := s.builtFrom(folder)
	for name := range from {
		if s.mayMakeSecrets[name] || slices.Contains(s.definitionFiles, name) {
			return true
		}
	}
	return slices.ContainsFunc(s.secrets, func(one secret) bool { return from[one.from] })
}

// candidates returns all that could have been applied by hand. A chart is one only if nothing else is, since it seldom
// works with no values, and nor is an example.
func (s *scan) candidates() []string {
	found := slices.DeleteFunc(slices.Clone(s.definitionFiles), func(name string) bool { return s.named[name] })
	for _, folder := range slices.Sorted(maps.Keys(s.resources)) {
		if !s.named[folder] && !s.isComponent[folder] && (len(s.definitionFilesOf(folder)) > 0 || s.inflatesApplications(folder)) {
			found = append(found, folder)
		}
	}
	for _, kind := range [][]string{withoutExamples(found), withoutExamples(s.charts), found} {
		if len(kind) > 0 {
			return kind
		}
	}
	return s.charts
}

var valueFileName = regexp.MustCompile(`^values[-._].+\.ya?ml$|^.+[-._]values\.ya?ml$`)

// valueFiles returns those in a chart's folder, other than its defaults.
func (s *scan) valueFiles(chart string) (names []string) {
	entries, _ := fs.ReadDir(s.repo.FS, chart) // Loading it says what is wrong.
	for _, entry := range entries {
		if valueFileName.MatchString(entry.Name()) {
			names = append(names, path.Join(chart, entry.Name()))
		}
	}
	return names
}

func isExample(name string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(folder string) bool {
		return slices.Contains([]string{"doc", "docs", "example", "examples", "fixtures", "sample", "samples", "tests"}, folder)
	})
}

func withoutExamples(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), isExample)
}

// secretsIn returns the cluster Secrets among some objects, less those that are encrypted or still to be filled in.
func secretsIn(objects []model.Object, from string) (found []secret) {
	for _, o := range objects {
		if o.Kind != "Secret" || !strings.Contains(o.JSON.Value(), bridge.SecretTypeLabel) {
			continue
		}
		clusters, _ := inventory.ReadSecrets(o.Origin.File, strings.NewReader(o.JSON.Value())) // It may be a repository's Secret.
		for _, c := range clusters {
			if server, err := url.Parse(c.Server); err == nil && server.Host != "" && !strings.ContainsAny(c.Name+c.Server, "{}<>$") {
				found = append(found, secret{c, from})
			}
		}
	}
	return found
}
