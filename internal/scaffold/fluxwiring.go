package scaffold

import (
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
)

// asText is a variable that stays text whatever it looks like. The root Kustomization sets quote.
func asText(expression string) string { return "${quote}${" + expression + "}${quote}" }

// literal is text that Flux's substitution leaves as it is.
var literal = strings.NewReplacer("$$", "$$$$", "${", "$${").Replace

// fluxValues returns a chart's values, with variables for what the bridge publishes. Substitution knows no
// conditions, so the role's annotations, which only IRSA has, come apart.
func fluxValues(addon catalog.Addon, wiring map[string]any) (values, irsa map[string]any) {
	values, irsa = map[string]any{}, map[string]any{}
	for key, node := range wiring {
		if reference, _ := node.(catalog.Reference); reference.Form == catalog.FormIRSA {
			irsa[key] = map[string]string{"eks.amazonaws.com/role-arn": asText(reference.Key)}
		} else if fields, isMap := node.(map[string]any); isMap {
			below, irsaBelow := fluxValues(addon, fields)
			if values[key] = below; irsaBelow != nil {
				irsa[key] = irsaBelow
			}
		} else {
			values[key] = fluxValue(addon, node)
		}
	}
	if len(irsa) == 0 {
		return values, nil
	}
	return values, irsa
}

func fluxValue(addon catalog.Addon, node any) any {
	switch node := node.(type) {
	case map[string]any:
		values, _ := fluxValues(addon, node)
		return values
	case []any:
		items := make([]any, len(node))
		for i, item := range node {
			items[i] = fluxValue(addon, item)
		}
		return items
	case string:
		return literal(node)
	case catalog.Reference:
		switch {
		case node.Form == catalog.FormList:
			return "${" + node.Key + "}" // It is published as JSON.
		case mayHoldQuote(addon.Options, node.Key):
			return asText(node.Key + "//'/''")
		default:
			return asText(node.Key)
		}
	default:
		return node
	}
}

func mayHoldQuote(options []catalog.Option, key string) bool {
	return slices.ContainsFunc(options, func(o catalog.Option) bool {
		return o.Annotation == key && (o.Type == "text" || o.Type == "arn") && len(o.Choices) == 0 || mayHoldQuote(o.Fields, key)
	})
}
