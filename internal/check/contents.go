package check

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

const irsaAnnotation = "eks.amazonaws.com/role-arn"

// contents are what matters, to the contract and to policy, of all that a source deploys.
type contents struct {
	accounts []account
	images   []string
	hasPods  bool
	// digest is of the objects, and is empty for values.
	digest string
	// makesMore is set for Applications and ApplicationSets.
	makesMore bool
}

// An account is a service account that something makes or runs as. Its name is empty if a chart chooses it.
type account struct {
	namespace, name string
	// arn is the value of its IRSA annotation.
	arn string
	// isObject is set for a ServiceAccount's manifest, which says nothing of what runs as it.
	isObject bool
	// place is where its name is written, or else what deploys it.
	place, arnPlace Place
	// nameKeys and arnKeys lead to the two in a chart's values.
	nameKeys, arnKeys []string
}

// scanValues looks through a chart's values, which are under keys. No chart is rendered, so it goes by the names that
// charts agree on.
func (c *contents) scanValues(keys []string, node any) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			c.scanValues(keys, item)
		}
	case values:
		if len(node) == 0 {
			return
		}
		c.scanAccount(keys, node)
		for _, key := range slices.Sorted(maps.Keys(node)) {
			if key == "image" || strings.HasSuffix(key, "Image") {
				c.scanImage(node[key], cmp.Or(scalar(node["tag"]), scalar(node[key+"Tag"])))
			}
			c.scanValues(append(keys, key), node[key])
		}
	}
}

func isAccountKey(key string) bool {
	const word = "serviceaccount"
	key = strings.TrimSuffix(key, "s")
	return len(key) >= len(word) && strings.EqualFold(key[len(key)-len(word):], word)
}

func (c *contents) scanAccount(keys []string, node values) {
	var found account
	within := func(more ...string) []string { return slices.Concat(keys, more) }
	for _, key := range []string{"annotations", "serviceAccountAnnotations", "extraAnnotations"} {
		if annotations, _ := node[key].(values); annotations[irsaAnnotation] != nil {
			found.arn, found.arnKeys = fmt.Sprint(annotations[irsaAnnotation]), within(key, irsaAnnotation)
		}
	}
	nameKeys := []string{"serviceAccountName", "serviceAccount"}
	// Some charts have one level more, as in serviceAccount.server.name.
	if slices.ContainsFunc(keys[max(0, len(keys)-2):], isAccountKey) || found.arn != "" && len(keys) > 0 && keys[len(keys)-1] == "metadata" {
		nameKeys = append(nameKeys, "name")
		found.namespace, _ = node["namespace"].(string)
	}
	for _, key := range nameKeys {
		// A chart may run a value through tpl.
		if name, _ := node[key].(string); name != "" && !strings.Contains(name, "{{") {
			found.name, found.nameKeys = name, within(key)
		}
	}
	if found.name != "" || found.arn != "" {
		c.accounts = append(c.accounts, found)
	}
}

// scanImage notes an image whose tag the values set. Any other gets the chart's own.
func (c *contents) scanImage(node any, tagBeside string) {
	switch node := node.(type) {
	case string:
		if strings.ContainsAny(path.Base(node), ":@") {
			c.images = append(c.images, node)
		} else if node != "" && tagBeside != "" {
			c.images = append(c.images, node+":"+tagBeside)
		}
	case values:
		if tag := scalar(node["tag"]); tag != "" && scalar(node["digest"]) == "" {
			c.images = append(c.images, cmp.Or(scalar(node["repository"]), scalar(node["name"]), "(the chart's image)")+":"+tag)
		}
	}
}

func scalar(node any) string {
	switch node.(type) {
	case nil, values, []any:
		return ""
	}
	return fmt.Sprint(node)
}

// digest returns a short hash of an earlier one and something more.
func digest(earlier string, more any) string {
	hash := sha256.New()
	_, _ = fmt.Fprint(hash, earlier, more) // Maps are printed in order, and a hash takes anything.
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// scanObject looks through one Kubernetes object.
func (c *contents) scanObject(object map[string]any, place Place) {
	kind, _ := object["kind"].(string)
	c.digest = digest(c.digest, object)
	group, _ := object["apiVersion"].(string)
	metadata, _ := object["metadata"].(map[string]any)
	namespace, _ := metadata["namespace"].(string)
	switch {
	case kind == "ServiceAccount":
		annotations, _ := metadata["annotations"].(map[string]any)
		found := account{namespace: namespace, place: place, isObject: true}
		found.name, _ = metadata["name"].(string)
		found.arn, _ = annotations[irsaAnnotation].(string)
		c.accounts = append(c.accounts, found)
	case strings.HasPrefix(kind, "Application") && strings.HasPrefix(group, "argoproj.io/"):
		c.makesMore = true
	case kind != "CustomResourceDefinition":
		c.scanPods(object["spec"], account{namespace: namespace, place: place})
	}
}

// scanPods finds pods' specs, however deep a workload's kind keeps them.
func (c *contents) scanPods(node any, runsAs account) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			c.scanPods(item, runsAs)
		}
	case map[string]any:
		if name, _ := node["serviceAccountName"].(string); name != "" {
			c.accounts = append(c.accounts, account{namespace: runsAs.namespace, name: name, place: runsAs.place})
		}
		c.hasPods = c.hasPods || node["containers"] != nil
		if image, _ := node["image"].(string); image != "" {
			c.images = append(c.images, image)
		}
		for _, key := range slices.Sorted(maps.Keys(node)) {
			c.scanPods(node[key], runsAs)
		}
	}
}
