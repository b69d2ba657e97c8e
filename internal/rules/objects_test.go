package rules_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/rules"
)

// These tests build the model by hand, so that each shows one rule and no engine.

func fromYAML(text string) map[string]any {
	var fields map[string]any
	if err := yaml.Unmarshal([]byte(text), &fields); err != nil {
		panic(fmt.Sprint(text, err))
	}
	return fields
}

// object returns a manifest. head is the apiVersion, the kind and the name, which may follow a namespace and a slash.
func object(head, rest string) string {
	words := strings.Fields(head)
	namespace, name, ok := strings.Cut(words[2], "/")
	if !ok {
		namespace, name = "", namespace
	}
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: '%s'}, %s}", words[0], words[1], name, namespace, rest)
}

func workload(name, podSpec string) string {
	return object("apps/v1 Deployment "+name, "spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, "+
		"spec: {containers: [{name: a, image: 'a:1'}], "+podSpec+"}}}")
}

func crd(kind, scope, spec string) string {
	return object("apiextensions.k8s.io/v1 CustomResourceDefinition "+strings.ToLower(kind)+"s.example.com", fmt.Sprintf(
		"spec: {group: example.com, scope: %s, names: {kind: %s}, versions: [{name: v1beta1, served: false}, "+
			"{name: v1, served: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, %s}}}}}]}", scope, kind, spec))
}

// app returns an Application of the project team that deploys some objects to the namespace shop.
func app(name string, objects ...string) *model.Unit {
	u := with(&model.Unit{Kind: model.Application, Name: name, Namespace: "shop"}, "")
	for _, text := range objects {
		u.AddObject(fromYAML(text), origin.Place{})
	}
	return u
}

// with replaces some of the keys of an Application's spec.
func with(u *model.Unit, spec string) *model.Unit {
	fields := fromYAML("{project: team, destination: {name: dev, namespace: shop}, source: {repoURL: '" + repoURL + "', path: web}}")
	for key, value := range fromYAML("{" + spec + "}") {
		fields[key] = value
	}
	u.Manifest, _ = json.Marshal(map[string]any{"spec": fields})
	return u
}

func changed(u *model.Unit, change func(*model.Unit)) *model.Unit {
	change(u)
	return u
}

func unread(u *model.Unit) { u.Incomplete = true }

// built makes the cluster one that its stack builds, Argo CD included.
func built(in inventory.Infrastructure) change {
	return func(c *model.Cluster) {
		c.Settings = &inventory.Settings{Infrastructure: &in, ArgoCD: entries{}, Locate: func(string) origin.Place { return origin.Place{} }}
	}
}

func running(version string) change { return func(c *model.Cluster) { c.Version = version } }

// A deployed is a cluster, what is deployed to it, and all that must be found.
type deployed struct {
	cluster []change
	root    []string
	units   []*model.Unit
	want    []found
}

func units(all ...*model.Unit) []*model.Unit { return all }

func anError(rule, says string) []found {
	return []found{{severity: finding.Error, rule: rule, says: says}}
}
func aWarning(rule, says string) []found {
	return []found{{severity: finding.Warning, rule: rule, says: says}}
}
func aDoubt(rule, says string) []found {
	return []found{{severity: finding.NotChecked, rule: rule, says: says}}
}

func (d deployed) addTo(fleet *model.Fleet, name string) {
	c := cluster(name, append([]change{running("1.35")}, d.cluster...)...)
	root := app("(root)", d.root...)
	root.Kind, root.Namespace, root.Manifest = model.Root, "argocd", nil
	c.Roots, c.Units, c.Deployed = units(root), d.units, d.units
	for _, u := range c.AllUnits() {
		u.Owner, u.Target = c, c
	}
	fleet.Clusters = append(fleet.Clusters, c)
	fleet.Groups = append(fleet.Groups, &model.Group{Name: name, Hub: c, Clusters: []*model.Cluster{c}, Units: d.units})
}

func judge(t *testing.T, cases map[string]deployed) {
	t.Helper()
	for name, d := range cases {
		t.Run(name, func(t *testing.T) {
			var fleet model.Fleet
			d.addTo(&fleet, "dev")
			expect(t, checked{&fleet, rules.Check(&fleet, rules.Options{})}, d.want...)
		})
	}
}

func onFlux(c *model.Cluster) { c.Engine = inventory.Flux }

func TestObjectsFitTheirSchemas(t *testing.T) {
	widget := crd("Widget", "Namespaced", "required: [size], properties: {size: {type: integer}}")
	large := object("v1 ConfigMap a", "data: {a: "+strings.Repeat("x", 1<<18)+"}")
	published := func(u *model.Unit) { u.Sources = []model.Source{{Chart: "web"}} }
	const serverSide = "syncPolicy: {syncOptions: [ServerSideApply=true]}"
	judge(t, map[string]deployed{
		"a sound one":           {units: units(app("a", workload("a", ""), widget, object("example.com/v1 Widget a", "spec: {size: 1}")))},
		"a misspelt field":      {units: units(app("a", workload("a", "volume: []"))), want: anError("schema", "Deployment a: spec.template.spec.volume is no field")},
		"in a published chart":  {units: units(changed(app("a", workload("a", "volume: []")), published)), want: aWarning("schema", "has no effect")},
		"applied by the server": {units: units(with(changed(app("a", workload("a", "volume: []")), published), serverSide)), want: anError("schema", "volume")},
		"a block in the wrong place": {
			units: units(app("a", workload("a", "cpu: 1, memory: 1Gi, storage: 1Gi"))), want: anError("schema", "spec.cpu is no field of its schema, like 2 more beside it"),
		},
		"labels in the wrong place": {
			units: units(app("a", workload("a", "a.io/name: a, b.io/name: b, c.io/name: c"))), want: anError("schema", "spec.a.io/name is no field of its schema, like 2 more beside it"),
		},
		"a slip in a unit of Flux's, with no CRD": {
			cluster: []change{onFlux}, units: units(app("a", object("helm.toolkit.fluxcd.io/v2 HelmRelease a", "spec: {value: {}, interval: 1m, ofALaterFlux: 1}"))),
			want: anError("schema", "spec.value is no field of its schema (did you mean values?)"),
		},
		"a field too new": {
			cluster: []change{running("1.33")}, units: units(app("a", workload("a", "hostnameOverride: a"))), want: anError("schema", "only from Kubernetes 1.34"),
		},
		"on an unknown version": {
			cluster: []change{running("1.33"), func(c *model.Cluster) { c.VersionAssumed = true }}, units: units(app("a", workload("a", "hostnameOverride: a"))),
			want: aDoubt("settings", "taken to be 1.33"),
		},
		"another unit's CRD": {
			units: units(app("a", object("example.com/v1 Widget a", "spec: {size: big}")), app("b", widget)), want: anError("schema", "spec.size must be of type integer"),
		},
		"a value that only the cluster knows": {
			cluster: []change{func(c *model.Cluster) { c.Placeholders = []string{"${SIZE}"} }},
			units:   units(app("a", widget, object("example.com/v1 Widget a", "spec: {size: '${SIZE}'}"))), want: aDoubt("schema", "known only in the cluster"),
		},
		"a field that a webhook may default": {
			units: units(app("a", widget, object("example.com/v1 Widget a", "spec: {}"),
				object("admissionregistration.k8s.io/v1 MutatingWebhookConfiguration a", "webhooks: [{rules: [{apiGroups: [example.com]}]}]"))),
			want: aWarning("schema", "spec.size is required, unless"),
		},
		"too large for the client": {units: units(app("a", large)), want: anError("schema", "ServerSideApply=true")},
		"not for the server":       {units: units(with(app("a", large), serverSide))},
	})
}

func TestTheClusterServesEachAPI(t *testing.T) {
	cidr := func() []*model.Unit { return units(app("a", object("networking.k8s.io/v1beta1 ServiceCIDR a", ""))) }
	judge(t, map[string]deployed{
		"long gone":          {units: units(app("a", object("batch/v1beta1 CronJob a", ""))), want: anError("removed-api", "removed in Kubernetes 1.25; use batch/v1")},
		"gone with its type": {units: units(app("a", object("policy/v1beta1 PodSecurityPolicy a", ""))), want: anError("removed-api", "removed in Kubernetes 1.25")},
		"going":              {units: cidr(), want: aWarning("removed-api", "from Kubernetes 1.37 on; use networking.k8s.io/v1")},
		"after the upgrade":  {cluster: []change{running("1.37")}, units: cidr(), want: anError("removed-api", "removed in Kubernetes 1.37")},
		"not yet": {
			units: units(app("a", object("admissionregistration.k8s.io/v1 MutatingAdmissionPolicy a", ""))), want: anError("removed-api", "only from Kubernetes 1.36"),
		},
		"the wrong group": {units: units(app("a", object("v1 Deployment a", ""))), want: anError("removed-api", "use apps/v1")},
		"a misspelt kind": {units: units(app("a", object("v1 Configmap a", ""))), want: anError("removed-api", "did you mean ConfigMap?")},
		"not by its CRD": {
			units: units(app("a", crd("Widget", "Cluster", ""), object("example.com/v1beta1 Widget a", ""))), want: anError("removed-api", "does not serve example.com/v1beta1, only v1"),
		},
		"an overlay that is read as a folder": {
			units: units(app("a", "{apiVersion: kustomize.config.k8s.io/v1beta1, kind: Kustomization}")), want: anError("removed-api", "directory block"),
		},
		"nor by any Flux": {
			cluster: []change{onFlux}, units: units(app("a", object("helm.toolkit.fluxcd.io/v1 HelmRelease a", ""))), want: aWarning("removed-api", "use v2"),
		},
		"a version of the future": {cluster: []change{running("1.99")}, want: aDoubt("removed-api", "what changed after")},
		"nodes left behind": {
			cluster: []change{running("1.37"), built(inventory.Infrastructure{NodeVersions: entries{"old": "1.33", "young": "1.34"}})},
			want:    anError("kube-version", "cluster.nodeGroups.old.version"),
		},
	})
}

func TestSomethingInstallsEachCRD(t *testing.T) {
	widget, stack := object("example.com/v1 Widget a", ""), []change{built(inventory.Infrastructure{APIGroups: []string{"vpcresources.k8s.aws"}})}
	maker := object("rbac.authorization.k8s.io/v1 ClusterRole a", "rules: [{apiGroups: [apiextensions.k8s.io], resources: ['*'], verbs: [create]}]")
	judge(t, map[string]deployed{
		"nothing":                         {cluster: stack, units: units(app("a", widget, object("example.com/v1 Widget b", ""))), want: aWarning("missing-crd", "Widget.example.com")},
		"a slip":                          {cluster: stack, units: units(app("a", widget, crd("Widgets", "Cluster", ""))), want: anError("missing-crd", "did you mean Widgets?")},
		"EKS and the engine":              {cluster: stack, units: units(app("a", object("vpcresources.k8s.aws/v1beta1 SecurityGroupPolicy a", ""), object("argoproj.io/v1alpha1 AppProject argocd/a", "")))},
		"maybe what is unread":            {cluster: stack, units: units(app("a", widget), changed(app("b"), unread))},
		"maybe an operator":               {cluster: stack, units: units(app("a", widget, maker)), want: aDoubt("missing-crd", "an operator")},
		"maybe whoever built the cluster": {units: units(app("a", widget)), want: aDoubt("missing-crd", "another tool")},
	})
}

func TestEachObjectHasOneOwner(t *testing.T) {
	settings := func(name, value string) string { return object("v1 ConfigMap "+name, "data: {a: "+value+"}") }
	elsewhere := func(u *model.Unit) { u.Namespace = "other" }
	role := object("rbac.authorization.k8s.io/v1 ClusterRole a", "")
	judge(t, map[string]deployed{
		"two versions": {
			units: units(app("a", settings("c", "x"), settings("shop/d", "x")), app("b", settings("c", "x"), settings("d", "z"))),
			want:  anError("shared-object", "ConfigMap d, like 1 more, is also deployed by the Application a"),
		},
		"twice in one source": {
			units: units(changed(app("a", settings("c", "x"), settings("c", "z")), func(u *model.Unit) { u.Sources = []model.Source{{Path: "a"}, {}} })),
			want:  aWarning("shared-object", "in its Application twice"),
		},
		"replaced by a later source": {
			units: units(changed(app("a", settings("c", "x"), settings("c", "z")), func(u *model.Unit) { u.Sources = []model.Source{{Chart: "a"}, {Path: "b"}} })),
		},
		"in two namespaces":     {units: units(app("a", settings("c", "x")), changed(app("b", settings("c", "z")), elsewhere))},
		"in none":               {units: units(app("a", role), changed(app("b", role), elsewhere)), want: aWarning("shared-object", "ClusterRole a")},
		"one CRD in two charts": {units: units(app("a", crd("Widget", "Cluster", "")), app("b", crd("Widget", "Cluster", "")))},
		"two versions of it":    {units: units(app("a", crd("Widget", "Cluster", "")), app("b", crd("Widget", "Namespaced", ""))), want: anError("shared-object", "differ")},
		"taken from the root":   {root: []string{role}, units: units(app("a", role))},
		"a hook":                {units: units(app("a", role), changed(app("b", role), func(u *model.Unit) { u.Objects[0].Hook = true }))},
	})
}

func TestArgoCDAcceptsEachApplication(t *testing.T) {
	cases := map[string]deployed{}
	for spec, says := range map[string]string{
		"destination: {name: a, server: b}":                                      "both name and server",
		"destination: {namespace: a}":                                            "neither name nor server",
		"source: null":                                                           "no source",
		"source: {path: a}":                                                      "has no repoURL",
		"source: {repoURL: a, ref: a}":                                           "neither path nor chart",
		"source: {repoURL: a, chart: a}":                                         "no targetRevision",
		"sources: [{repoURL: a, ref: v}, {repoURL: b, ref: v}]":                  "sources[1] repeats the ref v",
		"source: {repoURL: a, path: a, plugin: {}, helm: {releaseName: a}}":      "helm and plugin at once",
		"source: {repoURL: a, path: a, directory: {recurse: false}, plugin: {}}": "",
		"source: {repoURL: a, path: a, chart: a, targetRevision: '1'}":           "",
		"source: null, sourceHydrator: {drySource: {repoURL: a}}":                "",
	} {
		d := deployed{units: units(with(app("a"), spec))}
		if says != "" {
			d.want = anError("invalid-application", says)
		}
		cases[spec] = d
	}
	judge(t, cases)
}

func TestApplicationsKeepWithinTheirProjects(t *testing.T) {
	const anyRepo, anywhere = "sourceRepos: ['*'], ", "destinations: [{server: '*', namespace: '*'}], "
	project := func(spec string) []string {
		return []string{object("argoproj.io/v1alpha1 AppProject team", "spec: {"+spec+"}")}
	}
	one := func(objects ...string) []*model.Unit { return units(app("a", objects...)) }
	namespace := object("v1 Namespace shop", "")
	madeUpServer := func(c *model.Cluster) { c.Server, c.Placeholders = "https://x", []string{"https://x"} }
	judge(t, map[string]deployed{
		"kept elsewhere":          {units: one(namespace)},
		"patterns":                {root: project("sourceRepos: ['https://EXAMPLE.com/*'], destinations: [{name: 'd*', namespace: 's{hop,ale}'}]"), units: one()},
		"an unclosed brace":       {root: project(anyRepo + "destinations: [{server: '*', namespace: 'shop{'}]"), units: one(), want: anError("app-project", "destination")},
		"a star stops at a slash": {root: project(anywhere + "sourceRepos: ['https://*']"), units: one(), want: anError("app-project", "the repository "+repoURL)},
		"SSH in two spellings": {
			root: project(anywhere + "sourceRepos: ['ssh://git@example.com/a']"), units: units(with(app("a"), "source: {repoURL: 'git@example.com:a.git', path: a}")),
		},
		"a denied repository": {root: project(anywhere + "sourceRepos: ['*', '!**/platform']"), units: one(), want: anError("app-project", "sourceRepos")},
		"another namespace":   {root: project(anyRepo + "destinations: [{server: '*', namespace: b}]"), units: one(namespace), want: anError("app-project", `AppProject team does not allow the namespace "shop"`)},
		"a denied namespace": {
			root:  project(anyRepo + "destinations: [{server: '*', namespace: '*'}, {server: '*', namespace: '!kube-*'}]"),
			units: one(workload("kube-system/a", "")), want: anError("app-project", "kube-system"),
		},
		"a server that only AWS knows": {
			cluster: []change{madeUpServer}, root: project(anyRepo + "destinations: [{server: 'https://real', namespace: '*'}]"), units: one(), want: aDoubt("app-project", "real name or server"),
		},
		"a cluster of the project's own": {cluster: []change{func(c *model.Cluster) { c.Project = "team" }}, root: project(anyRepo), units: one()},
		"only such clusters":             {root: project(anyRepo + anywhere + "permitOnlyProjectScopedClusters: true"), units: one(), want: anError("app-project", "this cluster")},
		"nothing cluster-wide":           {root: project(anyRepo + anywhere), units: one(namespace, object("v1 Namespace b", "")), want: anError("app-project", "the kind Namespace")},
		"but by name":                    {root: project(anyRepo + anywhere + "clusterResourceWhitelist: [{group: '', kind: Namespace, name: 's*'}]"), units: one(namespace)},
		"a blacklisted kind": {
			root: project(anyRepo + anywhere + "namespaceResourceBlacklist: [{group: apps, kind: '*'}]"), units: one(workload("a", "")), want: anError("app-project", "Deployment.apps"),
		},
		"a global project": {
			root: append(project(anywhere), object("v1 ConfigMap argocd-cm", "data: {globalProjects: x}")), units: one(), want: aDoubt("app-project", "global project"),
		},
	})
}

func TestObjectsAreWhereArgoCDLooks(t *testing.T) {
	set, stack := object("argoproj.io/v1alpha1 ApplicationSet team-a/web", ""), []change{built(inventory.Infrastructure{})}
	limited := append(slices.Clone(stack[:1]), func(c *model.Cluster) { c.Settings.Namespaces = []string{"shop"} })
	judge(t, map[string]deployed{
		"a set":                {cluster: stack, root: []string{set}, want: anError("unwatched-namespace", "list team-a in Argo CD's applicationsetcontroller.namespaces")},
		"with no namespace":    {cluster: stack, root: []string{object("argoproj.io/v1alpha1 ApplicationSet web", "")}},
		"in its parent's":      {cluster: stack, units: units(app("a", object("argoproj.io/v1alpha1 Application web", ""))), want: anError("unwatched-namespace", "namespace shop")},
		"listed":               {cluster: stack, root: []string{set, object("v1 ConfigMap argocd-cmd-params-cm", "data: {applicationsetcontroller.namespaces: 'b, /^team-/'}")}},
		"beside another":       {cluster: stack, root: []string{set, object("v1 ConfigMap team-a/argocd-cm", "")}},
		"installed by another": {root: []string{set}, want: aDoubt("unwatched-namespace", "unless")},
		"where nothing says where it runs": {
			cluster: []change{annotated(entries{"argocd_namespace": ""})}, root: []string{set}, want: aDoubt("unwatched-namespace", "does not run in argocd"),
		},
		"a project":            {root: []string{object("argoproj.io/v1alpha1 AppProject team-a/b", "")}, want: anError("unwatched-namespace", "move it to argocd")},
		"outside the Secret's": {cluster: limited, units: units(app("a", object("v1 Secret a", ""), object("v1 Secret b/a", ""))), want: anError("unwatched-namespace", "namespace b")},
		"cluster-wide":         {cluster: limited, units: units(app("a", object("v1 Namespace shop", ""))), want: anError("unwatched-namespace", "clusterResources")},
	})
}

func TestOneFaultOnManyClustersIsShownOnce(t *testing.T) {
	var fleet model.Fleet
	for i := range 5 {
		name := fmt.Sprint("c", i)
		deployed{units: units(app("web-"+name, workload("web-"+name+".api", "volume: []")))}.addTo(&fleet, name)
	}
	findings := rules.Check(&fleet, rules.Options{})
	require.Len(t, findings, 5)
	expect(t, checked{&fleet, findings}, anError("schema", "Deployment web-CLUSTER.api")...)
}

func TestUnfetchedChartsAreOneFinding(t *testing.T) {
	lacking := func(chart string) *model.Unit {
		u := app(chart)
		u.LacksChart, u.Sources = true, []model.Source{{Chart: chart, Revision: "1.0.0"}}
		u.NoteUnread(model.RenderChart, model.NotFetched, origin.Place{}, "not at hand")
		return u
	}
	var fleet model.Fleet
	deployed{units: units(lacking("a"), lacking("b"))}.addTo(&fleet, "dev")
	deployed{units: units(lacking("a"))}.addTo(&fleet, "prod")
	findings := rules.Check(&fleet, rules.Options{})
	require.Len(t, findings, 1)
	require.Equal(t, finding.NotChecked, findings[0].Severity)
	require.Contains(t, findings[0].Message, "a 1.0.0, b 1.0.0; run with --fetch")
}

func TestOnlyContainersHaveImages(t *testing.T) {
	u := app("a", workload("a", "initContainers: [{image: init}]"),
		object("kyverno.io/v1 ClusterPolicy a", "spec: {rules: [{mutate: {spec: {containers: [{image: patch}]}}}]}"),
		object("example.com/v1 Policy a", "spec: {containers: [{image: '!*:latest'}]}"),
		object("example.com/v1 Machine a", "spec: {image: ubuntu}"),
		object("argoproj.io/v1alpha1 Workflow a", "spec: {templates: [{container: {image: step}}]}"))
	require.ElementsMatch(t, []string{"a:1", "init", "step"}, u.Images)
}

// BenchmarkObjects judges 20,000 Applications, each with a Deployment of its cluster's own and four that all share.
func BenchmarkObjects(b *testing.B) {
	var fleet model.Fleet
	for c := range 200 {
		d := deployed{cluster: []change{withNodes("{instanceTypes: [m6i.large]}")}}
		d.root = []string{object("argoproj.io/v1alpha1 AppProject team", "spec: {sourceRepos: ['*'], destinations: [{server: '*', namespace: 's*'}]}")}
		for i := range 100 {
			u := app(fmt.Sprint("a", i), workload(fmt.Sprint("a", i), fmt.Sprint("hostname: c", c)))
			for j := range 4 {
				u.AddObject(fromYAML(workload(fmt.Sprint("a", i, "-", j), "")), origin.Place{})
			}
			d.units = append(d.units, u)
		}
		d.addTo(&fleet, fmt.Sprint("c", c))
	}
	b.ReportAllocs()
	for b.Loop() {
		require.Empty(b, rules.Check(&fleet, rules.Options{}))
	}
}

func TestEachOfARolesAccountsNeedsItsAnnotation(t *testing.T) {
	addons := catalog.Builtin().Addons()
	addon := addons[slices.IndexFunc(addons, func(a catalog.Addon) bool { return len(a.ServiceAccounts) > 1 && a.NamespaceOf == "" })]
	keys := entries{addon.RoleKey(): roleARN + "-two", addon.NamespaceKey(): "shop", "default_iam_role_arn": ""}
	keys[addon.ServiceAccountKey(addon.ServiceAccounts[0])], keys[addon.ServiceAccountKey(addon.ServiceAccounts[1])] = "one", "two"
	u := app("a", object("v1 ServiceAccount shop/two", ""),
		"{apiVersion: v1, kind: ServiceAccount, metadata: {name: one, namespace: shop, annotations: {"+model.IRSAAnnotation+": '"+roleARN+"-two'}}}")
	u.Addon = addon.Name
	judge(t, map[string]deployed{addon.Name: {
		cluster: []change{labelled(entries{addon.Label(): "true"}), annotated(keys), func(c *model.Cluster) { c.Selection = &model.Selection{} }},
		units:   units(u), want: aWarning("service-account", "shop/two has no annotation"),
	}})
}

func TestASpokesCRDsMayComeThroughItsHub(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*model.Unit)
		want   []found
	}{
		"all is read":           {func(*model.Unit) {}, aWarning("missing-crd", "Widget")},
		"a unit is unread":      {unread, nil},
		"a destination unknown": {func(u *model.Unit) { u.Target = nil }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			var fleet model.Fleet
			onHub := app("a")
			deployed{units: units(onHub)}.addTo(&fleet, "hub")
			deployed{cluster: []change{spokeOf("hub"), built(inventory.Infrastructure{})}, units: units(app("b", object("example.com/v1 Widget a", "")))}.addTo(&fleet, "spoke")
			c.change(onHub)
			expect(t, checked{&fleet, rules.Check(&fleet, rules.Options{})}, c.want...)
		})
	}
}

func TestUnitsForOneClusterThatIsNotAtHandAreJudgedTogether(t *testing.T) {
	to := func(cluster, name string) *model.Unit {
		return with(app(name, object("v1 ConfigMap c", "data: {a: "+name+"}")), "destination: {name: "+cluster+"}")
	}
	var fleet model.Fleet
	deployed{units: units(to("east", "a"), to("west", "b"), to("east", "c"))}.addTo(&fleet, "dev")
	c := fleet.Clusters[0]
	c.Deployed = nil
	for _, u := range c.Units {
		u.Target = nil
	}
	expect(t, checked{&fleet, rules.Check(&fleet, rules.Options{})}, anError("shared-object", "also deployed by the Application a")...)
}
