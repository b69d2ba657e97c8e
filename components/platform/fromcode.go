package platform

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

// FromCode declares the keys that a program publishes beyond its settings. The offline commands run no code of a
// project's, and take these in its place. An update fails if the program does not publish one of them.
type FromCode struct {
	// Labels that the program adds, each with its value.
	Labels map[string]string `json:"labels,omitempty"`
	// Annotations that the program adds, each with an example of its value.
	Annotations map[string]string `json:"annotations,omitempty"`
}

// checkFromCode holds only for settings that no code has added to yet.
func (s Spec) checkFromCode(ps *bridge.Problems, published bridge.Metadata) {
	declared := bridge.Metadata(s.FromCode)
	ps.Nest("fromCode", declared.Validate())
	_, clashes := published.Add(declared)
	for _, clash := range clashes {
		ps.Addf("fromCode."+clash.Path, "is published by the settings already; remove it from one of the two")
	}
}

// requireDeclaredKeys fails if a section lacks a key that is declared, since the offline checks have relied on it. more is
// what the program passed in the field of that name.
func (b *builder) requireDeclaredKeys(section, field string, declared, more, published map[string]string) error {
	var ps bridge.Problems
	for _, key := range slices.Sorted(maps.Keys(declared)) {
		if _, ok := published[key]; !ok {
			ps.Addf("fromCode."+section+"."+key, "is declared, but the program does not publish it; pass it in %s, or remove it here", field)
		}
	}
	var undeclared []string
	for _, key := range slices.Sorted(maps.Keys(more)) {
		if _, ok := declared[key]; !ok {
			undeclared = append(undeclared, key)
		}
	}
	// A program that declares nothing may have no stack files for the commands to read.
	if len(ps) > 0 || len(undeclared) == 0 || !isSet(b.args.FromCode) {
		return ps.Err()
	}
	return b.ctx.Log.Warn(fmt.Sprintf("fromCode.%s: lacks %s, which the program publishes; declare each, so that check and diff know it",
		section, strings.Join(undeclared, ", ")), &pulumi.LogArgs{Resource: b.Platform})
}
