package emulator

import (
	"context"
	"slices"
	"strings"
)

// listing says how to list one type of EC2 or IAM resource.
type listing struct {
	resourceType, action string
	// items and id are paths in the answer.
	items, id string
	// An item is left out if it has skipValue at skipPath: it came with the account or with its
	// VPC, or it has been deleted and only lingers in answers.
	skipPath, skipValue string
}

var listings = []listing{
	{"ec2:vpc", "DescribeVpcs", "vpcSet/item", "vpcId", "isDefault", "true"},
	{"ec2:subnet", "DescribeSubnets", "subnetSet/item", "subnetId", "defaultForAz", "true"},
	{"ec2:internet-gateway", "DescribeInternetGateways", "internetGatewaySet/item", "internetGatewayId", "", ""},
	{"ec2:egress-only-internet-gateway", "DescribeEgressOnlyInternetGateways", "egressOnlyInternetGatewaySet/item", "egressOnlyInternetGatewayId", "", ""},
	{"ec2:nat-gateway", "DescribeNatGateways", "natGatewaySet/item", "natGatewayId", "state", "deleted"},
	{"ec2:elastic-ip", "DescribeAddresses", "addressesSet/item", "allocationId", "", ""},
	{"ec2:route-table", "DescribeRouteTables", "routeTableSet/item", "routeTableId", "associationSet/item/main", "true"},
	{"ec2:vpc-endpoint", "DescribeVpcEndpoints", "vpcEndpointSet/item", "vpcEndpointId", "state", "deleted"},
	{"ec2:security-group", "DescribeSecurityGroups", "securityGroupInfo/item", "groupId", "groupName", "default"},
	{"ec2:launch-template", "DescribeLaunchTemplates", "launchTemplates/item", "launchTemplateId", "", ""},
	{"ec2:flow-log", "DescribeFlowLogs", "flowLogSet/item", "flowLogId", "", ""},
	{"iam:role", "ListRoles", "ListRolesResult/Roles/member", "Arn", "", ""},
	{"iam:policy", "ListPolicies", "ListPoliciesResult/Policies/member", "Arn", "", ""},
	{"iam:instance-profile", "ListInstanceProfiles", "ListInstanceProfilesResult/InstanceProfiles/member", "Arn", "", ""},
	{"iam:oidc-provider", "ListOpenIDConnectProviders", "ListOpenIDConnectProvidersResult/OpenIDConnectProviderList/member", "Arn", "", ""},
}

func (l listing) list(ctx context.Context, m *moto, s scope) []element {
	service, _, _ := strings.Cut(l.resourceType, ":")
	params := []string{"MaxResults", "1000"}
	if service == "iam" {
		params = []string{"Scope", "Local", "MaxItems", "1000"}
	}
	answer := m.query(ctx, s, service, l.action, params...)
	return slices.DeleteFunc(answer.all(l.items), func(item element) bool {
		return slices.Contains(item.texts(l.skipPath), l.skipValue)
	})
}

func (em *Emulator) leftovers(ctx context.Context, q leftoversQuery) (found []Resource, err error) {
	defer catchAbort(&err)
	if !accountID.MatchString(q.Account) || len(q.Regions) == 0 {
		return nil, invalid("Name an account of 12 digits and at least one region.")
	}
	for _, region := range q.Regions {
		s := scope{q.Account, region}
		for _, l := range listings {
			for _, item := range l.list(ctx, em.moto, s) {
				r := Resource{Type: l.resourceType, Region: region, ID: item.text(l.id)}
				if strings.HasPrefix(r.Type, "iam:") {
					r.Region = ""
				}
				if !em.identities.isOwn(r.ID) && !slices.Contains(found, r) {
					found = append(found, r)
				}
			}
		}
		found = append(found, em.jsonLeftovers(ctx, s)...)
	}
	em.mu.Lock()
	defer em.mu.Unlock()
	found = slices.DeleteFunc(found, func(r Resource) bool { return em.providedPolicies[r.ID] })
	for _, region := range q.Regions {
		for _, name := range em.placementGroupNames(scope{q.Account, region}) {
			found = append(found, Resource{Type: "ec2:placement-group", Region: region, ID: name})
		}
	}
	for ref := range em.clusters {
		if ref.Account == q.Account && slices.Contains(q.Regions, ref.Region) {
			found = append(found, Resource{Type: "eks:cluster", Region: ref.Region, ID: ref.Name})
		}
	}
	return found, nil
}

// jsonLeftovers lists what is in the services that speak JSON.
func (em *Emulator) jsonLeftovers(ctx context.Context, s scope) []Resource {
	// Each answer fills its own field.
	var all struct {
		Aliases   []struct{ AliasName, TargetKeyID string }
		Keys      []struct{ KeyID string }
		LogGroups []struct{ LogGroupName string }
		QueueURLs []string
		Rules     []struct{ Name string }
	}
	for _, c := range [][2]string{{"kms", "ListAliases"}, {"kms", "ListKeys"}, {"logs", "DescribeLogGroups"}, {"sqs", "ListQueues"}, {"events", "ListRules"}} {
		abortOn(em.moto.call(ctx, s, c[0], c[1], answer{}, &all))
	}
	var found []Resource
	add := func(resourceType, id, state string) {
		found = append(found, Resource{resourceType, s.region, id, state})
	}
	awsKeys := map[string]bool{}
	for _, alias := range all.Aliases {
		if strings.HasPrefix(alias.AliasName, "alias/aws/") {
			awsKeys[alias.TargetKeyID] = true
		} else {
			add("kms:alias", alias.AliasName, "")
		}
	}
	for _, key := range all.Keys {
		if !awsKeys[key.KeyID] {
			add("kms:key", key.KeyID, em.keyState(ctx, s, key.KeyID))
		}
	}
	for _, group := range all.LogGroups {
		add("logs:log-group", group.LogGroupName, "")
	}
	for _, queue := range all.QueueURLs {
		add("sqs:queue", queue[strings.LastIndex(queue, "/")+1:], "")
	}
	for _, rule := range all.Rules {
		add("events:rule", rule.Name, "")
	}
	return found
}

func (em *Emulator) keyState(ctx context.Context, s scope, id string) string {
	var key struct{ KeyMetadata struct{ KeyState string } }
	_ = em.moto.call(ctx, s, "kms", "DescribeKey", answer{"KeyId": id}, &key) // A key that does not exist has no state.
	return key.KeyMetadata.KeyState
}
