package emulator

import (
	"encoding/json"
	"slices"
	"strings"
	"time"
)

type update struct {
	ID        string `json:"id"`
	Status    string `json:"status"`
	Type      string `json:"type"`
	CreatedAt int64  `json:"createdAt"`
}

// updated records an update, which has succeeded by the time that anyone asks.
func (c *cluster) updated(kind string) answer {
	u := &update{randomID(), "Successful", kind, time.Now().Unix()}
	c.updates[u.ID] = u
	return answer{"update": u}
}

var describeUpdate = on("update", func(c *cluster) map[string]*update { return c.updates },
	func(_ *eksCall, u *update) (answer, error) { return answer{"update": u}, nil })

func updateClusterVersion(c *eksCall) (answer, error) {
	var in struct{ Version string }
	c.decode(&in)
	cl := c.cluster
	if !offered(in.Version) {
		return nil, invalid("unsupported Kubernetes version %s", in.Version)
	}
	// EKS also holds a rollback to seven days, and to its insights unless it is forced.
	if in.Version == cl.upgradedFrom {
		cl.Version, cl.upgradedFrom = in.Version, ""
		return cl.updated("VersionRollback"), nil
	}
	if minor(in.Version) != minor(cl.Version)+1 {
		return nil, invalid("Unsupported Kubernetes minor version update from %s to %s", cl.Version, in.Version)
	}
	behind := slices.DeleteFunc(sortedKeys(cl.nodeGroups), func(name string) bool { return cl.nodeGroups[name].Version == cl.Version })
	if len(behind) > 0 {
		return nil, invalid("Nodegroups %s must be updated to match cluster version %s before updating cluster version", strings.Join(behind, ", "), cl.Version)
	}
	cl.Version, cl.upgradedFrom = in.Version, cl.Version
	return cl.updated("VersionUpdate"), nil
}

func (em *Emulator) updateClusterConfig(c *eksCall) (answer, error) {
	var in struct {
		ResourcesVPCConfig json.RawMessage
		Logging            *logging
		AccessConfig       *accessConfig
		UpgradePolicy      *upgradePolicy
		ZonalShiftConfig   *toggle

		ComputeConfig, StorageConfig, KubernetesNetworkConfig json.RawMessage
	}
	c.decode(&in)
	auto := in.ComputeConfig != nil || in.StorageConfig != nil || in.KubernetesNetworkConfig != nil
	given := []bool{auto, in.ResourcesVPCConfig != nil, in.Logging != nil, in.AccessConfig != nil, in.UpgradePolicy != nil, in.ZonalShiftConfig != nil}
	if len(slices.DeleteFunc(given, func(set bool) bool { return !set })) != 1 {
		return nil, invalid("Exactly one type of update is allowed.")
	}
	cl := c.cluster
	switch {
	case auto:
		return em.updateAutoMode(c)
	case in.ResourcesVPCConfig != nil:
		return em.updateVPCConfig(c, in.ResourcesVPCConfig)
	case in.Logging != nil:
		next, err := cl.Logging.with(*in.Logging)
		if err != nil {
			return nil, err
		}
		if slices.Equal(next.enabled(), cl.Logging.enabled()) {
			return nil, invalid("No changes needed for the logging config provided")
		}
		cl.Logging = next
		return cl.updated("LoggingUpdate"), em.ensureLogGroup(c.Context(), cl)
	case in.AccessConfig != nil:
		if slices.Index(authenticationModes, in.AccessConfig.Mode) != slices.Index(authenticationModes, cl.Access.Mode)+1 {
			return nil, invalid("Unsupported authentication mode update from %s to %s", cl.Access.Mode, in.AccessConfig.Mode)
		}
		cl.Access = *in.AccessConfig
		return cl.updated("AccessConfigUpdate"), nil
	case in.UpgradePolicy != nil:
		if err := in.UpgradePolicy.check(); err != nil {
			return nil, err
		}
		cl.UpgradePolicy = *in.UpgradePolicy
		return cl.updated("UpgradePolicyUpdate"), nil
	}
	cl.ZonalShift = in.ZonalShiftConfig
	return cl.updated("ZonalShiftConfigUpdate"), nil
}

func (em *Emulator) updateVPCConfig(c *eksCall, change json.RawMessage) (answer, error) {
	cl := c.cluster
	next := cl.VPC
	// Decoding writes into a slice's array, and a refused change must leave no trace.
	next.SubnetIDs, next.SecurityGroupIDs, next.PublicAccessCIDRs = slices.Clone(next.SubnetIDs), slices.Clone(next.SecurityGroupIDs), slices.Clone(next.PublicAccessCIDRs)
	if err := json.Unmarshal(change, &next); err != nil {
		return nil, invalid("resourcesVpcConfig is malformed: %v", err)
	}
	zones, err := em.checkVPCConfig(c, &next, cl.Network.IPFamily)
	if err != nil {
		return nil, err
	}
	if !slices.Equal(zones, cl.zones) {
		return nil, invalid("Provided subnets belong to the AZs '%s'. But they should belong to the exact set of AZs '%s' in which subnets were provided during cluster creation.", strings.Join(zones, ","), strings.Join(cl.zones, ","))
	}
	cl.VPC = next
	return cl.updated("VpcConfigUpdate"), nil
}

func (em *Emulator) associateEncryption(c *eksCall) (answer, error) {
	var in struct{ EncryptionConfig []encryption }
	c.decode(&in)
	if len(c.cluster.Encryption) > 0 {
		return nil, invalid("Encryption is already enabled on cluster %s.", c.cluster.Name)
	}
	if err := em.checkEncryption(c, in.EncryptionConfig); err != nil {
		return nil, err
	}
	c.cluster.Encryption = in.EncryptionConfig
	return c.cluster.updated("AssociateEncryptionConfig"), nil
}
