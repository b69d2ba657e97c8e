package stackconfig_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

type object = map[string]any

// Each setting with values that it may be given, beside null.
var choices = map[string][]any{
	"size": {0, 1, 7}, "on": {true, false}, "list": {[]any{}, []any{"a"}, []any{"b", "c"}},
	"labels.a": {"x", "y"}, "labels.b": {"", "z"}, "net.cidr": {"10.1.0.0/16", "10.2.0.0/16"},
}

var paths = []string{"size", "on", "list", "labels.a", "labels.b", "net.cidr", "labels", "net"}

func put(layer object, path string, value any) {
	section, key, nested := strings.Cut(path, ".")
	if !nested {
		layer[path] = value
		return
	}
	if layer[section] == nil {
		layer[section] = object{}
	}
	layer[section].(object)[key] = value
}

func text(t *testing.T, value any) string {
	encoded, err := json.Marshal(value)
	require.NoError(t, err)
	return string(encoded)
}

// The model is flat: a setting has the value of the last layer that names it, unless that or a later one gives null
// for it or for its section.
func TestThreeLayersEqualTheirLastWordsInOne(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 500 {
		last, origins, layers := object{}, map[string]string{}, []string{}
		for _, name := range []string{"defaults", "environments.prod", "Pulumi.prod.yaml"} {
			layer := object{}
			for range random.IntN(6) {
				var value any
				path := paths[random.IntN(len(paths))]
				if options := choices[path]; options != nil && random.IntN(4) > 0 {
					value = options[random.IntN(len(options))]
				}
				put(layer, path, value)
			}
			for path := range choices {
				section, key, _ := strings.Cut(path, ".")
				value, named := layer[section]
				if inner, ok := value.(object); ok {
					value, named = inner[key]
				}
				if named {
					last[path], origins[path] = value, name
				}
			}
			layers = append(layers, text(t, layer))
		}
		flat := object{}
		for path, value := range last {
			if value == nil {
				delete(origins, path)
			} else {
				put(flat, path, value)
			}
		}

		want, _ := decode(layered(t, "{}", "{}", text(t, flat)))
		got, result := decode(layered(t, layers[0], layers[1], layers[2]))
		require.Empty(t, result.Problems(nil), layers)
		require.JSONEq(t, text(t, want), text(t, got), layers)
		for path, origin := range origins {
			require.Equal(t, origin, result.Layer(path), "%s of %v", path, layers)
		}
	}
}
