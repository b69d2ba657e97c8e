package model

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
)

// IRSAAnnotation is the one by which a service account asks for a role.
const IRSAAnnotation = "eks.amazonaws.com/role-arn"

// Contents are what a unit, or one of its sources, deploys.
type Contents struct {
	// Objects are those that were built. Units that build the same share them: do not change one.
	Objects []Object `json:"-"`
	// Accounts and Images are those that Objects name, and those that a chart's values seem to.
	Accounts []Account `json:"-"`
	Images   []string  `json:"images,omitempty"`
	// Digest changes with the manifests that are deployed from the repository. It is empty if none were built.
	Digest  string `json:"digest,omitempty"`
	HasPods bool   `json:"-"`
}

// An Account is a service account that something makes or runs as. Its Name is empty if a chart chooses it.
type Account struct {
	Namespace, Name string
	// ARN is the value of its IRSA annotation.
	ARN string
	// IsObject is set for a ServiceAccount's manifest, which says nothing of what runs as it.
	IsObject bool
	// Place is where its name is written, or else what deploys it.
	Place, ARNPlace origin.Place
}

// Add notes some of what a unit deploys. place is for an account that has none.
func (u *Unit) Add(c Contents, place origin.Place) {
	known := len(u.Accounts)
	u.Merge(c)
	for i := known; i < len(u.Accounts); i++ {
		a := &u.Accounts[i]
		a.Namespace, a.Place = cmp.Or(a.Namespace, u.Namespace), cmp.Or(a.Place, place)
	}
	slices.Sort(u.Images)
	u.Images = slices.Compact(u.Images)
}

// Merge adds more contents as they are.
func (c *Contents) Merge(more Contents) {
	c.Objects = append(c.Objects, more.Objects...)
	c.Accounts = append(c.Accounts, more.Accounts...)
	c.Images = append(c.Images, more.Images...)
	c.HasPods = c.HasPods || more.HasPods
	if more.Digest != "" {
		c.AddToDigest(more.Digest)
	}
}

// AddToDigest makes Digest change with a plain value.
func (c *Contents) AddToDigest(value any) {
	hash := sha256.New()
	_, _ = fmt.Fprint(hash, c.Digest, value) // Maps are printed in order, and a hash takes anything.
	c.Digest = hex.EncodeToString(hash.Sum(nil)[:8])
}

// AddObject adds an object, and the service accounts and images that it names.
func (c *Contents) AddObject(object map[string]any, place origin.Place) {
	added := NewObject(object, place)
	c.Objects = append(c.Objects, added)
	c.AddToDigest(added.JSON.Value())
	account := Account{Namespace: added.Namespace, Place: place}
	switch {
	case added.Kind == "ServiceAccount":
		account.Name, account.IsObject = added.Name, true
		account.ARN, _, _ = unstructured.NestedString(object, "metadata", "annotations", IRSAAnnotation) // With none it asks for no role.
		c.Accounts = append(c.Accounts, account)
	case strings.HasPrefix(added.Kind, "Application") && added.Group() == "argoproj.io":
		// Its values may look like a pod's spec, but they are for another unit.
	case added.Kind != "CustomResourceDefinition" && !onlyDescribesPods(added.Group()):
		c.scanPods(object["spec"], "spec", account)
	}
}

// onlyDescribesPods reports whether what looks like a pod in a group's objects is a pattern, a patch or a chart's values.
func onlyDescribesPods(group string) bool {
	return slices.ContainsFunc([]string{"kyverno.io", "gatekeeper.sh", "kubewarden.io", "fluxcd.io", "apiextensions.crossplane.io", "kro.run", "helm.cattle.io"},
		func(domain string) bool { return group == domain || strings.HasSuffix(group, "."+domain) })
}

// The keys under which Kubernetes, Argo Workflows and Tekton keep containers.
var containerKeys = []string{"containers", "initContainers", "container", "script", "steps", "sidecars"}

// scanPods finds pods' specs, however deep a workload's kind keeps them. node is under the key parent.
func (c *Contents) scanPods(node any, parent string, runsAs Account) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			c.scanPods(item, parent, runsAs)
		}
	case map[string]any:
		if name, _ := node["serviceAccountName"].(string); name != "" {
			c.Accounts = append(c.Accounts, Account{Namespace: runsAs.Namespace, Name: name, Place: runsAs.Place})
		}
		c.HasPods = c.HasPods || node["containers"] != nil
		// No image's name has a pattern's characters.
		if image, _ := node["image"].(string); image != "" && slices.Contains(containerKeys, parent) && !strings.ContainsAny(image, "*?!|") {
			c.Images = append(c.Images, image)
		}
		for _, key := range slices.Sorted(maps.Keys(node)) {
			c.scanPods(node[key], key, runsAs)
		}
	}
}
