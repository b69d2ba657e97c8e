package rules

import (
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

//go:generate go test -run ^TestWhatComesFromTheTableIsFresh$ . -update

// A Rule is a kind of finding. The docs' tables, SARIF's descriptions and the names that the setting policy takes come
// from its row. Its checks are in the file of its name.
type Rule struct {
	// Summary says what holds when the rule finds nothing.
	Name, Summary string
	// OfPolicy is set for what a team chooses to hold itself to. The other rules find what would not work.
	OfPolicy bool

	// Errors and Warnings describe, in Markdown, a rule that gives each finding its own severity.
	Errors, Warnings string
	// cluster, server and unit are called for each, in parallel, but not for a unit that is Broken. So is program, for each
	// valid stack whose program is run. Then fleet is called once.
	cluster func(*pass, *model.Cluster)
	server  func(*pass, *apiServer)
	unit    func(*pass, *model.Unit)
	program func(*pass, *model.Cluster, inventory.Program)
	fleet   func(*pass, *model.Fleet)

	// Production and Elsewhere are the default severities of any other rule. What turns on the calendar, or on a guess
	// from a name, is only a warning.
	Production, Elsewhere finding.Severity
	// Finds and InPack describe such a rule, in Markdown.
	Finds, InPack string
	// Its checks return a message for each fault.
	resource func(*Judge, inventory.Resource) []string
	source   func(model.Source) []string
	image    func(string) []string
	// setting returns the setting that mends what is found in the named resource.
	setting func(s *inventory.Settings, resource string) string
}

func always(setting string) func(*inventory.Settings, string) string {
	return func(*inventory.Settings, string) string { return setting }
}

// Settings is the name of the rule that a project which cannot be read breaks.
const Settings = "settings"

// Table has all the rules. After a change, run `make generate`.
var Table = []Rule{
	{
		Name: Settings, Summary: "A stack's settings are valid",
		Errors:   "A stack's settings are invalid. The other stacks are still checked.",
		Warnings: "Each warning that `plan` and `pulumi up` give, unless another rule says it.",
		cluster:  invalidSettings, program: programWarnings,
	},
	{
		Name: finding.Root, Summary: "The folder that the root syncs is in the repository",
		Errors:   "A Git checkout lacks the root's folder, or nothing in it can be recognised or rendered.",
		Warnings: "`gitops.repos.addons` is not set.",
		fleet:    missingRoots,
	},
	{
		Name: "manifest", Summary: "Each manifest can be read, and each ApplicationSet rendered",
		Errors:   "Argo CD could not read or [render](rendering.md) a set or an Application.",
		Warnings: "One has an unknown field; Applications deploy each other in a cycle.",
		fleet:    unreadManifests, unit: blockedUnit,
	},
	{
		Name: "missing-key", Summary: "Each key that a template reads is published",
		Errors:   "A key is read with no default, and is not published.",
		Warnings: "A bare `{{word}}` in Helm values, which may be meant for Grafana.",
		fleet:    missingKeys,
	},
	{
		Name: "unselected-addon", Summary: "Something installs each add-on that is on",
		Errors:   "An add-on is on, and nothing selects its label.",
		Warnings: "The same for an `enable_*` label of your own, or when `--repo` may not be all the sets.",
		cluster:  unselectedAddons,
	},
	{
		Name: "service-account", Summary: "An Application's service account is the one that its role trusts",
		Errors:   "A service account is not the one that its role trusts.",
		Warnings: "The trusted one lacks the role's annotation, or no pod runs as it.",
		unit:     untrustedAccounts, cluster: unusedRoles,
	},
	{
		Name: "irsa-under-pod-identity", Summary: "No service account has an IRSA annotation under Pod Identity",
		Errors: "A service account has `eks.amazonaws.com/role-arn` on a cluster with Pod Identity.",
		unit:   irsaUnderPodIdentity,
	},
	{
		Name: "duplicate-name", Summary: "No two clusters, ApplicationSets or Applications of one engine have the same name",
		Errors: "Two clusters, sets or Applications of one engine share a name, or two clusters a server.",
		fleet:  duplicateNames,
	},
	{
		Name: "invalid-name", Summary: "Names, namespaces and labels are legal and short enough",
		Errors:   "A name, namespace or label is illegal, or a Helm release's name is over 53 characters.",
		Warnings: "An Application's name is over 63.",
		unit:     invalidNames,
	},
	{
		Name: "unread-values", Summary: "Something reads each file of Helm values",
		Warnings: "No set would read a value file for any cluster, even with every add-on on.",
		fleet:    unreadValues,
	},
	{
		Name: "version-pin", Summary: "Each pinned chart version is for an environment or a cluster that exists",
		Warnings: "A set [pins a version](repository.md#per-environment) for a name that no cluster has, such as `production` for `prod`.",
		fleet:    unusedPins,
	},
	{
		Name: "source", Summary: "The folders and values that an Application names are there, and can be read",
		Errors:   "A folder or a required value file is absent, or does not parse.",
		Warnings: "An absent folder under `allowEmpty`; braces left in a value file's path; a file that Argo CD cannot parse and passes over; `chart` at a Git URL.",
		fleet:    unreadSources,
	},
	{
		Name: "type-change", Summary: "A published value is still text after it is pasted into YAML",
		Errors:   "Pasted with no quotes, a name or an ID stops being text, or a value is altered (`1.30`, `0123`, `no`).",
		Warnings: "Another value becomes the same number or boolean.",
		fleet:    typeChanges,
	},
	{
		Name: "kustomize", Summary: "Each Kustomize overlay builds, with the Application's own patches",
		Errors: "An overlay does not build with the Application's own patches.",
		fleet:  unbuiltOverlays,
	},
	{
		Name: "chart", Summary: "Each chart is at hand, and renders",
		Errors: "Helm cannot load or render a chart.",
		fleet:  unrenderedCharts,
	},
	{
		Name: "values-schema", Summary: "A chart's values fit its schema",
		Errors: "A chart's `values.schema.json` refuses its values.",
		fleet:  refusedValues,
	},
	{
		Name: "kube-version", Summary: "Charts and node groups go with the cluster's Kubernetes version",
		Errors: "A chart's `kubeVersion` excludes the cluster's, or a node group is pinned more than three minor versions behind it.",
		fleet:  refusedVersions, server: laggingNodes,
	},
	{
		Name: "schema", Summary: "Each object fits the schema of Kubernetes or of its CRD",
		Errors:   "An object does not fit [its schema](policy.md#schemas), or is too large for a client-side apply.",
		Warnings: "An unknown field that is only dropped from a published chart's object; a missing one that a webhook or a live object may supply.",
		server:   invalidObjects,
	},
	{
		Name: "removed-api", Summary: "The cluster serves each object's apiVersion",
		Errors:   "The cluster's Kubernetes, or the kind's CRD, does not serve an object's `apiVersion`; a kustomization is deployed as a plain manifest.",
		Warnings: "A later Kubernetes will not.",
		server:   unservedAPIs,
	},
	{
		Name: "missing-crd", Summary: "Something installs the CRD of each custom resource",
		Errors:   "A kind is a misspelling of Argo CD's, of Flux's, or of one whose CRD is installed.",
		Warnings: "[Nothing installs](policy.md#what-a-cluster-has) a kind's CRD.",
		server:   missingCRDs,
	},
	{
		Name: "shared-object", Summary: "Each object has one owner",
		Errors:   "Two units deploy different versions of one object.",
		Warnings: "They deploy the same; one Application has two versions of it.",
		server:   sharedObjects,
	},
	{
		Name: "invalid-application", Summary: "Argo CD accepts each Application's spec",
		Errors: "A destination has both `name` and `server`, or neither. A source lacks a field, repeats a `ref`, or has options for two tools.",
		unit:   invalidApplication,
	},
	{
		Name: "app-project", Summary: "Each Application keeps within its AppProject",
		Errors: "An AppProject does not allow an Application's repository, destination or own namespace, or an object's kind or namespace.",
		server: projectLimits,
	},
	{
		Name: "unwatched-namespace", Summary: "Objects are in namespaces that Argo CD watches",
		Errors: "An Application, a set or an AppProject is where Argo CD does not look, or an object is outside `gitops.secret.namespaces`.",
		server: unwatchedNamespaces,
	},
	{
		Name: "unschedulable", Summary: "Some node could take each workload's pods",
		Errors: "A workload [fits](policy.md#nodes) no node group, Fargate profile, or pool of Auto Mode or Karpenter.",
		server: unschedulablePods,
	},
	{
		Name: "flux-variable", Summary: "Each variable that Flux substitutes is defined",
		Errors:   "A variable has no value and no default.",
		Warnings: "The same under a Flux that is not strict; one of the cluster's variables under a Kustomization with no `postBuild`.",
		cluster:  fluxVariables,
	},
	{
		Name: "autoscaler-image", Summary: "cluster-autoscaler is of the cluster's Kubernetes version",
		Warnings: "Its image's tag is of another minor version, or is left to the chart, which has one for all clusters.",
		unit:     autoscalerImage,
	},
	{
		Name: "policy", Summary: "The policy's rules can be applied to each stack",
		Errors:   "The program fails against stand-in answers, so its resources cannot be judged.",
		OfPolicy: true,
		fleet:    skippedPrograms, program: unjudgedResources,
	},
	// No row after this has a check of the fleet: it must know which exceptions the others needed.
	{
		Name: "unused-exception", Summary: "Each exception to the policy excepts something",
		Warnings: "No stack that inherits an [exception](policy.md#severities-and-exceptions) needs it.",
		OfPolicy: true,
		fleet:    unusedExceptions,
	},
	{
		Name: "wildcard-trust", Summary: "A role names who may assume it",
		Finds:    "A role that trusts `*`, a whole account, or an OIDC provider without naming the subject",
		OfPolicy: true, Production: finding.Error, Elsewhere: finding.Error, InPack: "yes",
		resource: wildcardTrust, setting: always("cluster.deployers"),
	},
	{
		Name: "admin-role", Summary: "No role is an administrator of the account",
		Finds:    "`AdministratorAccess`, `PowerUserAccess` or `IAMFullAccess`; `*`, `iam:*` or a `NotAction` allowed on every resource",
		OfPolicy: true, Production: finding.Error, Elsewhere: finding.Error, InPack: "yes",
		resource: adminRole, setting: roleSetting,
	},
	{
		Name: endpointRule, Summary: "The Kubernetes API is not open to the whole internet",
		Finds:    "A public API endpoint with no ranges, or with one wider than a /8",
		OfPolicy: true, Production: finding.Error, Elsewhere: finding.Ignore, InPack: "yes",
		resource: openEndpoint, setting: always("cluster.publicAccessCidrs"),
	},
	{
		Name: "moving-revision", Summary: "What is deployed from Git is a commit or a tag",
		Finds:    "A Git revision that is not a commit, `refs/tags/NAME` or a version such as `v1.2.3`",
		OfPolicy: true, Production: finding.Warning, Elsewhere: finding.Ignore, InPack: "no",
		source: movingRevision,
	},
	{
		Name: "latest-tag", Summary: "No image has the tag latest",
		Finds:    "A container's image with the tag `latest`, or with none",
		OfPolicy: true, Production: finding.Error, Elsewhere: finding.Warning, InPack: "Kubernetes resources",
		image: latestTag, resource: latestInResource, setting: always("gitops.argocd.values"),
	},
	{
		Name: "floating-chart", Summary: "A chart has one exact version",
		Finds:    "A chart version that is a range, or absent",
		OfPolicy: true, Production: finding.Error, Elsewhere: finding.Warning, InPack: "Helm releases",
		source: floatingChart, resource: floatingRelease, setting: always("gitops.argocd.version"),
	},
	{
		Name: "required-tags", Summary: "AWS resources have the tags in policy.requiredTags",
		Finds:    "An AWS resource without the keys in `policy.requiredTags`; `aws:defaultTags` count",
		OfPolicy: true, Production: finding.Error, Elsewhere: finding.Error, InPack: "yes",
		resource: requiredTags, setting: always("tags"),
	},
	{
		Name: supportRule, Summary: "The Kubernetes version is in EKS's standard support",
		Finds:    "A cluster or node group past EKS's standard support",
		OfPolicy: true, Production: finding.Warning, Elsewhere: finding.Warning, InPack: "yes",
		resource: supportedVersion, setting: always("cluster.version"),
	},
}
