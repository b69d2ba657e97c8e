package fleet

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/account"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/aws"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/fields"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/kube"
)

// OfferOutput is the stack output in which a hub gives its Offer.
const OfferOutput = "hub"

// Offer is what a spoke needs to know of its hub. None of it is secret.
type Offer struct {
	// The hub's name in EKS.
	ClusterName string `json:"clusterName,omitempty"`
	// The hub's region.
	Region string `json:"region,omitempty"`
	// The URL of the hub's API server.
	Server string `json:"server,omitempty"`
	// The API server's certificate authority, in base64 as EKS gives it.
	CertificateAuthority string `json:"certificateAuthority,omitempty"`
	// The namespace of the hub's GitOps engine. The default is gitops.namespace.
	Namespace string `json:"namespace,omitempty"`
	// The role that the engine runs as.
	RoleARN string `json:"roleArn,omitempty"`
	// The role that a spoke's deployer assumes to register it.
	RegistrarRoleARN string `json:"registrarRoleArn,omitempty"`
	// The ranges from which the hub reaches a private endpoint.
	CIDRs []string `json:"cidrs,omitempty"`
	// The hub's engine. If given, the spoke's must be the same.
	Engine string `json:"engine,omitempty" enum:"argocd,flux"`
	// Says that the engine is the Argo CD that EKS manages as a capability.
	Capability bool `json:"capability,omitempty"`
	// The accounts whose spokes the hub may reach. If given, the spoke's must be one.
	SpokeAccounts []string `json:"spokeAccounts,omitempty"`
	// Who may assume the registrar role. If given, whoever deploys the spoke must be one.
	SpokeDeployers []string `json:"spokeDeployers,omitempty"`
}

var accountID = regexp.MustCompile(`^\d{12}$`)

// Validate reports what is wrong with o for a spoke in region. An empty region skips the checks that need one.
func (o Offer) Validate(region string) bridge.Problems {
	ps := fields.Check(o)
	required := [][2]string{
		{"clusterName", o.ClusterName}, {"region", o.Region}, {"server", o.Server},
		{"certificateAuthority", o.CertificateAuthority}, {"roleArn", o.RoleARN}, {"registrarRoleArn", o.RegistrarRoleARN},
	}
	for _, field := range required {
		switch key, value := field[0], field[1]; {
		case value == "":
			ps.Addf(key, "is required; `pulumi stack output %s` on the hub prints it", OfferOutput)
		case strings.HasSuffix(key, "Arn"):
			account.CheckARN(&ps, key, value, region, "iam", "role")
		case key == "server" && !strings.HasPrefix(value, "https://"):
			ps.Addf(key, "%q is not an https:// URL; give the hub's endpoint", value)
		}
	}
	if o.Namespace != "" {
		kube.CheckLabel(&ps, "namespace", o.Namespace)
	}
	for i, text := range o.CIDRs {
		aws.ParseRange(&ps, fmt.Sprintf("cidrs[%d]", i), text)
	}
	return append(ps, HubSpec{SpokeAccounts: o.SpokeAccounts, SpokeDeployers: o.SpokeDeployers}.Validate(region)...)
}

// ReadOffer waits for the offer of a hub's stack, named as organization/project/stack. Being plain, the result can
// decide which resources exist.
func ReadOffer(ctx *pulumi.Context, name, stack string, opts ...pulumi.ResourceOption) (Offer, error) {
	var offer Offer
	reference, err := pulumi.NewStackReference(ctx, name, &pulumi.StackReferenceArgs{Name: pulumi.String(stack)}, opts...)
	if err != nil {
		return offer, err
	}
	output, err := reference.GetOutputDetails(OfferOutput)
	if err != nil {
		return offer, fmt.Errorf("stack %s cannot be read; name it as `pulumi stack ls --all` does: %w", stack, err)
	}
	if entries, _ := output.Value.(map[string]any); len(entries) == 0 {
		return offer, fmt.Errorf("stack %s has no output %s; set gitops.mode to hub there, and run `pulumi up` on it", stack, OfferOutput)
	}
	encoded, err := json.Marshal(output.Value)
	if err == nil {
		err = json.Unmarshal(encoded, &offer)
	}
	if err != nil {
		return offer, fmt.Errorf("the output %s of stack %s is not a hub's; name a stack whose gitops.mode is hub: %w", OfferOutput, stack, err)
	}
	return offer, nil
}

// Output returns o as a stack's output.
func (o Offer) Output() (map[string]any, error) {
	return runtime.DefaultUnstructuredConverter.ToUnstructured(&o)
}
