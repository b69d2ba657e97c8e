package bridgetest

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/stackconfig"
)

// Cloud is an AWS account, empty but for what is listed, and a stack to deploy into it. The zero value works.
type Cloud struct {
	// Config is the stack's. The project's default is gitops-bridge, the stack's dev, and aws:region's us-west-2.
	stackconfig.Config
	// AccountID's default is 123456789012.
	AccountID string
	// Caller is the ARN of the role or user that deploys. The default is the role deployer.
	Caller string
	// VPCID is the VPC of every cluster and subnet that the program looks up.
	VPCID string
	// Subnets are those of that VPC, by ID. Any other that the program looks up and did not declare is in zone a, b or c in turn.
	Subnets map[string]Subnet
	// ConfigMaps are the data of those that the program may read, by namespace/name.
	ConfigMaps map[string]map[string]string
	// Clusters are the EKS clusters that exist already, by name.
	Clusters map[string]Cluster
	// Stacks are the outputs of the stacks that the program may refer to, by the name that it gives.
	Stacks map[string]map[string]any
	// Mocks, if set, is asked first. Where it returns no properties, the stand-in answers.
	Mocks pulumi.MockResourceMonitor
}

// Run runs program and returns what it declared. On an error it returns what was declared until then.
func (c Cloud) Run(program pulumi.RunFunc) (*Result, error) {
	c.Project, c.Stack = cmp.Or(c.Project, "gitops-bridge"), cmp.Or(c.Stack, "dev")
	values := map[string]string{"aws:region": "us-west-2"}
	maps.Copy(values, c.Values)
	c.Values, c.AccountID = values, cmp.Or(c.AccountID, "123456789012")
	c.Caller = cmp.Or(c.Caller, "arn:"+bridge.Partition(values["aws:region"])+":iam::"+c.AccountID+":role/deployer")

	m := newMonitor(c)
	outputs := map[string]any{}
	var programErr error
	err := pulumi.RunErr(func(ctx *pulumi.Context) error {
		ctx.Log, m.ctx = m, ctx
		if programErr = program(stackconfig.WithKeys(ctx, slices.Collect(maps.Keys(values)))); programErr != nil {
			return programErr
		}
		for name, export := range ctx.GetCurrentExportMap() {
			resolved, err := internals.UnsafeAwaitOutput(ctx.Context(), pulumi.ToOutput(export))
			if programErr = err; err != nil {
				return err
			}
			outputs[name] = resolved.Value
		}
		return nil
	}, func(info *pulumi.RunInfo) {
		// All of it, so that nothing comes from the environment.
		*info = pulumi.RunInfo{Project: c.Project, Stack: c.Stack, RootDirectory: c.Dir, Config: values, ConfigSecretKeys: c.Secret, Mocks: m}
	})
	stopCallbacks(m.ctx)
	result := m.result()
	result.Outputs = outputs
	return result, cmp.Or(programErr, err)
}
