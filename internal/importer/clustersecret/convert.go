// Package clustersecret reads a live Argo CD cluster Secret as the settings of a stack that adopts it.
//
// A key becomes a setting only where that publishes the very same value and creates nothing. Every other key goes to
// labels or annotations as it is, so that no Application changes.
package clustersecret

import (
	"cmp"
	"encoding/base64"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/importer"
)

type (
	field   = importer.Field
	setting = importer.Setting
)

// Options are what a Secret does not say.
type Options struct {
	importer.Target
	// Hub is the stack of a spoke's hub. The default is the project's only hub.
	Hub string
}

type converter struct {
	Options
	secret, labels, annotations *field
	settings, gitOps            *setting
	// cluster is what the settings so far publish about the cluster itself.
	cluster bridge.Cluster
	// hubRole is the role that the Argo CD of a hub runs as.
	hubRole string
	// taken are the labels and annotations that a setting stands for.
	taken   map[*field]bool
	remarks []string
}

const howToGet = "`kubectl get secret -n argocd NAME -o yaml` prints one"

// Convert reads source. Its error holds bridge.Problems.
func Convert(source *importer.Source, o Options) (*importer.Draft, error) {
	c := &converter{Options: o, secret: choose(source.Root, o.Stack), settings: &setting{}, taken: map[*field]bool{}}
	if source.Err() != nil {
		return nil, source.Err()
	}
	c.labels, c.annotations = c.secret.Get("metadata", "labels"), c.secret.Get("metadata", "annotations")
	c.giveReasons()
	region := c.annotations.Get("aws_region")
	if c.cluster.EKS.Region = region.Raw(); !region.IsSet() {
		region.Refusef("is missing; add the cluster's region to the file, under that key")
	}
	c.identify()
	c.connect()
	if source.Err() != nil {
		return nil, source.Err()
	}
	c.repos()
	c.addons()
	c.roles()
	had := c.keepTheRest()
	return &importer.Draft{
		Source: source, Region: region, Settings: c.settings, Remarks: c.remarks, Adopts: &had,
		Describes: []string{
			"identity", "addons", "roles", "labels", "annotations", "contract.baseDomain", "gitops.engine", "gitops.mode", "gitops.name",
			"gitops.namespace", "gitops.repos", "gitops.secret", "gitops.adopt", "gitops.roleArn",
		},
	}, source.Err()
}

// choose returns the Secret that a file is, or the stack's among those that kubectl listed.
func choose(file *field, stack string) *field {
	kind := file.Get("kind")
	if kind.Raw() != "List" && kind.Raw() != "SecretList" {
		if kind.Raw() != "Secret" {
			kind.Refusef("is %q, and not Secret; %s", kind.Raw(), howToGet)
		} else if label := typeLabel(file); label.Raw() != "cluster" {
			label.Refusef("is not cluster, so this is no Argo CD cluster Secret; `kubectl get secrets -n argocd -l %s=cluster` lists them", bridge.SecretTypeLabel)
		}
		return file
	}
	kind.Holds()
	file.Get("apiVersion").Holds()
	file.Get("metadata", "resourceVersion").Holds()
	var clusters []*field
	var names []string
	for _, item := range file.Get("items").Items() {
		if item.Dropf("is another Secret; import each as a stack of its own"); typeLabel(item).Raw() == "cluster" {
			clusters, names = append(clusters, item), append(names, item.Get("metadata", "name").Raw())
		}
	}
	switch chosen := slices.Index(names, stack); {
	case len(clusters) == 1 || chosen >= 0:
		item := clusters[max(chosen, 0)]
		item.Dropf("")
		return item
	case len(clusters) == 0:
		file.Get("items").Refusef("has no Secret with the label %s: cluster; %s", bridge.SecretTypeLabel, howToGet)
	default:
		file.Get("items").Refusef("has the cluster Secrets %s; give the stack one of those names, or import one alone: %s", strings.Join(names, ", "), howToGet)
	}
	return nil
}

func typeLabel(secret *field) *field { return secret.Get("metadata", "labels", bridge.SecretTypeLabel) }

// giveReasons speaks for what stays on the Secret without being any setting.
func (c *converter) giveReasons() {
	for _, key := range []string{"apiVersion", "kind", "type"} {
		c.secret.Get(key).Holds()
	}
	metadata := c.secret.Get("metadata")
	metadata.Dropf("is no setting, and stays on the Secret")
	for _, key := range []string{"uid", "resourceVersion", "creationTimestamp"} {
		metadata.Get(key).Holds()
	}
	for _, key := range []string{"data", "stringData"} {
		c.secret.Get(key).Dropf("is not a key that a stack publishes; list it in gitops.adopt.accept to let it go")
		if config := c.secret.Get(key, "config"); config.IsSet() {
			config.Changef("is not read, since it may hold credentials; the stack writes its own, from which no Application is made")
		}
	}
}

// data returns a key of the Secret's data, and its value.
func (c *converter) data(key string) (*field, string) {
	encoded, plain := c.secret.Get("data", key), c.secret.Get("stringData", key)
	if plain.IsSet() {
		encoded.Dropf("is overridden by %s", plain.Path)
		return plain, plain.Raw()
	}
	decoded, err := base64.StdEncoding.DecodeString(encoded.Raw())
	if err != nil {
		encoded.Refusef("is not base64; put plain text under stringData")
	}
	return encoded, string(decoded)
}

var minorVersion = regexp.MustCompile(`^1\.[1-9]\d$`)

// identify says which cluster this is.
func (c *converter) identify() {
	s, eks := c.settings, &c.cluster.EKS
	environment := c.labels.Get("environment")
	if c.cluster.Environment = cmp.Or(c.Environment, environment.Raw(), c.Stack); c.Environment == "" {
		s.At("environment").Text(environment)
	}
	account := c.annotations.Get("aws_account_id")
	eks.AccountID = account.Raw()
	s.At("accountId").Text(account)

	nameField, name := c.data("name")
	if c.cluster.Name = name; name == "" {
		nameField.Refusef("is missing, and every cluster Secret has it; %s", howToGet)
	}
	cluster, inEKS := s.At("cluster"), c.annotations.Get("aws_cluster_name")
	if !inEKS.IsSet() && c.labels.Get("aws_cluster_name").IsSet() {
		inEKS = c.labels.Get("aws_cluster_name")
	}
	if eks.Name = inEKS.Raw(); eks.Name == "" {
		inEKS.Refusef("is missing; add the cluster's name in EKS to the file, under that key")
	}
	cluster.At("name").Text(inEKS)
	cluster.At("existing").Set(true)
	cluster.At("oidcProvider").Set("reuse").Comment("create, if IAM has none for the cluster; a preview tells")
	if version := c.labels.Get("kubernetes_version"); minorVersion.MatchString(version.Raw()) {
		c.cluster.KubernetesVersion = version.Raw()
		cluster.At("version").Text(version)
	}
	if eks.Identity = "irsa"; c.annotations.Get("aws_identity").Raw() == "pod-identity" {
		eks.Identity = "pod-identity"
		s.At("identity").Text(c.annotations.Get("aws_identity"))
	}

	c.gitOps = s.At("gitops")
	secret, namespace := c.secret.Get("metadata", "name"), c.secret.Get("metadata", "namespace")
	if !secret.IsSet() {
		secret.Refusef("is missing; %s", howToGet)
	}
	if adopt := c.gitOps.At("adopt", "secret").Text(secret); name == secret.Raw() {
		adopt.From(nameField)
	} else {
		c.gitOps.At("name").Set(name, nameField)
	}
	if c.cluster.Namespace = cmp.Or(namespace.Raw(), "argocd"); c.cluster.Namespace == "argocd" {
		namespace.Holds()
	} else {
		c.gitOps.At("namespace").Text(namespace)
	}
}

// connect says how Argo CD reaches the cluster, and how much of it.
func (c *converter) connect() {
	serverField, server := c.data("server")
	role := c.annotations.Get("argocd_iam_role_arn")
	switch inCluster := strings.TrimSuffix(server, "/") == bridge.InClusterServer; {
	case server == "":
		serverField.Refusef("is missing, and every cluster Secret has it; %s", howToGet)
	case !inCluster:
		c.gitOps.At("mode").Set("spoke", serverField)
		hub := cmp.Or(c.Hub, c.OnlyHub())
		if hub == "" {
			hub = "hub"
			c.remarks = append(c.remarks, "This is a spoke, and its hub's stack is taken to be hub. Import and adopt the hub first, and correct gitops.hub.stack if it has another name.")
		}
		c.gitOps.At("hub", "stack").Set(hub)
	case c.Hub != "":
		serverField.Refusef("is that of the cluster where Argo CD runs, which is no spoke; leave out --hub")
	case role.IsSet():
		c.hubRole, c.taken[role] = role.Raw(), true
		c.gitOps.At("mode").Set("hub", serverField)
		c.gitOps.At("roleArn").Text(role)
	default:
		serverField.Holds()
	}

	scope := c.gitOps.At("secret")
	if f, project := c.data("project"); project != "" {
		scope.At("project").Set(project, f)
	}
	f, namespaces := c.data("namespaces")
	for namespace := range strings.FieldsFuncSeq(namespaces, func(r rune) bool { return r == ',' || r == ' ' }) {
		scope.At("namespaces").Add(namespace, f)
	}
	if f, all := c.data("clusterResources"); all == "true" && namespaces != "" {
		scope.At("clusterResources").Set(true, f)
	}
	if f, text := c.data("shard"); text != "" {
		shard, err := strconv.Atoi(text)
		if err != nil {
			f.Refusef("is not a whole number")
		}
		scope.At("shard").Set(shard, f)
	}
}
