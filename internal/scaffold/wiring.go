package scaffold

import (
	"regexp"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
)

// No encoder writes template actions, so each reference is encoded as a mark, which is then replaced.
var marks = []struct {
	pattern *regexp.Regexp
	action  string
}{
	{regexp.MustCompile(`\$\{:(\w+)\}`), `{{ .metadata.annotations.$1 | quote }}`},
	{regexp.MustCompile(`\$\{list:(\w+)\}`), `{{ .metadata.annotations.$1 | fromYamlArray | toJson }}`},
	// Under Pod Identity this leaves an empty map. A null would delete the annotations that a values file gives.
	{regexp.MustCompile(`(?m)^( *)(\S+): \$\{irsa:(\w+)\}$`), `$1{{- if eq .metadata.annotations.aws_identity "irsa" }}
$1$2: {{ .metadata.annotations.$3 | quote }}
$1{{- else }} {}
$1{{- end }}`},
}

// wiredValues returns the Go template that makes a chart's values from a cluster's annotations.
func wiredValues(wiring catalog.Wiring) (string, error) {
	if len(wiring) == 0 {
		return "", nil
	}
	text, err := encode(marked(map[string]any(wiring)))
	for _, mark := range marks {
		text = mark.pattern.ReplaceAll(text, []byte(mark.action))
	}
	return string(text), err
}

func marked(node any) any {
	switch node := node.(type) {
	case map[string]any:
		fields := make(map[string]any, len(node))
		for key, child := range node {
			fields[key] = marked(child)
		}
		return fields
	case []any:
		items := make([]any, len(node))
		for i, child := range node {
			items[i] = marked(child)
		}
		return items
	case catalog.Reference:
		mark := "${" + string(node.Form) + ":" + node.Key + "}"
		if node.Form == catalog.FormIRSA {
			return map[string]string{"eks.amazonaws.com/role-arn": mark}
		}
		return mark
	default:
		return node
	}
}
