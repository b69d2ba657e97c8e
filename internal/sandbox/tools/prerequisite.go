package tools

import (
	"fmt"
	"slices"
	"strings"
)

// A prerequisite is a program that the user must have installed.
type prerequisite struct {
	// names are alternatives, best first.
	names   []string
	purpose string
	source  string
}

var (
	needConda = prerequisite{
		[]string{"micromamba", "mamba", "conda"},
		"to install Kubernetes and the AWS emulator from conda-forge",
		"`brew install micromamba`, or https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html",
	}
	needGo   = prerequisite{[]string{"go"}, "to build Argo CD and Pulumi", "https://go.dev/dl/"}
	needEtcd = prerequisite{[]string{"etcd"}, "for the Kubernetes API server", "`brew install etcd`"}
	needGit  = prerequisite{[]string{"git"}, "for the repository that Argo CD syncs from", "your package manager, or https://git-scm.com/downloads"}
)

// find returns the program's path, or "".
func (p prerequisite) find() string {
	for _, name := range p.names {
		if path := LookPath(name); path != "" {
			return path
		}
	}
	return ""
}

// MissingError lists the programs that the user must install, each with how to get it.
type MissingError struct{ missing []string }

func (e *MissingError) Error() string {
	return "the sandbox needs programs that are not on PATH:\n  " + strings.Join(e.missing, "\n  ")
}

// checkPrerequisites names at once all that is missing to use the cache and to fill those entries.
func (c *Cache) checkPrerequisites(entries ...cacheEntry) error {
	needs := []prerequisite{needGit}
	if useSystemEtcd {
		needs = append(needs, needEtcd)
	}
	for _, e := range entries {
		if !c.installed(e) {
			needs = append(needs, e.needs...)
		}
	}
	var missing []string
	for _, p := range needs {
		if p.find() == "" {
			missing = append(missing, fmt.Sprintf("%s, %s. Get it from %s", strings.Join(p.names, " or "), p.purpose, p.source))
		}
	}
	if len(missing) == 0 {
		return nil
	}
	slices.Sort(missing)
	return &MissingError{slices.Compact(missing)}
}
