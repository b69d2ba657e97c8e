package manifests

import (
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

func FuzzTextStaysText(f *testing.F) {
	for _, seed := range []string{
		"", "no", "On", "y", "~", "null", "1e3", "010", "0o7", "1_000", "1:20", "<<", "=", "2026-01-02", "\na", " a\n b\n", "a\n\n", "\ta\nb", "a \nb",
		"a\r\nb", "\x7f\u0085\u2028", "---", "a\n---\nb", "# a", "a\n::error::b\n", `\##[error]`, "- a", "*a",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		object := model.NewObject(map[string]any{"in": map[string]any{text: []any{text, map[string]any{"a": text}, 9007199254740993, 0.5, nil, true}}}, origin.Place{})
		encoded, err := New(&model.Fleet{}, nil, false).yaml(object)
		require.NoError(t, err)
		read, err := kubeyaml.YAMLToJSON(encoded)
		require.NoError(t, err, string(encoded))
		assert.Equal(t, object.JSON.Value(), string(read), string(encoded))
		assert.NotRegexp(t, `(^|\n)\s*::|##\[`, string(encoded))
	})
}
