package drain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/k8s"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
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
	// Servers are the spoke's endpoint and ARN. A registration that names neither is another cluster's.
	Servers pulumi.StringArray
	// Secret names the spoke's Argo CD cluster Secret.
	Secret string
	// Root and ConfigMap name the spoke's root Kustomization and its kubeconfig, if the engine is Flux.
	Root, ConfigMap string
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
		if h.ConfigMap != "" {
			inputs["hubConfigMap"] = pulumi.String(h.ConfigMap)
		}
	}
	return inputs
}

// Options come from the settings as they are at the destroy, so that changing one needs no update.
type Options struct {
	Partition, Account, Region, Cluster string
	Timeout                             time.Duration
	// Protect refuses the drain, also where the state does not know of the protection yet.
	Protect                       bool
	SkipCluster, SkipHub, SkipVPC bool
}

// Hook returns the option that drains the cluster before the first of owners is deleted. Their inputs must be [Facts.Inputs].
func Hook(program *pulumi.Context, o Options, owners ...pulumi.Resource) (pulumi.ResourceOption, error) {
	var (
		mu      sync.Mutex
		created = map[pulumi.URN]bool{}
		drained bool
	)
	name := fmt.Sprintf("drain %s/%s/%s", o.Account, o.Region, o.Cluster)
	beforeCreate, err := program.RegisterResourceHook("prepare to "+name, func(args *pulumi.ResourceHookArgs) error {
		mu.Lock()
		defer mu.Unlock()
		created[args.URN] = true
		return nil
	}, nil)
	if err != nil {
		return nil, err
	}
	beforeDelete, err := program.RegisterResourceHook(name, func(args *pulumi.ResourceHookArgs) error {
		mu.Lock()
		defer mu.Unlock()
		// An owner that is created and deleted in one run is being replaced, as by `pulumi up --replace`.
		if drained || created[args.URN] {
			return nil
		}
		err := o.drain(program, owners, args)
		drained = err == nil
		return err
	}, nil)
	if err != nil {
		return nil, err
	}
	return pulumi.ResourceHooks(&pulumi.ResourceHookBinding{
		BeforeCreate: []*pulumi.ResourceHook{beforeCreate}, BeforeDelete: []*pulumi.ResourceHook{beforeDelete},
	}), nil
}

func (o Options) drain(program *pulumi.Context, owners []pulumi.Resource, args *pulumi.ResourceHookArgs) error {
	// The program's own context may have ended with it.
	ctx := context.WithoutCancel(program.Context())
	i := slices.IndexFunc(owners, func(owner pulumi.Resource) bool { return outputs.Known[pulumi.URN](ctx, owner.URN()) == args.URN })
	switch {
	case i < 0:
		return errors.New("the program has this cluster under another name now, so it is not drained; " +
			"give the Platform an alias to its old name, and run `pulumi up`")
	case o.Protect:
		return errors.New("protect: is true, so the cluster is not drained; set it to false and run `pulumi up`")
	}
	d, err := o.prepare(program, args.OldInputs)
	if err != nil {
		return err
	}
	d.say, d.warn = reporter(program.Log.Info, owners[i]), reporter(program.Log.Warn, owners[i])
	if o.SkipCluster {
		d.warn("teardown.skip: has cluster, so nothing is drained; what its controllers made in AWS stays, volumes included")
	}
	return d.run(ctx)
}

func (o Options) prepare(program *pulumi.Context, in resource.PropertyMap) (*drain, error) {
	kubeconfig := text(in["kubeconfig"])
	d := &drain{aws: commandAsDeployer(program, kubeconfig, o.Region), timeout: o.Timeout, pause: 2 * time.Second, retryFor: 30 * time.Second}
	if !o.SkipCluster {
		client, err := k8s.Connect(program, kubeconfig)
		if err != nil {
			return nil, unreachable(err)
		}
		d.cluster = newAPIServer(client, "")
	}
	if in.HasValue("hubKubeconfig") && !o.SkipHub {
		client, err := k8s.Connect(program, text(in["hubKubeconfig"]))
		if err != nil {
			return nil, fmt.Errorf("the hub: %w", err)
		}
		d.hub = &hub{
			apiServer: newAPIServer(client, text(in["hubNamespace"])), servers: texts(in["servers"]),
			secret: text(in["hubSecret"]), root: text(in["hubRoot"]), configMap: text(in["hubConfigMap"]),
		}
	}
	if id := text(in["vpcId"]); id != "" && !o.SkipVPC {
		if d.aws == nil {
			return nil, errors.New("the cluster's kubeconfig does not run `aws eks get-token`, so the VPC cannot be checked; add vpc to teardown.skip")
		}
		d.vpc = &vpc{id: id, cluster: o.Cluster, partition: o.Partition, account: o.Account, region: o.Region, own: texts(in["ownIds"]), aws: d.aws}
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

func withoutSecrets(v resource.PropertyValue) any {
	for v.IsSecret() {
		v = v.SecretValue().Element
	}
	return v.V
}

func text(v resource.PropertyValue) string {
	s, _ := withoutSecrets(v).(string)
	return s
}

func texts(v resource.PropertyValue) []string {
	items, _ := withoutSecrets(v).([]resource.PropertyValue)
	var all []string
	for _, item := range items {
		all = append(all, text(item))
	}
	return all
}
