package helm

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/jsontree"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// Values are a chart's. Their shape is the chart's own.
type Values = map[string]any

// A Layer is some values, and where they are written. Of several, the last wins.
type Layer struct {
	Values Values
	// Text is set for a file, to find a line in.
	Text string
	origin.Place

	// set is a parameter's. It edits the layers below it, whose lists Values would replace.
	set func(Values) error
	// digest is empty unless the layer was made here.
	digest string
}

// ReadFile reads a file of values. With an error, the layer's Place is the fault's.
func ReadFile(repo *source.Repository, name string) (Layer, error) {
	type valuesKey string
	return memo.Try(&repo.Cache, valuesKey(name), func() (Layer, error) {
		content, err := fs.ReadFile(repo.FS, name)
		l := Layer{Text: string(content), Place: repo.Place(name, 0)}
		if err != nil {
			return l, err
		}
		parsed, err := memo.Try(&valueFiles, l.Text, func() (Layer, error) {
			values, err := ParseValues(content)
			return Layer{Values: values, digest: digestOf(values)}, err
		})
		if l.Values, l.digest = parsed.Values, parsed.digest; err != nil {
			l.Line = yamldoc.FaultLine(err)
		}
		return l, err
	})
}

// valueFiles are kept by their text, since the two sides of a diff have almost all the same.
var valueFiles memo.Cache

// ParseValues reads values as Helm does: yes is true, a number is a float, and later documents are laid over the first. Give
// the error to yamldoc.Fault.
func ParseValues(text []byte) (Values, error) {
	if err := yamldoc.CheckAliases(text); err != nil {
		return nil, err
	}
	values, err := loader.LoadValues(bytes.NewReader(yamldoc.UTF8(text)))
	if errors.As(err, new(*json.UnmarshalTypeError)) {
		return nil, errors.New("they are not a map of keys to values")
	}
	if err != nil {
		if slip := yamldoc.SlipIn(text); slip != "" {
			return nil, errors.New(slip)
		}
	}
	return values, innermost(err)
}

// innermost drops what each library put before the parser's own message.
func innermost(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

// Set returns what --set gives. An assignment is name=value, or several with commas between.
func Set(assignment string, place origin.Place) Layer {
	return parameter(place, func(v Values) error { return strvals.ParseInto(assignment, v) }, "set", assignment)
}

// SetString returns what --set-string gives.
func SetString(assignment string, place origin.Place) Layer {
	return parameter(place, func(v Values) error { return strvals.ParseIntoString(assignment, v) }, "set-string", assignment)
}

// SetFile returns what --set-file gives for a file that has some content.
func SetFile(name string, content []byte, place origin.Place) Layer {
	read := func([]rune) (any, error) { return string(content), nil } //nolint:unparam // Helm sets the type.
	return parameter(place, func(v Values) error { return strvals.ParseIntoFile(name+"=file", v, read) }, "set-file", name, string(content))
}

// Each index makes a list that long, so Helm's limit of 65,536 lets a few bytes ask for a megabyte.
func init() { strvals.MaxIndex = 1000 }

func parameter(place origin.Place, set func(Values) error, identity ...string) Layer {
	l := Layer{Values: Values{}, Place: place, set: set, digest: digestOf(identity)}
	_ = set(l.Values) // merge reports it.
	return l
}

// merge returns a copy of what some layers give together.
func merge(layers []Layer) (Values, *Error) {
	merged := Values{}
	for _, l := range layers {
		if l.set == nil {
			merged = loader.MergeMaps(merged, withFloats(l.Values))
		} else if l.set(merged) != nil {
			// Helm's message would quote a part of the value.
			return nil, failure(l.Place, "Helm cannot parse this parameter; write name=value or name[0].key=value (up to 1,000), with a backslash before a comma "+
				"or a dot that is a part of one, and set no key inside a value that is not a map")
		}
	}
	return merged, nil
}

// withFloats returns a copy of some values as Helm would read them from a file, where every number is a float.
func withFloats(values Values) Values {
	return jsontree.MapScalars(values, func(scalar any) any {
		switch number := scalar.(type) {
		case int:
			return float64(number)
		case int64:
			return float64(number)
		}
		return scalar
	}).(Values)
}

func digestOf(values ...any) string {
	encoded, err := json.Marshal(values)
	if err != nil {
		encoded = fmt.Appendf(nil, "%#v", values)
	}
	sum := sha256.Sum256(encoded)
	return string(sum[:16])
}

func layersDigest(layers []Layer) string {
	var all strings.Builder
	for _, l := range layers {
		if l.digest == "" {
			l.digest = digestOf(l.Values)
		}
		all.WriteString(l.digest)
	}
	return all.String()
}

// placeOf returns where the last layer that gives a value gives it.
func placeOf(layers []Layer, value string) origin.Place {
	for _, l := range slices.Backward(layers) {
		if value == "" || !jsontree.HasString(l.Values, func(text string) bool { return text == value }) {
			continue
		}
		for _, before := range []string{"ame: ", `ame: "`, ": ", ""} { // Most likely it is a name.
			if i := strings.Index(l.Text, before+value); i >= 0 {
				l.Line = 1 + strings.Count(l.Text[:i], "\n")
				break
			}
		}
		return l.Place
	}
	return origin.Place{}
}
