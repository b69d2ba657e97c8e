// Package scheduling tells, before there is a cluster, whether pods would find a node. It matches selectors, affinity and
// taints with Kubernetes' own code, and counts pod slots. It does not add up CPU or memory.
package scheduling

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"
)

// Unlimited is the size of a pool that grows as needed, or the slots of a node that has plenty.
const Unlimited = math.MaxInt16

// A Pool is nodes that are alike.
type Pool struct {
	Name string
	// Labels has, for each key, the values that a node may have.
	Labels map[string][]string
	// OpenLabels are prefixes of further keys whose values are not known. Whatever a pod asks of those is granted.
	OpenLabels []string
	// Limits narrow the values of keys that are open, and open the keys that they name.
	Limits []corev1.NodeSelectorRequirement
	Taints []corev1.Taint
	Nodes  int
	// FreeSlots is how many more pods a node takes once it has its DaemonSets'.
	FreeSlots int
}

// Placement is the part of a pod's spec that says where it may run. Charts take it under the same keys.
type Placement struct {
	NodeSelector map[string]string   `json:"nodeSelector"`
	Affinity     *corev1.Affinity    `json:"affinity"`
	Tolerations  []corev1.Toleration `json:"tolerations"`
}

// A Workload is pods that are alike.
type Workload struct {
	Name string
	Placement
	Replicas int
	// OnePerNode says that its pods refuse to share a node with each other.
	OnePerNode bool
}

// A Cause is why pods stay Pending.
type Cause int

// The causes.
const (
	NoNodes Cause = iota
	NoMatchingLabels
	UntoleratedTaint
	TooFewNodes
	TooFewSlots
)

// A Shortfall is workloads that would not all run, for one reason.
type Shortfall struct {
	Workloads []string
	Cause     Cause
	Reason    string
}

// Fit returns what would stay Pending.
func Fit(pools []Pool, workloads []Workload) (shortfalls []Shortfall) {
	add := func(cause Cause, reason string, names ...string) {
		if i := slices.IndexFunc(shortfalls, func(s Shortfall) bool { return s.Reason == reason }); i < 0 {
			shortfalls = append(shortfalls, Shortfall{names, cause, reason})
		} else if cause != TooFewSlots {
			shortfalls[i].Workloads = append(shortfalls[i].Workloads, names...)
		}
	}
	pools = slices.DeleteFunc(slices.Clone(pools), func(p Pool) bool { return p.Nodes == 0 })
	workloads = slices.DeleteFunc(slices.Clone(workloads), func(w Workload) bool { return w.Replicas == 0 })
	eligible := make([][]string, len(workloads))
	for i, w := range workloads {
		var taints []string
		nodes := 0
		for _, pool := range pools {
			if !pool.matches(w.Placement) {
				continue
			}
			if taint, found := pool.untolerated(w.Tolerations); found {
				taints = append(taints, taint.ToString())
			} else {
				eligible[i], nodes = append(eligible[i], pool.Name), nodes+pool.Nodes
			}
		}
		switch {
		case len(pools) == 0:
			add(NoNodes, "there is no node", w.Name)
		case nodes == 0 && len(taints) > 0:
			add(UntoleratedTaint, "each node that would do has a taint that is not tolerated: "+strings.Join(slices.Compact(slices.Sorted(slices.Values(taints))), ", "), w.Name)
		case nodes == 0:
			add(NoMatchingLabels, "no node has the labels that are asked for: "+w.requirements(), w.Name)
		case w.OnePerNode && w.Replicas > nodes:
			add(TooFewNodes, fmt.Sprintf("%d replicas each need a node of their own, and there are %d", w.Replicas, nodes), w.Name)
		}
	}
	// Whatever can run only on some pools must fit in them together.
	for _, names := range eligible {
		slots, pods, confined := 0, 0, []string{}
		for _, pool := range pools {
			if slices.Contains(names, pool.Name) {
				slots += pool.Nodes * max(pool.FreeSlots, 0)
			}
		}
		for i, w := range workloads {
			if len(eligible[i]) > 0 && !slices.ContainsFunc(eligible[i], func(name string) bool { return !slices.Contains(names, name) }) {
				pods, confined = pods+w.Replicas, append(confined, w.Name)
			}
		}
		if pods > slots {
			add(TooFewSlots, fmt.Sprintf("they are %d pods, and the nodes of %s have room for %d", pods, strings.Join(names, ", "), slots), confined...)
		}
	}
	return shortfalls
}

func (p Pool) untolerated(tolerations []corev1.Toleration) (corev1.Taint, bool) {
	return helpers.FindMatchingUntoleratedTaint(klog.Logger{}, p.Taints, tolerations, func(t *corev1.Taint) bool { return t.Effect != corev1.TaintEffectPreferNoSchedule }, false)
}

// terms returns what a pod requires as alternatives, each a list of requirements that must all hold.
func (p Placement) terms() (terms [][]corev1.NodeSelectorRequirement) {
	var selector []corev1.NodeSelectorRequirement
	for _, key := range slices.Sorted(maps.Keys(p.NodeSelector)) {
		selector = append(selector, corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{p.NodeSelector[key]}})
	}
	if a := p.Affinity; a == nil || a.NodeAffinity == nil || a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return append(terms, selector)
	}
	for _, term := range p.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
		terms = append(terms, slices.Concat(selector, term.MatchExpressions))
	}
	return terms
}

func (p Placement) requirements() string {
	var alternatives []string
	for _, term := range p.terms() {
		var all []string
		for _, r := range term {
			all = append(all, strings.TrimSpace(fmt.Sprint(r.Key, " ", r.Operator, " ", strings.Join(r.Values, "|"))))
		}
		alternatives = append(alternatives, strings.Join(all, ", "))
	}
	return strings.Join(alternatives, "; or ")
}

// matches reports whether some node of the pool could have labels that satisfy the pod.
func (p Pool) matches(placement Placement) bool {
	return slices.ContainsFunc(placement.terms(), func(term []corev1.NodeSelectorRequirement) bool {
		byKey := map[string][]corev1.NodeSelectorRequirement{}
		for _, r := range term {
			byKey[r.Key] = append(byKey[r.Key], r)
		}
		for key, requirements := range byKey {
			if !p.satisfies(key, requirements) {
				return false
			}
		}
		return true
	})
}

func (p Pool) satisfies(key string, requirements []corev1.NodeSelectorRequirement) bool {
	values, known := p.Labels[key]
	if !known {
		open := slices.ContainsFunc(p.OpenLabels, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
		for _, limit := range p.Limits {
			if limit.Key == key {
				open, requirements = true, append(slices.Clip(requirements), limit)
			}
		}
		if !open {
			return holds(requirements, nil)
		}
		listing := slices.IndexFunc(requirements, func(r corev1.NodeSelectorRequirement) bool { return r.Operator == corev1.NodeSelectorOpIn })
		if listing < 0 {
			return true
		}
		values = requirements[listing].Values
	}
	return slices.ContainsFunc(values, func(value string) bool { return holds(requirements, map[string]string{key: value}) })
}

func holds(requirements []corev1.NodeSelectorRequirement, labels map[string]string) bool {
	selector := nodeaffinity.NewLazyErrorNodeSelector(&corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: requirements}}})
	var node corev1.Node
	node.Labels = labels
	matches, _ := selector.Match(&node) // A requirement that does not parse matches no node, as in the scheduler.
	return matches
}
