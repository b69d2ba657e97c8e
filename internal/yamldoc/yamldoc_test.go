package yamldoc_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

var longAliased = "a: &a " + strings.Repeat("x", 500_000) + "\nb: [" + strings.Repeat("*a, ", 10_000) + "]\n"

func TestAliasesAreCountedInBytes(t *testing.T) {
	doubling := "a0: &a0 []\n"
	for i := range 40 {
		doubling += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(longAliased)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"one long text": longAliased, "doubling": doubling, "a circle": "a: &a [*a]", "UTF-16": wide,
		"in each of many documents": strings.Repeat("---\na: &a "+strings.Repeat("x", 10_000)+"\nb: ["+strings.Repeat("*a, ", 1000)+"]\n", 3),
		"across documents":          strings.Replace(longAliased, "\nb:", "\n---\nb:", 1),
	} {
		assert.ErrorIs(t, yamldoc.CheckAliases([]byte(text)), yamldoc.ErrAliases, name)
		assert.ErrorIs(t, yamldoc.Each([]byte(text), func(any, int) {}), yamldoc.ErrAliases, name)
	}
	assert.ErrorIs(t, yamldoc.First([]byte(longAliased), new(any)), yamldoc.ErrAliases)
	assert.ErrorIs(t, yamldoc.CheckAliases([]byte("a: [\n---\n"+longAliased)), yamldoc.ErrAliases, "after a document that does not parse")
	for _, text := range []string{"a: &a {b: c}\nd: *a", "run: a && ls *", "{{ if .a }}&a *a", ""} {
		assert.NoError(t, yamldoc.CheckAliases([]byte(text)), text)
	}
}

func manyKeys(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "k%d: %[1]d\n", i)
	}
	return text.String()
}

func TestALongMapMeansWhatAShortOneDoes(t *testing.T) {
	for _, n := range []int{3, 1000} {
		var got map[string]any
		text := "base: &base {k1: merged, only: merged}\n<<: *base\n" + manyKeys(n) + "k0: last\ninner: {9000: a, true: 2026-01-02}\n"
		require.NoError(t, yamldoc.First([]byte(text), &got))
		assert.Len(t, got, n+3)
		assert.Equal(t, []any{"last", 1, "merged", n - 1}, []any{got["k0"], got["k1"], got["only"], got[fmt.Sprint("k", n-1)]})
		inner, err := json.Marshal(got["inner"])
		require.NoError(t, err)
		assert.JSONEq(t, `{"9000": "a", "true": "2026-01-02"}`, string(inner))
		for _, err = range yamldoc.Documents[any]([]byte(text)) {
			continue
		}
		assert.ErrorContains(t, err, `mapping key "k0" already defined at line 3`)
	}
}

func BenchmarkManyKeys(b *testing.B) {
	for _, n := range []int{20_000, 200_000} {
		text := []byte(manyKeys(n))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, yamldoc.First(text, new(map[string]any)))
			}
		})
	}
}

func FuzzDocuments(f *testing.F) {
	for _, seed := range []string{"a: &a [*a]", "a: &b {c: d}\n<<: [*b]\n---\n- 1\n", "\xff\xfea\x00:\x00", "? [a]\n: b\n1: c", manyKeys(130) + "<<: 1"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if yamldoc.Each(text, func(any, int) {}) == nil {
			assert.NoError(t, yamldoc.CheckAliases(text))
		}
	})
}
