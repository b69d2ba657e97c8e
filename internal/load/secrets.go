package load

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
)

// readSecrets returns the clusters of one Argo CD, from files of its cluster Secrets.
func readSecrets(files []string, stdin io.Reader) (all []*inventory.Cluster, err error) {
	seen := map[string]bool{}
	for _, name := range files {
		clusters, err := readSecretFile(name, stdin)
		if err != nil {
			return nil, err
		}
		for _, c := range clusters {
			if seen[c.Stack] {
				return nil, fmt.Errorf("%s has a second Secret called %s; check each Argo CD in a run of its own", c.File, c.Stack)
			}
			all, seen[c.Stack] = append(all, c), true
		}
	}
	slices.SortFunc(all, func(a, b *inventory.Cluster) int { return cmp.Compare(a.Stack, b.Stack) })
	inventory.JoinSecrets(all)
	return all, nil
}

func readSecretFile(name string, stdin io.Reader) ([]*inventory.Cluster, error) {
	if name == "-" {
		return inventory.ReadSecrets(standardInput, stdin)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("--secret: %w", err)
	}
	defer func() { _ = file.Close() }() // It was only read.
	return inventory.ReadSecrets(name, file)
}
