package argocd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset"
)

// A selection is how a set's selectors see one cluster.
type selection struct {
	matched bool
	// labels are those that it has, and that the set asks for.
	labels []string
	// reason is why the set does not match.
	reason string
	// off is set if that is because its add-on is not turned on.
	off bool
}

func newSelection(match appset.Match, mayMakeMore bool) selection {
	s := selection{matched: match.Matched}
	var unmet []string
	for _, r := range match.Requirements {
		switch {
		case r.Met && r.Present:
			s.labels = append(s.labels, strings.TrimPrefix(r.Key, "metadata.labels."))
		case !r.Met && !match.Matched && !slices.Contains(unmet, describeUnmet(r)):
			unmet = append(unmet, describeUnmet(r))
			s.off = s.off || strings.HasPrefix(r.Key, "enable_") && (!r.Present || r.Actual == "false") && (r.Operator == "In" || r.Operator == "Exists")
		}
	}
	switch {
	case match.Matched:
	case len(unmet) > 0:
		s.reason = strings.Join(unmet, "; ")
	case mayMakeMore:
		s.reason = "it could not be rendered"
	default:
		s.reason = "its generators give nothing for this cluster"
	}
	return s
}

func describeUnmet(r appset.Requirement) string {
	wanted := strings.Join(r.Values, " or ")
	switch {
	case r.Operator == "Exists":
		return "the label " + r.Key + " is missing"
	case !r.Present:
		return "the label " + r.Key + "=" + wanted + " is missing"
	case r.Operator == "In":
		return fmt.Sprintf("the label %s is %q, not %s", r.Key, r.Actual, wanted)
	default:
		return fmt.Sprintf("it leaves out clusters whose label %s is %q", r.Key, r.Actual)
	}
}
