package scaffold

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

// The GitOps engines, as gitops.engine names them.
const (
	ArgoCD = "argocd"
	Flux   = "flux"
)

// engineFor returns the engine to write for: the one that dir has files for, or else the one asked for, or else Argo CD.
// The two trees share a folder, and either engine would choke on the other's files.
func engineFor(dir, typed string) (string, error) {
	var problems bridge.Problems
	asked, found := strings.ToLower(strings.TrimSpace(typed)), engineOf(dir, setsFolder)
	switch engines := []string{ArgoCD, Flux}; {
	case asked != "" && !slices.Contains(engines, asked):
		problems.Addf("--engine", "there is no engine %q; %s", typed, bridge.Suggest(asked, engines))
	case asked != "" && found != "" && asked != found:
		problems.Addf("--engine", "%s/catalog is written for %s, and %s could not read it; choose another folder", setsFolder, found, asked)
	}
	return cmp.Or(asked, found, ArgoCD), problems.Err()
}

// engineOf returns the engine that the add-ons under dir's folder sets are written for, if there are any.
func engineOf(dir, sets string) (found string) {
	for _, sign := range [][2]string{{ArgoCD, "*.yaml"}, {Flux, "*/release.yaml"}} {
		// The patterns are well formed, and a folder that cannot be read is reported when it is compared.
		if files, _ := fs.Glob(os.DirFS(filepath.Join(dir, sets, "catalog")), sign[1]); len(files) > 0 {
			found = sign[0]
		}
	}
	return found
}
