package front

import (
	"slices"
	"strings"
)

// obstacleToJoining says why new nodes would not become ready. AWS waits some minutes for the
// obstacle to go; not waiting shows up a missing dependency every time, not only on a slow day.
func (f *Front) obstacleToJoining(c *eksCall, role principal, subnets []element) (string, error) {
	cl := c.cluster
	if !cl.unmanagedCNI && cl.addons["vpc-cni"] == nil {
		return "the cluster has no CNI", nil
	}
	if e := cl.entries[role.arn]; e != nil && (e.Type != "EC2_LINUX" || e.principalID != role.id) {
		return "the access entry of " + role.arn + " does not admit nodes", nil
	}
	attached, err := f.moto.query(c.Context(), c.scope, "iam", "ListAttachedRolePolicies", "RoleName", role.name)
	if err != nil {
		return "", err
	}
	if !slices.Contains(attached.texts("ListAttachedRolePoliciesResult/AttachedPolicies/member/PolicyName"), "AmazonEKSWorkerNodePolicy") {
		return role.arn + " lacks AmazonEKSWorkerNodePolicy", nil
	}
	tables, err := f.moto.query(c.Context(), c.scope, "ec2", "DescribeRouteTables", "Filter.1.Name", "vpc-id", "Filter.1.Value.1", cl.VPC.VPCID)
	if err != nil {
		return "", err
	}
	for _, subnet := range subnets {
		if !reachesInternet(subnet, tables.all("routeTableSet/item")) {
			return subnet.text("subnetId") + " has no way to the internet", nil
		}
	}
	return "", nil
}

func reachesInternet(subnet element, tables []element) bool {
	var table element
	for _, t := range tables {
		if slices.Contains(t.texts("associationSet/item/subnetId"), subnet.text("subnetId")) {
			table = t
			break
		}
		if slices.Contains(t.texts("associationSet/item/main"), "true") {
			table = t
		}
	}
	return slices.ContainsFunc(table.all("routeSet/item"), func(route element) bool {
		needsPublicIP := strings.HasPrefix(route.text("gatewayId"), "igw-")
		return route.text("destinationCidrBlock") == "0.0.0.0/0" && (!needsPublicIP || subnet.text("mapPublicIpOnLaunch") == "true")
	})
}
