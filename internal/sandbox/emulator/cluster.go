package emulator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

type cluster struct {
	record
	autoMode
	Name            string `json:"name"`
	ARN             string `json:"arn"`
	Status          string `json:"status"`
	Version         string `json:"version"`
	PlatformVersion string `json:"platformVersion"`
	RoleARN         string `json:"roleArn"`
	Endpoint        string `json:"endpoint,omitempty"`
	Authority       struct {
		Data []byte `json:"data,omitempty"`
	} `json:"certificateAuthority"`
	Identity struct {
		OIDC struct {
			Issuer string `json:"issuer"`
		} `json:"oidc"`
	} `json:"identity"`
	VPC           vpcConfig      `json:"resourcesVpcConfig"`
	Network       serviceNetwork `json:"kubernetesNetworkConfig"`
	Logging       logging        `json:"logging"`
	Encryption    []encryption   `json:"encryptionConfig,omitempty"`
	Access        accessConfig   `json:"accessConfig"`
	UpgradePolicy upgradePolicy  `json:"upgradePolicy"`
	ZonalShift    *toggle        `json:"zonalShiftConfig,omitempty"`

	scope scope
	zones []string
	// upgradedFrom is the version to which the cluster can be rolled back.
	upgradedFrom string
	// unmanagedCNI says that the cluster has a CNI that is no EKS add-on.
	unmanagedCNI bool
	plane        ControlPlane
	// addresses are those that its nodes have ever had, so that a new node has a new name.
	addresses map[netip.Addr]bool
	// bound has the bindings that exist, each with the UID of its namespace, which takes it along when deleted.
	bound           map[binding]string
	nodeGroups      map[string]*nodeGroup
	fargateProfiles map[string]*fargateProfile
	addons          map[string]*addon
	entries         map[string]*accessEntry
	podIdentities   map[string]*podIdentity
	updates         map[string]*update
}

type accessConfig struct {
	Mode string `json:"authenticationMode"`
}

// authenticationModes are in the only order in which a cluster can go through them.
var authenticationModes = []string{"CONFIG_MAP", "API_AND_CONFIG_MAP", "API"}

type upgradePolicy struct {
	SupportType string `json:"supportType"`
}

func (p upgradePolicy) check() error {
	if p.SupportType != "STANDARD" && p.SupportType != "EXTENDED" {
		return invalid("The support type must be STANDARD or EXTENDED, not %q.", p.SupportType)
	}
	return nil
}

type encryption struct {
	Resources []string `json:"resources"`
	Provider  struct {
		KeyARN string `json:"keyArn"`
	} `json:"provider"`
}

var resourceName = regexp.MustCompile(`^[0-9A-Za-z][\w-]*$`)

func (em *Emulator) createCluster(c *eksCall) (answer, error) {
	cl := &cluster{
		Version: defaultVersion, VPC: vpcConfig{PublicAccess: true}, UpgradePolicy: upgradePolicy{"EXTENDED"},
		scope: c.scope, nodeGroups: map[string]*nodeGroup{}, addons: map[string]*addon{}, entries: map[string]*accessEntry{},
		podIdentities: map[string]*podIdentity{}, updates: map[string]*update{}, fargateProfiles: map[string]*fargateProfile{},
		bound: map[binding]string{}, addresses: map[netip.Addr]bool{},
	}
	// These are never reported back.
	var once struct {
		BootstrapSelfManagedAddons bool
		AccessConfig               struct{ BootstrapClusterCreatorAdminPermissions bool }
	}
	once.BootstrapSelfManagedAddons, once.AccessConfig.BootstrapClusterCreatorAdminPermissions = true, true
	c.decode(cl)
	c.decode(&once)
	if err := cl.start(); err != nil {
		return nil, err
	}
	creatorIsAdmin := once.AccessConfig.BootstrapClusterCreatorAdminPermissions
	cl.unmanagedCNI, cl.Access.Mode = once.BootstrapSelfManagedAddons, cmp.Or(cl.Access.Mode, "CONFIG_MAP")
	if cl.Access.Mode == "CONFIG_MAP" && !creatorIsAdmin {
		return nil, invalid("bootstrapClusterCreatorAdminPermissions must be true if cluster authentication mode is set to CONFIG_MAP")
	}
	if err := em.checkNewCluster(c, cl); err != nil {
		return nil, err
	}
	autoNodeRole, err := em.checkAutoMode(c, cl, cl.autoMode, cl.Network.LoadBalancing)
	if err != nil {
		return nil, err
	}
	cl.admitAutoNodes(autoNodeRole)
	cl.ARN, cl.PlatformVersion, cl.Status = c.arn("eks", "cluster", cl.Name), "eks.1", "CREATING"
	cl.Identity.OIDC.Issuer = fmt.Sprintf("https://oidc.eks.%s.%s/id/%s", c.region, partitionOf(c.region).dnsSuffix, strings.ToUpper(randomID()))
	if creatorIsAdmin {
		cl.addEntryWithPolicy(&accessEntry{Type: standard}, c.caller, "AmazonEKSClusterAdminPolicy")
	}

	// As on AWS, a creation that has begun goes on when its caller hangs up.
	ctx := context.WithoutCancel(c.Context())
	em.clusters[cl.ref()] = cl
	if err := em.provision(ctx, cl); err != nil {
		return nil, errors.Join(err, em.dismantle(ctx, cl))
	}
	cl.Status, c.subject = active, cl.Name
	return answer{"cluster": cl}, nil
}

func (c *cluster) ref() ClusterRef { return ClusterRef{c.scope.account, c.scope.region, c.Name} }

func (em *Emulator) checkNewCluster(c *eksCall, cl *cluster) error {
	switch {
	case !resourceName.MatchString(cl.Name) || len(cl.Name) > 100:
		return invalid("The cluster name %q must match %s and have at most 100 characters.", cl.Name, resourceName)
	case em.clusters[cl.ref()] != nil:
		return inUse("Cluster already exists with name: %s", cl.Name)
	case !offered(cl.Version):
		return invalid("unsupported Kubernetes version %s", cl.Version)
	case !slices.Contains(authenticationModes, cl.Access.Mode):
		return invalid("Unknown authentication mode %s.", cl.Access.Mode)
	case cl.Compute.Enabled && cl.unmanagedCNI:
		return invalid("When EKS Auto Mode is enabled, bootstrapSelfManagedAddons must be set to false.")
	}
	if _, err := em.requireServiceRole(c.request, cl.RoleARN, "eks"); err != nil {
		return err
	}
	var err error
	if cl.Logging, err = (logging{}).with(cl.Logging); err != nil {
		return err
	}
	return cmp.Or(cl.UpgradePolicy.check(), em.placeCluster(c, cl), em.checkEncryption(c, cl.Encryption))
}

func (em *Emulator) checkEncryption(c *eksCall, configs []encryption) error {
	for _, e := range configs {
		if !slices.Equal(e.Resources, []string{"secrets"}) {
			return invalid("Only secrets can be encrypted, not %v.", e.Resources)
		}
		if em.keyState(c.Context(), c.scope, e.Provider.KeyARN) != "Enabled" || !strings.HasPrefix(e.Provider.KeyARN, c.arn("kms")) {
			return invalid("The KMS key %s is not an enabled key of this account and region.", e.Provider.KeyARN)
		}
	}
	return nil
}

// provision makes what EKS makes with a cluster.
func (em *Emulator) provision(ctx context.Context, cl *cluster) (err error) {
	defer catchAbort(&err)
	em.createClusterSecurityGroup(ctx, cl)
	var plane ControlPlane
	em.unlocked(func() { plane, err = em.startControlPlane(cl.ref(), cl.Identity.OIDC.Issuer, em.tokenWebhook(cl)) })
	if err != nil {
		return fmt.Errorf("starting the control plane: %w", err)
	}
	cl.plane, cl.Endpoint, cl.Authority.Data = plane, plane.Admin.URL, plane.CertificateAuthority
	cl.syncAccess(ctx)
	cl.syncCompute(ctx)
	return em.ensureLogGroup(ctx, cl)
}

// dismantle undoes provision, but for the log group, which EKS leaves.
func (em *Emulator) dismantle(ctx context.Context, cl *cluster) (err error) {
	cl.Status = "DELETING"
	if stop := cl.plane.Stop; stop != nil {
		cl.plane.Stop = nil
		em.unlocked(func() { err = stop() })
	}
	delete(em.clusters, cl.ref())
	return errors.Join(err, em.deleteClusterSecurityGroup(ctx, cl))
}

// unlocked lets other calls, token reviews among them, go on while a control plane starts or stops.
func (em *Emulator) unlocked(slow func()) {
	em.mu.Unlock()
	defer em.mu.Lock()
	slow()
}

func (em *Emulator) listClusters(c *eksCall) (answer, error) {
	names := map[string]bool{}
	for _, cl := range em.clusters {
		if cl.scope == c.scope {
			names[cl.Name] = true
		}
	}
	return answer{"clusters": sortedKeys(names)}, nil
}

func describeCluster(c *eksCall) (answer, error) { return answer{"cluster": c.cluster}, nil }

func (em *Emulator) deleteCluster(c *eksCall) (answer, error) {
	if len(c.cluster.nodeGroups) > 0 {
		return nil, inUse("Cluster has nodegroups attached: %s", strings.Join(sortedKeys(c.cluster.nodeGroups), ", "))
	}
	if err := c.cluster.finishFargateOperation(); err != nil {
		return nil, err
	}
	if len(c.cluster.fargateProfiles) > 0 {
		return nil, inUse("Cluster has Fargate Profiles attached: %s", strings.Join(sortedKeys(c.cluster.fargateProfiles), ", "))
	}
	return answer{"cluster": c.cluster}, em.dismantle(context.WithoutCancel(c.Context()), c.cluster)
}
