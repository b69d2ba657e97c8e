package kustomize

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/utils"
	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// A patch or a replacement that copies a value into itself doubles it, and nothing can stop Kustomize once it has begun.
const (
	maxCopies = 5000
	maxGrowth = 500
)

var errGrowth = fmt.Errorf("has patches or replacements that copy a value into itself until it is over %d times its size, or that make over %d copies",
	maxGrowth, maxCopies)

// For one patch on one object.
func init() { jsonpatch.AccumulatedCopySizeLimit = 1 << 20 }

// A fieldCopy is one field that a JSON patch or a replacement writes from another.
type fieldCopy struct {
	from, to field
	// inserts is set if it keeps what was there, as with a delimiter.
	inserts bool
}

// A field's kind and name are empty where they could be any.
type field struct {
	kind, name string
	path       []string
}

// overlaps reports whether one of two fields could be, or be within, the other.
func (f field) overlaps(other field) bool {
	isItem := func(key string) bool { return key == "" || strings.ContainsAny(key[:1], "[*-0123456789") }
	differ := func(a, b string) bool { return a != b && a != "" && b != "" && !strings.ContainsAny(a+b, `*|[(\?+^$`) }
	for i := range min(len(f.path), len(other.path)) {
		if a, b := f.path[i], other.path[i]; a != b && (!isItem(a) || !isItem(b)) {
			return false
		}
	}
	return !differ(f.kind, other.kind) && !differ(f.name, other.name)
}

// noteCopies adds those of a kustomization, which run before those of the ones that were read earlier.
func (m *mount) noteCopies(dir string, k *types.Kustomization, plugins []byte) error {
	var own []fieldCopy
	text := func(inline, name string) []byte {
		if repo, local, err := m.files(path.Join(dir, name)); name != "" && err == nil {
			content, _ := fs.ReadFile(repo, local) // Kustomize will say what is wrong with it.
			return content
		}
		return []byte(inline)
	}
	patches, replacements := slices.Concat(k.Patches, k.PatchesJson6902), k.Replacements //nolint:staticcheck // Repositories still use it.
	for document := range bytes.SplitSeq(plugins, []byte("\n---")) {
		var plugin struct {
			Path, Patch, JSONOp string
			Replacements        []types.ReplacementField
		}
		if yaml.Unmarshal(document, &plugin) == nil {
			patches, replacements = append(patches, types.Patch{Path: plugin.Path, Patch: plugin.Patch + plugin.JSONOp}), slices.Concat(replacements, plugin.Replacements)
		}
	}
	for _, patch := range patches {
		own = append(own, patchCopies(text(patch.Patch, patch.Path))...)
	}
	for _, r := range replacements {
		listed := []types.Replacement{r.Replacement}
		if content := text("", r.Path); r.Path != "" && yamldoc.CheckAliases(content) == nil && yaml.Unmarshal(content, &listed[0]) != nil {
			_ = yaml.Unmarshal(content, &listed) // The file has one, or a list, or Kustomize refuses it.
		}
		for _, replacement := range listed {
			own = append(own, replacementCopies(replacement)...)
		}
	}
	m.copies = append(own, m.copies...)
	isRead := func(c fieldCopy) bool {
		return slices.ContainsFunc(m.copies, func(later fieldCopy) bool { return c.to.overlaps(later.from) })
	}
	if len(m.copies) > maxCopies || slices.ContainsFunc(own, isRead) && grows(m.copies) {
		return errGrowth
	}
	return nil
}

func patchCopies(text []byte) (copies []fieldCopy) {
	var operations []struct{ Op, From, Path string }
	if !bytes.Contains(text, []byte("op")) || yamldoc.CheckAliases(text) != nil || yaml.Unmarshal(text, &operations) != nil {
		return nil
	}
	for _, o := range operations {
		if o.Op == "copy" || o.Op == "move" {
			copies = append(copies, fieldCopy{from: field{path: strings.Split(o.From, "/")[1:]}, to: field{path: strings.Split(o.Path, "/")[1:]}})
		}
	}
	return copies
}

func replacementCopies(r types.Replacement) (copies []fieldCopy) {
	split := func(text string) []string {
		return utils.SmarterPathSplitter(cmp.Or(text, types.DefaultReplacementFieldPath), ".")
	}
	for _, target := range r.Targets {
		if r.Source == nil || target == nil || target.Select == nil {
			continue
		}
		for _, to := range target.FieldPaths {
			copies = append(copies, fieldCopy{
				from:    field{r.Source.Kind, r.Source.Name, split(r.Source.FieldPath)},
				to:      field{target.Select.Kind, target.Select.Name, split(to)},
				inserts: target.Options != nil && target.Options.Delimiter != "" && (r.Source.Options == nil || r.Source.Options.Delimiter != target.Options.Delimiter),
			})
		}
	}
	return copies
}

// grows works out how large each copy could be, where what was written to begin with counts as 1.
func grows(copies []fieldCopy) bool {
	sizes := make([]int, len(copies))
	for i, c := range copies {
		sizes[i] = 1
		for j, earlier := range copies[:i] {
			switch {
			case !earlier.to.overlaps(c.from):
			case earlier.inserts || len(earlier.to.path) > len(c.from.path):
				sizes[i] += sizes[j]
			default:
				sizes[i] = max(sizes[i], sizes[j])
			}
		}
		if sizes[i] > maxGrowth {
			return true
		}
	}
	return false
}
