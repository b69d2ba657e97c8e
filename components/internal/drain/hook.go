package drain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/kube"
)

// Facts say what is to be drained. They are the inputs of the resource that has the hook, and the hook reads them
// from there: when the program declares anything that the stack lacks, a destroy leaves outputs empty,
// but hands the hook the inputs of the last update.
type Facts struct {
	Kubeconfig pulumi.StringInput
	// VPCID is nil if the stack does not own the VPC. Own are the IDs of its own network interfaces and security groups.
	VPCID pulumi.StringInput
	Own   pulumi.StringArray
	// Hub is nil unless the cluster is a spoke.
	Hub *Hub
}

// Hub is where a spoke is registered.
type Hub struct {
	Kubeconfig pulumi.StringInput
	Namespace  string
	// Secret names the spoke's Argo CD cluster Secret, whose server is one of Servers.
	Secret  string
	Servers pulumi.StringArray
	// Root names the spoke's root Kustomization, if the engine is Flux.
	Root string
}

// Inputs returns the facts as a resource's inputs.
func (f Facts) Inputs() pulumi.Map {
	inputs := pulumi.Map{"kubeconfig": pulumi.ToSecret(f.Kubeconfig)}
	if f.VPCID != nil {
		inputs["vpcId"], inputs["ownIds"] = f.VPCID, f.Own
	}
	if h := f.Hub; h != nil {
		inputs["hubKubeconfig"], inputs["hubNamespace"] = pulumi.ToSecret(h.Kubeconfig), pulumi.String(h.Namespace)
		inputs["hubSecret"], inputs["servers"], inputs["hubRoot"] = pulumi.String(h.Secret), h.Servers, pulumi.String(h.Root)
	}
	return inputs
}

// Options come from the settings as they are at the destroy, so that changing one needs no update.
type Options struct {
	Account, Region, Cluster string
	Timeout                  time.Duration
	// Protect refuses the drain, also where the state does not know of the protection yet.
	Protect                       bool
	SkipCluster, SkipHub, SkipVPC bool
}

// Hook returns the option that drains the cluster before owner is deleted. Owner's inputs must be [Facts.Inputs].
func Hook(program *pulumi.Context, owner pulumi.Resource, o Options) (pulumi.ResourceOption, error) {
	name := fmt.Sprintf("drain %s/%s/%s", o.Account, o.Region, o.Cluster)
	hook, err := program.RegisterResourceHook(name, func(args *pulumi.ResourceHookArgs) error {
		// The program's own context may have ended with it.
		ctx := context.WithoutCancel(program.Context())
		urn, err := internals.UnsafeAwaitOutput(ctx, owner.URN())
		switch {
		case err != nil:
			return err
		case urn.Value != args.URN:
			return errors.New("the program has this cluster under another name now, so it is not drained; " +
				"give the Platform an alias to its old name, and run `pulumi up`")
		case o.Protect:
			return errors.New("protect: is true, so the cluster is not drained; set it to false and run `pulumi up`")
		}
		d, err := o.prepare(program, args.OldInputs)
		if err != nil {
			return err
		}
		d.say, d.warn = reporter(program.Log.Info, owner), reporter(program.Log.Warn, owner)
		if o.SkipCluster {
			d.warn("teardown.skip: has cluster, so nothing is drained; what its controllers made in AWS stays, volumes included")
		}
		return d.run(ctx)
	}, nil)
	if err != nil {
		return nil, err
	}
	return pulumi.ResourceHooks(&pulumi.ResourceHookBinding{BeforeDelete: []*pulumi.ResourceHook{hook}}), nil
}

func (o Options) prepare(program *pulumi.Context, in resource.PropertyMap) (*drain, error) {
	d := &drain{timeout: o.Timeout, pause: 2 * time.Second, patience: 30 * time.Second}
	kubeconfig := text(in["kubeconfig"])
	if !o.SkipCluster {
		client, err := kube.Connect(program, kubeconfig)
		if err != nil {
			return nil, unreachable(err)
		}
		d.cluster = newAPIServer(client, "")
	}
	if in.HasValue("hubKubeconfig") && !o.SkipHub {
		client, err := kube.Connect(program, text(in["hubKubeconfig"]))
		if err != nil {
			return nil, fmt.Errorf("the hub: %w", err)
		}
		d.hub = &hub{newAPIServer(client, text(in["hubNamespace"])), text(in["hubSecret"]), texts(in["servers"]), text(in["hubRoot"])}
	}
	if id := text(in["vpcId"]); id != "" && !o.SkipVPC {
		describe, err := describer(program, kubeconfig, o.Region, id)
		if err != nil {
			return nil, err
		}
		d.vpc = &vpc{id, o.Cluster, texts(in["ownIds"]), describe}
	}
	return d, nil
}

// reporter falls back on standard error: the Automation API disconnects an inline program before any delete.
func reporter(log func(string, *pulumi.LogArgs) error, about pulumi.Resource) func(string) {
	return func(message string) {
		if log(message, &pulumi.LogArgs{Resource: about}) != nil {
			fmt.Fprintln(os.Stderr, message)
		}
	}
}

func reveal(v resource.PropertyValue) any {
	for v.IsSecret() {
		v = v.SecretValue().Element
	}
	return v.V
}

func text(v resource.PropertyValue) string {
	s, _ := reveal(v).(string)
	return s
}

func texts(v resource.PropertyValue) []string {
	items, _ := reveal(v).([]resource.PropertyValue)
	var all []string
	for _, item := range items {
		all = append(all, text(item))
	}
	return all
}
