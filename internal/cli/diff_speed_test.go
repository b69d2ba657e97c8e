package cli_test

import (
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/cli"
)

// BenchmarkDiff sets diff beside check, for a change to every stack.
func BenchmarkDiff(b *testing.B) {
	const stacks = 50
	w := newWorkTree(b, "")
	for i := range stacks - 2 {
		w.write(fmt.Sprintf("Pulumi.s%d.yaml", i), w.read("Pulumi.dev.yaml")+"  gitops-bridge:environment: dev\n")
	}
	w.commit()
	measure := func(name string, args ...string) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				require.Zero(b, cli.Run(b.Context(), append(args, "-C", w.dir), io.Discard, io.Discard))
			}
		})
	}
	measure("check", "check")
	for _, change := range [][2]string{{"label", "labels: {team: shop}"}, {"nodes", "cluster: {nodeGroups: {system: {max: 9}}}"}} {
		for i := range stacks - 2 {
			w.set(fmt.Sprint("s", i), change[1])
		}
		measure(change[0], "diff", "HEAD")
		w.git("checkout", ".")
	}
}
