package cli

import (
	"strings"

	"github.com/spf13/cobra"
)

// examples are those of each command's help, by the words after gitops-bridge.
var examples = map[string]string{
	"": `
# What would go wrong in the GitOps repository or the Pulumi project that you are in
gitops-bridge check

# A new platform repository, and what its first cluster would be
gitops-bridge init platform --addons metrics-server,karpenter
gitops-bridge plan -C platform --stack dev`,
	"addons": `
# One line for each
gitops-bridge addons

# The chart, the published keys and the options of one
gitops-bridge addons velero`,
	"addons add": `
gitops-bridge addons add karpenter external-dns

# Where the GitOps repository is not the project's
gitops-bridge addons add keda --repo ../gitops`,
	"check": `
# The project or the repository that you are in, with its remote charts
gitops-bridge check --fetch

# Before an upgrade
gitops-bridge check --stack prod --kubernetes 1.36

# Against the clusters that an Argo CD has now
kubectl get secrets -n argocd -l argocd.argoproj.io/secret-type=cluster -o yaml | gitops-bridge check --secret -

# For code scanning
gitops-bridge check --strict --sarif > check.sarif`,
	"completion": `
source <(gitops-bridge completion bash)`,
	"config": `
gitops-bridge config --stack prod`,
	"diff": `
# What the edits that are not committed would change
gitops-bridge diff HEAD

# A pull request's comment
gitops-bridge diff origin/main --markdown > comment.md`,
	"explain": `
gitops-bridge explain --stack dev
gitops-bridge explain --stack dev --repo ../gitops --json`,
	"graph": `
gitops-bridge graph
gitops-bridge graph --stack prod --repo ../gitops`,
	"import": `
gitops-bridge import eksctl cluster.yaml --stack staging`,
	"import eksctl": `
gitops-bridge import eksctl cluster.yaml --stack staging

# As one of the project's environments
gitops-bridge import eksctl cluster.yaml --stack prod-eu --environment prod`,
	"import secret": `
kubectl get secret -n argocd in-cluster -o yaml | gitops-bridge import secret - --stack prod`,
	"init": `
gitops-bridge init platform --repo-url https://github.com/example/platform.git

# For Flux, with only two add-ons
gitops-bridge init platform --engine flux --addons metrics-server,karpenter

# An optional part, in a repository that exists
gitops-bridge init . --with rollouts`,
	"plan": `
gitops-bridge plan --stack dev
gitops-bridge plan --stack prod --json | jq .annotations`,
	"render": `
gitops-bridge render --stack dev | less

# A file for each object, to commit
gitops-bridge render --fetch --out rendered`,
	"sandbox": `
gitops-bridge sandbox up
eval "$(gitops-bridge sandbox env)"
gitops-bridge sandbox down`,
	"sandbox down": `
gitops-bridge sandbox down`,
	"sandbox env": `
eval "$(gitops-bridge sandbox env)"`,
	"sandbox up": `
gitops-bridge sandbox up

# Only what Pulumi builds and publishes
gitops-bridge sandbox up --stack prod --argocd=false`,
	"status": `
gitops-bridge status --stack prod`,
	"version": `
gitops-bridge version
gitops-bridge version --json | jq -r .version`,
}

func addExamples(command *cobra.Command) {
	if text, ok := examples[strings.Join(strings.Fields(command.CommandPath())[1:], " ")]; ok {
		command.Example = strings.ReplaceAll(strings.ReplaceAll(text, "\n", "\n  "), "\n  \n", "\n\n")[1:]
	}
	for _, inner := range command.Commands() {
		addExamples(inner)
	}
}
