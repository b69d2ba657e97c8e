package emulator

import (
	"context"
	"net/http"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/jsonhttp"
)

// controlPrefix cannot clash with AWS: no bucket name has an underscore.
const controlPrefix = "/_emulator/"

// Client drives a running emulator, which may be in another process.
type Client struct{ control jsonhttp.Client }

// NewClient returns a client of the emulator at endpoint, the value of AWS_ENDPOINT_URL.
func NewClient(endpoint string) *Client {
	return &Client{jsonhttp.Client{HTTP: http.DefaultClient, URL: strings.TrimSuffix(endpoint, "/") + controlPrefix}}
}

// IdentitySpec describes an IAM user or role to act as.
type IdentitySpec struct {
	Name string
	// Role makes a role and a session of it, as single sign-on and CI give, in place of a user.
	Role bool
	// Path is the IAM path, such as /aws-reserved/sso.amazonaws.com/eu-west-1/. Default: /.
	Path string
	// Account defaults to [DefaultAccount].
	Account string
	// Region chooses the partition. Default: the commercial one.
	Region string
}

// Identity is an IAM user or role, with keys that act as it.
type Identity struct {
	// ARN is that of the user or role, path included.
	ARN                                        string
	AccessKeyID, SecretAccessKey, SessionToken string
}

// Call is a mutating call that succeeded.
type Call struct {
	// Service is the signing name, such as ec2 or eks.
	Service, Action string
	Account, Region string
	// Name is the name or ID of what was changed, where the call has one. What belongs to an EKS
	// cluster is "cluster/name".
	Name string
	// Caller is the ARN of the user or role.
	Caller string
}

// Resource is something that exists in an account.
type Resource struct {
	// Type is service and kind, such as ec2:vpc or kms:key.
	Type string
	// Region is empty for IAM.
	Region string
	ID     string
	// State is set for KMS keys.
	State string
}

// NewIdentity makes the user or role, unless it exists, and returns its keys, which are the same each time.
func (c *Client) NewIdentity(ctx context.Context, spec IdentitySpec) (Identity, error) {
	return jsonhttp.Post[Identity](ctx, c.control, "identity", spec)
}

// Journal lists the mutating calls that have succeeded, in the order in which they ended.
func (c *Client) Journal(ctx context.Context) ([]Call, error) {
	return jsonhttp.Post[[]Call](ctx, c.control, "journal", struct{}{})
}

// Leftovers lists what exists in those regions of an account, apart from what a new account has
// and from what the emulator made for a [Client].
func (c *Client) Leftovers(ctx context.Context, account string, regions ...string) ([]Resource, error) {
	return jsonhttp.Post[[]Resource](ctx, c.control, "leftovers", leftoversQuery{account, regions})
}

type leftoversQuery struct {
	Account string
	Regions []string
}
