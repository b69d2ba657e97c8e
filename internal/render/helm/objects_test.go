package helm

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"helm.sh/helm/v4/pkg/release/v1/util"
)

func FuzzAStreamIsSplitWhereHelmSplitsIt(f *testing.F) {
	for _, stream := range []string{"", "---", "  ---\na: b\n---kind: A\n--- # c\n\n---\n---\n", "a: |\n  ---\r\n---\r\nkind: List\nitems: [{kind: A}, 1]", "----\n------"} {
		f.Add(stream)
	}
	f.Fuzz(func(t *testing.T, stream string) {
		want, got := util.SplitManifests(stream), split(stream)
		require.Len(t, got, len(want))
		for i, text := range got {
			require.Equal(t, want[fmt.Sprint("manifest-", i)], text)
			parseDocument(text)
		}
	})
}
