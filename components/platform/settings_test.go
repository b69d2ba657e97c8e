package platform_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
)

const role = "arn:aws:iam::123456789012:role/"

func problemsOf(t *testing.T, settings string) bridge.Problems {
	t.Helper()
	result, err := cloud(t, settings).Run(platform.Program)
	var problems bridge.Problems
	require.ErrorAs(t, err, &problems, settings)
	assert.Empty(t, result.Resources, "bad settings create nothing")
	return problems
}

func TestEachBadSettingIsOneProblemWithItsWayOut(t *testing.T) {
	group := func(yaml string) string { return "cluster: {nodeGroups: {a: {}, g: " + yaml + "}}" }
	const sa = "namespace: shop, serviceAccount: app"
	for _, tc := range [][3]string{
		{`aws:region: ""`, "aws:region", "pulumi config set aws:region"},
		{`accountId: 12345678901`, "accountId", "quote it"},
		{`accountId: 1234-5678-9012`, "accountId", "write its 12 digits"},
		{`environment: a b`, "environment", "cannot be a label's value"},
		{`identity: podidenity`, "identity", "did you mean pod-identity?"},
		{`permissionsBoundary: ` + role + `x`, "permissionsBoundary", "is not the ARN of one policy"},

		{`network: {cidr: 10.0.0.0/24}`, "network.cidr", "from /16 to /21"},
		{`network: {cidr: 10.0.0.0/8}`, "network.cidr", "use a /16"},
		{`network: {cidr: 10.0.1.0/16}`, "network.cidr", "did you mean 10.0.0.0/16?"},
		{`network: {cidr: 169.254.0.0/16}`, "network.cidr", "AWS reserves"},
		{`network: {zones: 1}`, "network.zones", "from 2 zones"},
		{`network: {zones: 0}`, "network.zones", "at least 2"},
		{`network: {zones: many}`, "network.zones", "a number of zones or a list"},
		{`network: {zones: [us-west-2a, us-west-2-lax-1a]}`, "network.zones[1]", "region's own zones"},
		{`network: {zones: [us-west-2a, us-east-1b]}`, "network.zones[1]", "like us-west-2a"},
		{`network: {zones: [us-west-2a, us-west-2a]}`, "network.zones[1]", "listed twice"},
		{`network: {zones: 3, existing: {vpcId: vpc-1, privateSubnetIds: [subnet-1, subnet-2]}}`, "network.zones", "together with existing"},
		{`network: {existing: {vpcId: vpc-1, privateSubnetIds: [subnet-1]}}`, "network.existing.privateSubnetIds", "at least two"},

		{`cluster: {version: null}`, "cluster.version", "is required"},
		{`cluster: {version: 1.30}`, "cluster.version", `quote it: "1.30"`},
		{`cluster: {version: "1.3"}`, "cluster.version", `quote it: "1.30"`},
		{`cluster: {version: 1.35.2}`, "cluster.version", `write "1.35"`},
		{`gitops: {name: "arn:aws:eks:us-west-2:123456789012:cluster/dev"}`, "gitops.name", "lower-case"},
		{`cluster: {name: Prod_EU}`, "gitops.name", "set gitops.name"},
		{"cluster: {name: a.b}\ngitops: {name: ab}", "cluster.name", "letters, digits, - and _"},
		{`cluster: {serviceCidr: 10.0.0.0/20}`, "cluster.serviceCidr", "overlaps network.cidr"},
		{`cluster: {serviceCidr: 100.64.0.0/16}`, "cluster.serviceCidr", "inside one of"},
		{`cluster: {publicAccessCidrs: [203.0.113.7]}`, "cluster.publicAccessCidrs[0]", "203.0.113.7/32"},
		{`cluster: {publicAccessCidrs: [10.2.0.0/16]}`, "cluster.publicAccessCidrs[0]", "privateAccessCidrs"},
		{`cluster: {publicAccessCidrs: []}`, "cluster.publicAccessCidrs", "takes for everyone"},
		{`cluster: {publicEndpoint: false, publicAccessCidrs: [203.0.113.0/24]}`, "cluster.publicAccessCidrs", "has no effect"},
		{`cluster: {logRetentionDays: 45}`, "cluster.logRetentionDays", "use one of"},
		{`cluster: {logTypes: [""]}`, "cluster.logTypes[0]", "is empty"},
		{group(`{max: 3000000000}`), "cluster.nodeGroups.g.max", "more than EKS can count"},
		{`cluster: {logTypes: [audits]}`, "cluster.logTypes[0]", "did you mean audit?"},
		{`cluster: {kmsKeyArn: "arn:aws:kms:eu-west-1:123456789012:key/a"}`, "cluster.kmsKeyArn", "a key in us-west-2"},
		{`cluster: {managedAddons: {core-dns: {}}}`, "cluster.managedAddons.core-dns", "did you mean coredns?"},
		{`cluster: {admins: ["arn:aws-cn:iam::123456789012:role/a"]}`, "cluster.admins[0]", "starts with arn:aws:"},
		{`cluster: {admins: ["arn:aws:sts::123456789012:assumed-role/ops/me"]}`, "cluster.admins[0]", "--role-name ops"},
		{`cluster: {admins: "` + role + `a,` + role + `b"}`, "cluster.admins[0]", "is several ARNs"},
		{`cluster: {deployers: ["arn:aws:iam::123456789012:root"]}`, "cluster.deployers[0]", "whole account"},
		{`cluster: {deployers: ["` + role + `*"]}`, "cluster.deployers[0]", "is not the ARN of one role"},
		{`cluster: {deployers: ["` + role + `AWSReservedSSO_Admin_1"]}`, "cluster.deployers[0]", "with its path"},
		{`cluster: {access: [{principal: "` + role + `a", policy: veiw}]}`, "cluster.access[0].policy", "did you mean view?"},
		{`cluster: {access: [{principal: "` + role + `a", policy: edit, namespaces: []}]}`, "cluster.access[0].namespaces", "is empty"},
		{`cluster: {nodeGroups: {a: {min: 0}}}`, "cluster.nodeGroups", "CoreDNS"},
		{group(`{min: 6, max: 5}`), "cluster.nodeGroups.g.min", "6 is above max (5)"},
		{group(`{min: 0, max: 0}`), "cluster.nodeGroups.g.max", "below 1"},
		{group(`{min: 2, max: 3, desired: 1}`), "cluster.nodeGroups.g.desired", "not between"},
		{group(`{instanceTypes: [m7g.large, m7i.large]}`), "cluster.nodeGroups.g.instanceTypes[1]", "separate groups"},
		{group(`{instanceTypes: "m7i.large,m6i.large"}`), "cluster.nodeGroups.g.instanceTypes[0]", "one to an entry"},
		{group(`{labels: {node-role.kubernetes.io/worker: "yes"}}`), "cluster.nodeGroups.g.labels.node-role.kubernetes.io/worker", "prefix of your own"},
		{group(`{taints: [{key: a, effect: Never}]}`), "cluster.nodeGroups.g.taints[0].effect", "NoSchedule"},
		{group(`{version: "1.36"}`), "cluster.nodeGroups.g.version", "1.34 or 1.35"},
		{group(`{releaseVersion: 1.35.0-1}`), "cluster.nodeGroups.g.releaseVersion", "version too"},

		{`addons: {karpentr: true}`, "addons.karpentr", "did you mean karpenter?"},
		{`roles: {a: {namespace: shop}}`, "roles.a.serviceAccount", "is required"},
		{`roles: {a.b: {` + sa + `}}`, "roles.a.b", "cannot start a published key"},
		{`roles: {a-b: {` + sa + `}, a_b: {` + sa + `}}`, "roles.a_b", "published already"},
		{"roles: {karpenter: {" + sa + "}}\naddons: {karpenter: true}", "roles.karpenter", "published already"},
		{`roles: {argocd: {` + sa + `}}`, "roles.argocd", "argocd_namespace"},
		{"identity: pod-identity\nroles: {a: {" + sa + "}, b: {" + sa + "}}", "roles.b.serviceAccount", "Pod Identity allows one"},
		{`roles: {a: {` + sa + `, policy: {Statement: [{Effect: Allow, Action: "s3:GetObject"}]}}}`, "roles.a.policy.Statement[0].Resource", "exactly one"},
		{`roles: {a: {` + sa + `, policy: {Statement: {Effect: Allow, Action: "s3:*", Resource: "arn:aws-cn:s3:::b"}}}}`, "roles.a.policy.Statement[0].Resource", "partition"},

		{`gitops: {repos: {addons: {url: "https://me:hunter2@example.com/a"}}}`, "gitops.repos.addons.url", "credentials.repos"},
		{`gitops: {argocd: {chart: ./argo, repository: "https://example.com"}}`, "gitops.argocd.repository", "no effect"},
		{`credentials: {repos: {addons: {token: hunter2}}}`, "credentials.repos.addons", "none of gitops.repos"},
		{"gitops: {repos: {a: {url: \"git@example.com:a\"}}}\ncredentials: {repos: {a: {sshPrivateKey: hunter2}}}", "credentials.repos.a.sshPrivateKey", "line breaks"},
		{"gitops: {repos: {a: {url: \"git@example.com:a\"}}}\ncredentials: {repos: {a: {token: hunter2}}}", "credentials.repos.a", "https://"},
		{`gitops: {repos: {addons: {url: "https://example.com/a", revision: main.}}}`, "gitops.repos.addons.revision", "that Git allows"},
		{`contract: {namespaces: [Shop]}`, "contract.namespaces[0]", "lower-case"},

		{`labels: {environment: x}`, "labels.environment", "would overwrite"},
		{`labels: {argocd.argoproj.io/secret-type: repository}`, "labels.argocd.argoproj.io/secret-type", "would overwrite"},
		{`labels: {enable_karpenter: true}`, "labels.enable_karpenter", "set addons.karpenter"},
		{`labels: {docs: "https://example.com"}`, "labels.docs", "annotation"},
		{`labels: {v: 1.30}`, "labels.v", "quote it"},
		{`annotations: {aws_vpc_id: x}`, "annotations.aws_vpc_id", "would overwrite"},
		{`annotations: {aws-region: x}`, "annotations.aws-region", "becomes aws_region"},
		{"annotations: {karpenter_sqs_queue_name: x}\naddons: {karpenter: true}", "annotations.karpenter_sqs_queue_name", "would overwrite"},
		{`tags: {Owner: "a,b"}`, "tags.Owner", "is not a tag value"},
		{`tags: {"aws:x": a}`, "tags.aws:x", "another key"},
		{`tags: {Team: a, team: b}`, "tags.team", "ignores case"},
	} {
		t.Run(tc[1], func(t *testing.T) {
			problems := problemsOf(t, tc[0])
			require.Len(t, problems, 1, "%s\n%v", tc[0], problems)
			assert.Equal(t, tc[1], problems[0].Path)
			assert.Equal(t, "Pulumi.dev.yaml", problems[0].Layer)
			assert.Contains(t, problems[0].Message, tc[2])
			assert.NotContains(t, problems[0].Message, "hunter2")
		})
	}
}

func TestAllProblemsComeAtOnceWithTheirLayers(t *testing.T) {
	problems := problemsOf(t, `
defaults: {cluster: {version: 1.30, nodeGroups: {system: {max: 5}}}, addons: {karpentr: true}}
environments: {dev: {network: {cidr: 10.0.0.0/28}}}
cluster: {nodeGroups: {system: {min: 6}}}
colour: red
`)
	var places []string
	for _, p := range problems {
		place, _, _ := strings.Cut(p.String(), ":")
		places = append(places, place)
	}
	assert.ElementsMatch(t, []string{
		"cluster.version (defaults)", "addons.karpentr (defaults)", "network.cidr (environments.dev)",
		"cluster.nodeGroups.system.min (Pulumi.dev.yaml)", "colour (Pulumi.dev.yaml)",
	}, places)
}

func TestOrdinarySpellingsGiveTheSamePlan(t *testing.T) {
	clean := run(t, `
accountId: "123456789012"
protect: true
network: {zones: 3, natGateways: per-zone}
cluster: {version: "1.35", admins: ["`+role+`a"], nodeGroups: {g: {min: 2, version: "1.35", taints: [{key: CriticalAddonsOnly, effect: NoSchedule}]}}}
addons: {keda: true}
labels: {cost: "42"}
`)
	typed := run(t, `
accountId: 123456789012
protect: "True"
network: '{"zones": "3", "natGateways": "Per-Zone"}'
cluster: {version: 1.35, admins: "`+role+`a", nodeGroups: {g: {min: "2", version: v1.35, taints: [{key: CriticalAddonsOnly, effect: NO_SCHEDULE}]}}}
addons: '{"keda": "True"}'
labels: {cost: 42}
`)
	assert.Equal(t, clean.Resources, typed.Resources)
}

func TestANewAddonTakesNoLabelFromAStack(t *testing.T) {
	const addonsOfTheFirstRelease = 51
	var labels []string
	for _, addon := range catalog.Builtin().Addons() {
		labels = append(labels, addon.Label()+": true")
	}
	assert.Len(t, problemsOf(t, "labels: {"+strings.Join(labels, ", ")+"}"), addonsOfTheFirstRelease, "add its label to labelsLeftToStacks")
	assert.Equal(t, "true", run(t, "labels: {enable_flagger: true}").Outputs["labels"].(map[string]string)["enable_flagger"])
}

func TestCredentialsOfAnotherAccountAreRefused(t *testing.T) {
	result, err := cloud(t, `accountId: "012345678901"`).Run(platform.Program)
	assert.ErrorContains(t, err, "accountId: is 012345678901, but the credentials are of account 123456789012")
	assert.Empty(t, awsResources(result))
}

func TestWarnings(t *testing.T) {
	const repo = "gitops: {repos: {addons: {url: \"https://example.com/a\"}}}\n"
	for settings, want := range map[string]string{
		"":                            "no root ApplicationSet",
		repo:                          "",
		repo + "environment: prod-eu": "open to the whole internet",
		repo + "protect: true":        "open to the whole internet",
		repo + "protect: true\ncluster: {publicAccessCidrs: [203.0.113.0/24]}": "",
		repo + "protect: true\ncluster: {publicEndpoint: false}":               "to which nothing has a route at first",
		repo + "credentials: {repos: {addons: {token: a}}}":                    "is not encrypted",
	} {
		if warnings := run(t, settings).Warnings; want == "" {
			assert.Empty(t, warnings, settings)
		} else if assert.Len(t, warnings, 1, settings) {
			assert.Contains(t, warnings[0], want)
		}
	}
}
