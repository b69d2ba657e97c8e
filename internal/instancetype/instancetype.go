// Package instancetype tells what the name of an EC2 instance type implies.
package instancetype

import "regexp"

// Graviton families have a g after the generation: m7g, c7gn, im4gn. The first of them, a1, does not.
var armPattern = regexp.MustCompile(`^(a1|[a-z]+\d+g[a-z]*(-[a-z]+)?|p6e-gb\d+)\.`)

// IsArm reports whether a type has an Arm processor.
func IsArm(instanceType string) bool { return armPattern.MatchString(instanceType) }

// The interfaces, and the addresses of each, of the types that have fewer than a large one. They agree with the VPC
// CNI's eni-max-pods.txt.
var smallTypes = []struct {
	pattern               *regexp.Regexp
	interfaces, addresses int
}{
	{regexp.MustCompile(`^t\w+\.(nano|micro)$`), 2, 2},
	{regexp.MustCompile(`^t3a\.small$`), 2, 4},
	{regexp.MustCompile(`^t\w+\.small$`), 3, 4},
	{regexp.MustCompile(`^t\w+\.medium$`), 3, 6},
	{regexp.MustCompile(`^(a1|is4gen|[cmrx]\d(a|g[bdn]?))\.medium$|^g4ad\.2?xlarge$`), 2, 4},
}

// PodAddresses returns how many IPv4 addresses a small type has for pods. Custom networking leaves the first interface to the node.
func PodAddresses(instanceType string, customNetworking bool) (n int, small bool) {
	for _, t := range smallTypes {
		if t.pattern.MatchString(instanceType) {
			if customNetworking {
				t.interfaces--
			}
			return t.interfaces * (t.addresses - 1), true
		}
	}
	return 0, false
}
