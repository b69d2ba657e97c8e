package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A member is a cluster while it is being checked.
type member struct {
	*Cluster
	index int
	roles []role
	// deployments are those whose destination it is.
	deployments []*deployment
	// selected are its labels that something which matches it asks for.
	selected map[string]bool
	// nearMisses has, by label, a set that asks for the label but for something else too.
	nearMisses map[string]Unmatched
}

func newMember(c *Cluster) *member {
	return &member{Cluster: c, roles: rolesOf(c), selected: map[string]bool{}, nearMisses: map[string]Unmatched{}}
}

// madeUp reports whether text holds a stand-in, and so will be different on the real cluster.
func (c *Cluster) madeUp(text string) bool {
	return slices.ContainsFunc(c.StandIns, func(value string) bool { return strings.Contains(text, value) })
}

// A deployment is an Application while it is being checked.
type deployment struct {
	*Application
	// owner is the cluster that it was generated for, and target its destination, if that is known.
	owner, target *member
	// text is that of the manifest that it was made from.
	text string
	// labels are the owner's that select it.
	labels   []string
	accounts []account
	hasPods  bool
	// namePlace is where its name is written, and objectNamespace where the object itself lives.
	namePlace       Place
	objectNamespace string
	// broken is set when a placeholder is left in it, or a value has spoilt its YAML. What follows from that is not reported again.
	broken bool
	// incomplete is set if some of what it deploys could not be read.
	incomplete bool
	// makesMore is set if it deploys ApplicationSets or Applications.
	makesMore bool
}

// add notes some of what a deployment deploys. place stands in for that of an account that has none.
func (d *deployment) add(c contents, place Place) {
	for _, found := range c.accounts {
		found.namespace, found.place = cmp.Or(found.namespace, d.Namespace), cmp.Or(found.place, place)
		d.accounts = append(d.accounts, found)
	}
	d.Images, d.hasPods = append(d.Images, c.images...), d.hasPods || c.hasPods
	slices.Sort(d.Images)
	if d.Images = slices.Compact(d.Images); c.digest != "" {
		d.Digest = digest(d.Digest, c.digest)
	}
}

func (d *deployment) finding(rule string, severity Severity, place Place, format string, args ...any) Finding {
	return Finding{Rule: rule, Severity: severity, Stack: d.owner.Stack, Application: d.Name, Addon: d.Addon, Place: place, Message: fmt.Sprintf(format, args...)}
}
