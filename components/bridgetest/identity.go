package bridgetest

import (
	"encoding/base64"
	"fmt"
	"maps"
	"strings"
)

// Identity is what the stand-in cloud makes up for a cluster, whether the program builds it or finds it.
type Identity struct {
	ARN, Endpoint string
	// CertificateAuthority is PEM, in base64.
	CertificateAuthority        string
	OIDCIssuer, OIDCProviderARN string
	// VPCID is that of the network built for it or, unless Cloud.VPCID is set, of an existing cluster.
	VPCID string
	// VPCCIDR is the range of its VPC, unless the program declares that.
	VPCCIDR string
	// SecurityGroupID is the group that EKS makes for it.
	SecurityGroupID string
}

// IdentityOf returns the Identity of a cluster without running a program.
func IdentityOf(accountID, region, cluster string) Identity {
	return accountRegion{accountID, region}.identity(cluster)
}

func (p accountRegion) identity(cluster string) Identity {
	arn := p.arn("eks", "cluster/"+cluster)
	unique := digest(arn)
	id := strings.ToUpper(unique[:32])
	issuer := fmt.Sprintf("oidc.eks.%s.%s/id/%s", p.region, p.dnsSuffix(), id)
	pem := "-----BEGIN CERTIFICATE-----\n" + unique + "\n-----END CERTIFICATE-----\n"
	return Identity{
		ARN:                  arn,
		Endpoint:             fmt.Sprintf("https://%s.gr7.%s.eks.%s", id, p.region, p.dnsSuffix()),
		CertificateAuthority: base64.StdEncoding.EncodeToString([]byte(pem)),
		OIDCIssuer:           "https://" + issuer,
		OIDCProviderARN:      p.arn("iam", "oidc-provider/"+issuer),
		VPCID:                "vpc-0" + unique[48:],
		VPCCIDR:              defaultVPCRange,
		SecurityGroupID:      "sg-0" + unique[32:48],
	}
}

// cluster returns the outputs that EKS adds to a cluster.
func (p accountRegion) cluster(name string, vpcInput any) object {
	is := p.identity(name)
	vpc := object{"clusterSecurityGroupId": is.SecurityGroupID}
	if given, ok := vpcInput.(object); ok {
		maps.Copy(vpc, given)
	}
	return object{
		"id": name, "name": name, "arn": is.ARN, "endpoint": is.Endpoint, "vpcConfig": vpc,
		"certificateAuthority": object{"data": is.CertificateAuthority},
		"identities":           []any{object{"oidcs": []any{object{"issuer": is.OIDCIssuer}}}},
	}
}
