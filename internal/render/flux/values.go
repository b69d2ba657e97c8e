package flux

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/strvals"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/deepmerge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/jsontree"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/helm"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

type valuesReference struct {
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	ValuesKey  string `json:"valuesKey"`
	TargetPath string `json:"targetPath"`
	Optional   bool   `json:"optional"`
	Literal    bool   `json:"literal"`
}

// releaseValues are what a HelmRelease gives its chart.
type releaseValues struct {
	values helm.Values
	// unknown says what is missing from them. partial is set if that is more than a value whose place is known.
	unknown []gap
	partial bool
	// secrets are those that came from a Secret.
	secrets []string
}

// valuesOf merges as helm-controller does: valuesFrom in order, then values.
func (p *pass) valuesOf(release Object, spec releaseSpec) (given releaseValues, err error) {
	given.values = helm.Values{}
	for _, from := range spec.ValuesFrom {
		r, key := ref{from.Kind, release.ref().Namespace, from.Name}, cmp.Or(from.ValuesKey, "values.yaml")
		o, found := p.find(r)
		var text, why string
		var hasKey bool
		if found {
			text, hasKey = o.data()[key]
		}
		switch {
		case !found && from.Optional:
			given.unknown = append(given.unknown, gap{model.Assumed, "the optional values of the " + r.String() + " are taken to be absent, since it is not in Git"})
			continue
		case !found:
			why = "is not in Git"
		case !hasKey && from.Optional:
			continue
		case !hasKey:
			return given, failsf("the %s has no key %s, so Flux installs nothing; correct valuesKey, or set optional: true", r, key)
		case isEncrypted(text):
			why = "is encrypted"
		}
		if why != "" {
			given.unknown = append(given.unknown, gap{model.Offline, "the values from the " + r.String() + ", which " + why})
			if text, from.Literal = p.placeholder(key), true; from.TargetPath == "" {
				given.partial = true
				continue
			}
		}
		if from.TargetPath == "" {
			layer, err := helm.ParseValues([]byte(text))
			if err != nil {
				return given, failsf("the key %s of the %s cannot be read as values: %s", key, r, yamldoc.Fault(err))
			}
			if given.values = deepmerge.Maps(given.values, layer); r.Kind == secret {
				given.secrets = slices.AppendSeq(given.secrets, jsontree.Strings(layer))
			}
			continue
		}
		if r.Kind == secret && why == "" {
			given.secrets = append(given.secrets, text, strings.Trim(text, `'"`))
		}
		// The parser writes into maps that the inline values share, which is how Flux lets the entry win over them.
		merged := helm.Values{}
		maps.Copy(merged, deepmerge.Maps(given.values, spec.Values))
		if given.values = merged; setValue(merged, from, text) != nil {
			// The parser's error would quote the value.
			return given, failsf("the key %s of the %s cannot be set at %s; check that path, and put a value that has a comma or a brace in quotes", key, r, from.TargetPath)
		}
	}
	given.values = deepmerge.Maps(given.values, spec.Values)
	return given, nil
}

var literalEscapes = strings.NewReplacer(`\`, `\\`, `,`, `\,`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`)

// setValue does as helm's --set does or, for a value that is literal or in quotes, as --set-string.
func setValue(values helm.Values, from valuesReference, text string) error {
	isIn := func(quote string) bool { return strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) }
	switch {
	case from.Literal:
		return strvals.ParseIntoString(from.TargetPath+"="+literalEscapes.Replace(text), values)
	case isIn(`"`) || isIn(`'`):
		return strvals.ParseIntoString(from.TargetPath+"="+strings.Trim(text, `'"`), values)
	}
	return strvals.ParseInto(from.TargetPath+"="+text, values)
}
