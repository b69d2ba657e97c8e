package argocd

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// An application is an Application while it is being read.
type application struct {
	*model.Unit
	engine  *Engine
	appNode *appNode
	// generated and spec are dropped once it is read.
	generated *appset.Application
	spec      *spec
	// inCluster is set if it deploys to the cluster where its Argo CD runs.
	inCluster bool
	// definitions are the Applications and ApplicationSets that it deploys, and mayDeployMore is set if there may be more.
	definitions   []*definition
	mayDeployMore bool
}

func (a *application) noteUnread(step model.Step, cause model.Cause, place origin.Place, format string, args ...any) {
	if !a.Broken {
		a.NoteUnread(step, cause, place, format, args...)
	}
}

// noteIncomplete notes a gap that keeps some of its objects from being read.
func (a *application) noteIncomplete(step model.Step, cause model.Cause, place origin.Place, format string, args ...any) {
	a.Incomplete = true
	a.noteUnread(step, cause, place, format, args...)
}

// at returns where a field of the Application is written.
func (a *application) at(field string) origin.Place { return a.appNode.at(a.generated.Locate(field)) }

func (a *application) read() {
	g, l := a.generated, a.appNode
	a.Kind, a.Name, a.Place, a.Namespace, a.inCluster = model.Application, g.Name, l.place, g.Destination.Namespace, l.argo.isInCluster(g.Destination)
	if l.set != nil {
		a.Set = l.name
	} else if a.Parent.Kind != model.Root {
		a.Set = a.Parent.Name
	}
	manifest, err := g.MarshalJSON()
	if err == nil {
		a.spec, err = readSpec(manifest)
	}
	a.Definition = model.Definition{
		Manifest: json.RawMessage(redact.URLs(string(manifest))), Text: l.text, OwnNamespace: l.ownNamespace(),
		NamePlace: a.at("metadata.name"), NamespacePlace: a.at("spec.destination.namespace"),
	}
	if err != nil {
		a.noteIncomplete(model.ReadManifest, model.Fails, a.Place, "the Application cannot be read: %v", err)
		return
	}
	for key, value := range g.Labels {
		a.Labels = append(a.Labels, model.Field{Key: key, Value: value, Place: a.at("metadata.labels." + key)})
	}
	a.noteMissingKeys()
	a.noteRetyped()
	if destination := g.Destination.Name + g.Destination.Server; a.Target == nil && !a.inCluster && destination != "" {
		place, advice := a.at("spec.destination"), ""
		if a.Owner.FromSecret {
			// Most of a repository may go there, and one Secret mends it all.
			place, advice = origin.Place{}, "; give its Secret with --secret"
		}
		a.noteUnread(model.ReadSource, model.Offline, place, "the destination %q is none of the clusters at hand, so it may not be registered%s", destination, advice)
	}
	a.Incomplete = len(a.spec.sources) == 0
	for _, s := range a.spec.sources {
		a.Sources = append(a.Sources, a.readSource(s))
	}
	a.Addon = a.FindAddon(g.Labels["addon"], l.selections[a.Owner].labels)
	a.mayDeployMore = a.mayDeployMore || !a.Rendered() && a.mayDeployApplications()
	a.generated, a.spec = nil, nil
}

// mayDeployApplications guesses at what could not be read. Were every chart that is not fetched taken to hold
// ApplicationSets, no add-on could be found unselected without --fetch.
func (a *application) mayDeployApplications() bool {
	if chart := a.Main().Chart; chart != "" {
		return chart == "argocd-apps" || a.Namespace == a.engine.namespace && a.Addon == "" && chart != "argo-cd"
	}
	return a.Namespace == a.engine.namespace || a.Namespace == "" || a.Namespace == "default"
}

var (
	parameterName = regexp.MustCompile(`^[\w-]+(\.[\w./-]+)?$`)
	goTemplate    = regexp.MustCompile(`goTemplate"?: *true`)
)

func (a *application) noteMissingKeys() {
	for _, missing := range a.generated.Missing {
		if !missing.Reached {
			continue
		}
		// The older syntax leaves alone what it does not know, and values are full of braces for Helm, Prometheus and Grafana.
		forAnotherTool := strings.Contains(missing.Field, ".helm.") && !strings.Contains(missing.Field, "valueFiles") || strings.Contains(missing.Field, ".kustomize.")
		key, cause := strings.TrimPrefix(missing.Key, "."), model.Fails
		if forAnotherTool && !inventory.IsParameter(key) && !strings.HasPrefix(key, "values.") && !goTemplate.MatchString(a.Text) {
			if !parameterName.MatchString(missing.Key) {
				continue
			}
			cause = model.Suspect
		}
		lacking := cmp.Or(a.appNode.argo.byName[missing.Cluster], a.Owner)
		a.MissingKeys = append(a.MissingKeys, model.MissingKey{
			Key: missing.Key, Cause: a.appNode.argo.cause(cause, key, lacking), Place: a.appNode.at(missing.Position), Cluster: lacking.Cluster,
		})
		a.Broken = a.Broken || cause == model.Fails
	}
}

func (a *application) noteRetyped() {
	for _, r := range a.generated.Retyped {
		if a.Broken {
			return
		}
		howToQuote := "put it in quotes"
		if strings.Contains(r.Field, ".parameters") {
			howToQuote = "set forceString: true"
		}
		a.Retyped = append(a.Retyped, model.Retyped{
			Field: model.Field{Key: r.Key, Value: r.Value, Place: a.appNode.at(r.Position)}, Type: r.Type, Read: r.Read,
			Published: strings.HasPrefix(r.Key, "metadata."), InSchema: r.Field == "templatePatch", HowToQuote: howToQuote,
		})
		a.Broken = r.Type == "invalid"
	}
}
