// Package warning lets a program tell the commands which rule of check says the same as one of its warnings. Pulumi's
// log carries only text.
package warning

import "github.com/pulumi/pulumi/sdk/v3/go/pulumi"

// A Warning is something that valid settings do, and that their author may not want.
type Warning struct {
	Message string
	// Rule is the one that finds the same, if any does.
	Rule string
}

type rulesKey struct{}

// WithRules returns a context in which [Warning.Log] fills rules, by message.
func WithRules(ctx *pulumi.Context, rules map[string]string) *pulumi.Context {
	return ctx.WithValue(rulesKey{}, rules)
}

// Log gives the warning to the engine.
func (w Warning) Log(ctx *pulumi.Context, about pulumi.Resource) error {
	if rules, asked := ctx.Value(rulesKey{}).(map[string]string); asked {
		rules[w.Message] = w.Rule
	}
	return ctx.Log.Warn(w.Message, &pulumi.LogArgs{Resource: about})
}
