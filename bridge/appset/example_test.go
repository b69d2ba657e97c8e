package appset_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset"
)

func Example() {
	sets, problems, err := appset.Read("keda.yaml", strings.NewReader(`apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: keda}
spec:
  generators:
    - clusters:
        selector:
          matchLabels: {enable_keda: "true"}
  template:
    metadata: {name: "keda.{{name}}"}
    spec:
      project: default
      source: {repoURL: "https://kedacore.github.io/charts", chart: keda}
      destination: {server: "{{server}}", namespace: "{{metadata.annotations.keda_namespace}}"}
`))
	if err != nil || len(problems) > 0 {
		log.Fatal(err, problems)
	}
	result := appset.NewRenderer([]appset.Cluster{
		{Name: "dev", Server: "https://dev.example.com", Labels: map[string]string{"enable_keda": "true"}},
		{Name: "prod", Server: "https://prod.example.com"},
	}, nil).Render(sets[0])

	for _, application := range result.Applications {
		for _, key := range application.Missing {
			fmt.Printf("%s: %s reads %s, which %s lacks\n", key.Position, application.Name, key.Key, key.Cluster)
		}
	}
	for _, match := range result.Matches {
		for _, requirement := range match.Requirements {
			if !requirement.Met {
				fmt.Printf("%s: %s does not have %s\n", requirement.Position, match.Cluster, requirement)
			}
		}
	}
	// Output:
	// keda.yaml:14: keda.dev reads metadata.annotations.keda_namespace, which dev lacks
	// keda.yaml:8: prod does not have enable_keda in (true)
}
