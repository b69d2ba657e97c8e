package bench

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/emulator"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/sandboxtest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/tools"
)

// twinAccount is where OpenTofu builds, so that its names can be the stack's.
const twinAccount = "210987654321"

// applyTwin has OpenTofu make what a stack has: each AWS resource with the same arguments and dependencies, and the
// objects of testdata/opentofu. It returns a way to run tofu there, and the number of resources.
func applyTwin(b *testing.B, box *sandbox.Sandbox, o sandbox.StackOptions, ours *sandbox.Stack) (tofu func(*testing.B, ...string) string, resources int) {
	cache, err := tools.UserCache(b.Output())
	require.NoError(b, err)
	program, providers, err := cache.OpenTofu(b.Context())
	require.NoError(b, err)
	require.NoError(b, os.Symlink(program, box.Program("tofu")))
	installed, err := cache.Install(b.Context())
	require.NoError(b, err)

	exported, err := ours.Pulumi.Export(b.Context())
	require.NoError(b, err)
	var state apitype.DeploymentV3
	require.NoError(b, json.Unmarshal([]byte(strings.ReplaceAll(string(exported.Deployment), emulator.DefaultAccount, twinAccount)), &state))
	outputs, dir := state.Resources[0].Outputs, b.TempDir()
	require.NoError(b, os.CopyFS(dir, os.DirFS("testdata/opentofu")))
	for name, content := range map[string]any{
		"aws.tf.json":           object{"resource": translate(state.Resources)},
		"terraform.tfvars.json": object{"chart": installed.ArgoCDChart, "labels": outputs["labels"], "annotations": outputs["annotations"]},
	} {
		text, err := json.Marshal(content)
		require.NoError(b, err)
		require.NoError(b, os.WriteFile(filepath.Join(dir, name), text, 0o600))
	}

	identity, err := box.Emulator().NewIdentity(b.Context(), emulator.IdentitySpec{Name: emulator.DefaultUser, Account: twinAccount})
	require.NoError(b, err)
	o.Identity = &identity
	shell := sandboxtest.Open(b, box, o)
	tofu = func(b *testing.B, args ...string) string {
		out, err := shell.Run(b.Context(), "tofu", append([]string{"-chdir=" + dir}, args...)...)
		require.NoError(b, err, out)
		return out
	}
	tofu(b, "init", "-no-color", "-plugin-dir="+providers)
	tofu(b, "apply", "-no-color", "-auto-approve", "-parallelism=50")

	for _, r := range state.Resources {
		if r.Custom && !strings.HasPrefix(string(r.Type), "pulumi:") {
			resources++
		}
	}
	require.Len(b, strings.Fields(tofu(b, "state", "list")), resources, "the two stacks must have the same resources")
	return tofu, resources
}

type object = map[string]any

// translate returns a state's AWS resources in Terraform's JSON syntax, by type and name.
func translate(resources []apitype.ResourceV3) map[string]object {
	types, addresses := map[string]object{}, map[resource.URN]string{}
	// A state has each resource after those that it reads, so a reference to an earlier one makes no cycle.
	references := map[string]string{}
	for _, r := range resources {
		if !strings.HasPrefix(string(r.Type), "aws:") {
			continue
		}
		body, dependencies := arguments(r.Inputs, references).(object), []string{}
		for _, urn := range r.Dependencies {
			if address, ok := addresses[urn]; ok {
				dependencies = append(dependencies, address)
			}
		}
		body["depends_on"] = dependencies

		kind, name := terraformType(r), notInName.ReplaceAllString(r.URN.Name(), "_")
		if types[kind] == nil {
			types[kind] = object{}
		}
		address := kind + "." + name
		types[kind][name], addresses[r.URN], references[string(r.ID)] = body, address, address+".id"
		if arn, ok := r.Outputs["arn"].(string); ok && r.Inputs["arn"] == nil {
			references[arn] = address + ".arn"
		}
		if vpc, ok := r.Outputs["vpcConfig"].(object); ok {
			references[vpc["clusterSecurityGroupId"].(string)] = address + ".vpc_config[0].cluster_security_group_id"
		}
	}
	return types
}

var (
	notInName = regexp.MustCompile(`[^\w-]`)
	wordStart = regexp.MustCompile(`([a-z\d])([A-Z])`)
	// The names that pulumi-aws does not derive from Terraform's by case alone.
	irregular = strings.NewReplacer("open_id", "openid", "client_id_lists", "client_id_list")
	asLiteral = strings.NewReplacer("${", "$${", "%{", "%%{")
)

func snakeCase(name string) string {
	return irregular.Replace(strings.ToLower(wordStart.ReplaceAllString(name, "${1}_$2")))
}

func terraformType(r apitype.ResourceV3) string {
	service, _, _ := strings.Cut(string(r.Type.Module().Name()), "/")
	name := snakeCase(string(r.Type.Name()))
	if service == "ec2" && name != "tag" {
		return "aws_" + name
	}
	return "aws_" + service + "_" + name
}

// arguments renames a resource's inputs, and puts a reference in the place of each other resource's ID or ARN.
func arguments(value any, references map[string]string) any {
	switch value := value.(type) {
	case string:
		if reference, ok := references[value]; ok {
			return "${" + reference + "}"
		}
		return asLiteral.Replace(value)
	case []any:
		items := []any{}
		for _, item := range value {
			items = append(items, arguments(item, references))
		}
		return items
	case object:
		renamed := object{}
		for key, item := range value {
			if key == "tags" || key == "labels" {
				renamed[key] = item
			} else if !strings.HasPrefix(key, "__") {
				renamed[snakeCase(key)] = arguments(item, references)
			}
		}
		return renamed
	}
	return value
}
