package bridgetest

import "slices"

// Result is what a program declared.
type Result struct {
	// Resources are in order of URN. They include components and the children of pulumi-eks's cluster.
	Resources []Resource
	// Outputs are the stack's, in the Go types that the program gave them, with secrets in the open.
	Outputs map[string]any
	// Warnings are those that the program logged.
	Warnings []string
}

// Resource is one declared resource.
type Resource struct {
	URN, Type, Name string
	// Parent is a URN, or empty at the top.
	Parent string
	// Custom is false for a component.
	Custom bool
	// Inputs are plain values, as encoding/json would decode them, with secrets in the open.
	Inputs map[string]any
	// SecretInputs are the keys of Inputs that hold a secret.
	SecretInputs []string
	// DependsOn are the URNs of its direct dependencies.
	DependsOn []string
	// Provider is the URN of its explicit provider, if it has one.
	Provider string

	IgnoreChanges           []string
	Protect, RetainOnDelete bool
	// Import is the ID of what it adopts, if anything.
	Import string
}

// OfType returns the resources of a type, such as aws:iam/role:Role.
func (r *Result) OfType(token string) []Resource {
	return slices.DeleteFunc(slices.Clone(r.Resources), func(res Resource) bool { return res.Type != token })
}

// Waits reports whether later depends on earlier, directly or through other resources.
func (r *Result) Waits(later, earlier Resource) bool {
	edges := map[string][]string{}
	for _, res := range r.Resources {
		edges[res.URN] = res.DependsOn
	}
	for queue := slices.Clone(later.DependsOn); len(queue) > 0; queue = queue[1:] {
		if queue[0] == earlier.URN {
			return true
		}
		queue = append(queue, edges[queue[0]]...)
		delete(edges, queue[0])
	}
	return false
}
