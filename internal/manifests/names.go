package manifests

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// segment returns a name as one part of a path, on any file system. Two names never give the same.
func segment(name string) string {
	const longest = 120
	var escaped strings.Builder
	for i, b := range []byte(name) {
		if 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || b == '-' || (b == '_' || b == '.' && i < len(name)-1) && i > 0 {
			escaped.WriteByte(b)
		} else {
			fmt.Fprintf(&escaped, "%%%02X", b)
		}
	}
	if escaped.Len() > longest {
		hash := sha256.Sum256([]byte(name))
		return fmt.Sprintf("%s~%x", escaped.String()[:longest], hash[:8])
	}
	return cmp.Or(escaped.String(), "_")
}

func unitName(u *model.Unit) string {
	if u.Kind == model.Root {
		return "_root"
	}
	return segment(u.Name)
}

// unitFolders returns the folder of each of a cluster's units. Those that share a name get their kind and namespace too.
func unitFolders(c *model.Cluster) map[*model.Unit]string {
	count, folders := map[string]int{}, map[*model.Unit]string{}
	for _, u := range c.AllUnits() {
		count[unitName(u)]++
	}
	for _, u := range c.AllUnits() {
		name := unitName(u)
		if count[name] > 1 && u.Kind != model.Root {
			name += "@" + strings.ToLower(segment(u.Kind)) + "." + segment(u.OwnNamespace)
		}
		folders[u] = path.Join(segment(c.Stack), name)
	}
	return folders
}

// fileOf returns an object's path in its unit's folder.
func fileOf(o model.Object) string {
	name := strings.ToLower(segment(o.Kind)) + "-" + segment(o.Name) + ".yaml"
	if o.Namespace == "" {
		return name
	}
	return segment(o.Namespace) + "/" + name
}
