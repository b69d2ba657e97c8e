package emulator

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// motoFixes stand in for [moto.forward] where moto's answer is not AWS's.
var motoFixes = map[string]func(*moto, *request) (*http.Response, []byte){
	"ec2:CreateLaunchTemplate":     createLaunchTemplate,
	"ec2:DescribeLaunchTemplates":  describeLaunchTemplates,
	"ec2:DescribeSubnets":          withIPv6State,
	"ec2:CreateSubnet":             withIPv6State,
	"ec2:AssociateSubnetCidrBlock": withIPv6State,
	"ec2:DeleteVpcEndpoints":       deleteVPCEndpoint,
	"ssm:GetParameter":             getParameter,
	"iam:CreateServiceLinkedRole":  createServiceLinkedRole,
}

// createLaunchTemplate tags the template in a second call. moto would also copy its tags into its
// data, where they show as a change on every refresh.
func createLaunchTemplate(m *moto, r *request) (*http.Response, []byte) {
	var tags []string
	for name := range r.params {
		if tag, ok := strings.CutPrefix(name, "TagSpecification.1."); ok {
			if tag != "ResourceType" {
				tags = append(tags, tag, r.params.Get(name))
			}
			r.params.Del(name)
		}
	}
	r.body = []byte(r.params.Encode())
	resp, answer := m.forward(r)
	if resp.StatusCode == http.StatusOK && tags != nil {
		m.query(r.Context(), r.scope, "ec2", "CreateTags", append(tags, "ResourceId.1", parseXML(answer).text("launchTemplate/launchTemplateId"))...)
	}
	return resp, answer
}

// describeLaunchTemplates gives the tags that templates have now. moto gives those of their creation.
func describeLaunchTemplates(m *moto, r *request) (*http.Response, []byte) {
	resp, answer := m.forward(r)
	if resp.StatusCode != http.StatusOK {
		return resp, answer
	}
	root := parseXML(answer)
	templates := root.first("launchTemplates").Children
	for i, t := range templates {
		tags := m.query(r.Context(), r.scope, "ec2", "DescribeTags", "Filter.1.Name", "resource-id", "Filter.1.Value.1", t.text("launchTemplateId"))
		others := slices.DeleteFunc(t.Children, func(e element) bool { return e.XMLName.Local == "tagSet" })
		templates[i].Children = slices.Concat(others, tags.all("tagSet"))
	}
	answer, err := xml.Marshal(root)
	abortOn(err)
	return resp, answer
}

// withIPv6State puts the state of a subnet's IPv6 range where moto prints a Python dictionary.
func withIPv6State(m *moto, r *request) (*http.Response, []byte) {
	resp, answer := m.forward(r)
	return resp, bytes.ReplaceAll(answer, []byte("<state>{'State': 'associated'}</state>"), []byte("<state>associated</state>"))
}

// deleteVPCEndpoint first takes the endpoint off the route tables that were added after its
// creation. moto gave those no route, and fails when it cannot delete one.
func deleteVPCEndpoint(m *moto, r *request) (*http.Response, []byte) {
	id := r.params.Get("VpcEndpointId.1")
	endpoint := m.query(r.Context(), r.scope, "ec2", "DescribeVpcEndpoints", "VpcEndpointId.1", id)
	for _, tableID := range endpoint.texts("vpcEndpointSet/item/routeTableIdSet/item") {
		table, _ := m.try(r.Context(), r.scope, "ec2", "DescribeRouteTables", "RouteTableId.1", tableID)
		if !slices.Contains(table.texts("routeTableSet/item/routeSet/item/gatewayId"), id) {
			m.query(r.Context(), r.scope, "ec2", "ModifyVpcEndpoint", "VpcEndpointId", id, "RemoveRouteTableId.1", tableID)
		}
	}
	return m.forward(r)
}

// createServiceLinkedRole gives the Spot role, which programs look up, the name that it has on AWS.
func createServiceLinkedRole(m *moto, r *request) (*http.Response, []byte) {
	const service, name = "spot.amazonaws.com", "AWSServiceRoleForEC2Spot"
	if r.params.Get("AWSServiceName") != service {
		return m.forward(r)
	}
	r.params.Set("Action", "CreateRole")
	r.params.Set("RoleName", name)
	r.params.Set("Path", "/aws-service-role/"+service+"/")
	r.params.Set("AssumeRolePolicyDocument", fmt.Sprintf(`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"Service":%q},"Action":"sts:AssumeRole"}]}`, service))
	r.body = []byte(r.params.Encode())
	resp, answer := m.forward(r)
	if resp.StatusCode == http.StatusConflict {
		abortOn(refuse("InvalidInput", "Service role name %s has been taken in this account, please try a different suffix.", name))
	}
	return resp, bytes.ReplaceAll(answer, []byte("CreateRoleRes"), []byte("CreateServiceLinkedRoleRes"))
}
