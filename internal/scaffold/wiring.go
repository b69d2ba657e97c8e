package scaffold

import (
	"regexp"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/jsontree"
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
	text, err := encode(jsontree.MapScalars(map[string]any(wiring), markOf))
	for _, mark := range marks {
		text = mark.pattern.ReplaceAll(text, []byte(mark.action))
	}
	return string(text), err
}

// markOf returns a reference's mark, and any other value as it is.
func markOf(value any) any {
	reference, ok := value.(catalog.Reference)
	if !ok {
		return value
	}
	mark := "${" + string(reference.Form) + ":" + reference.Key + "}"
	if reference.Form == catalog.FormIRSA {
		return map[string]string{"eks.amazonaws.com/role-arn": mark}
	}
	return mark
}
