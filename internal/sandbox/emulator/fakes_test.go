package emulator

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/dataplane"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/jsonhttp"
)

// fakeMoto keeps users and roles, and gives fixed answers about one VPC.
type fakeMoto struct {
	principals map[string]string
	// documents has policies and OIDC providers' audiences, by ARN. A role's is its one inline policy.
	documents map[string]string
	// answers replace fakeAnswers, by action.
	answers map[string]string
	calls   []string
	// broken is an action that fails, as when moto has a bug.
	broken string
}

var fakeSubnets = map[string]string{
	"subnet-a": "use1-az1", "subnet-a2": "use1-az1", "subnet-b": "use1-az2", "subnet-c": "use1-az4", "subnet-refused": "use1-az3", "subnet-isolated": "use1-az1",
	"subnet-public": "use1-az1", "subnet-a6": "use1-az1", "subnet-b6": "use1-az2",
}

var fakeAnswers = map[string]string{
	"DescribeVpcs":        `<vpcSet><item><vpcId>vpc-default</vpcId><isDefault>true</isDefault><cidrBlockAssociationSet><item><cidrBlock>10.0.0.0/16</cidrBlock></item></cidrBlockAssociationSet></item></vpcSet>`,
	"CreateSecurityGroup": `<groupId>sg-cluster</groupId>`,
	"CreateSubnet":        `<subnet><subnetId>subnet-new</subnetId></subnet>`,
	"DescribeNatGateways": `<natGatewaySet><item><natGatewayId>nat-1</natGatewayId><subnetId>subnet-public</subnetId></item>
		<item><natGatewayId>nat-2</natGatewayId><subnetId>subnet-free</subnetId><state>deleted</state></item></natGatewaySet>`,
	"DescribeRouteTables": `<routeTableSet>
		<item><routeTableId>rtb-1</routeTableId><associationSet><item><subnetId>subnet-isolated</subnetId></item></associationSet></item>
		<item><routeTableId>rtb-2</routeTableId><associationSet><item><subnetId>subnet-public</subnetId></item></associationSet>
			<routeSet><item><destinationCidrBlock>0.0.0.0/0</destinationCidrBlock><gatewayId>igw-1</gatewayId></item></routeSet></item>
		<item><associationSet><item><main>true</main></item></associationSet><routeSet><item><destinationCidrBlock>0.0.0.0/0</destinationCidrBlock></item></routeSet></item></routeTableSet>`,
	"DescribeLaunchTemplates": `<launchTemplates><item><launchTemplateId>lt-1</launchTemplateId><launchTemplateName>nodes</launchTemplateName>
		<defaultVersionNumber>1</defaultVersionNumber><latestVersionNumber>2</latestVersionNumber></item></launchTemplates>`,
	"DescribeLaunchTemplateVersions": `<launchTemplateVersionSet><item><versionNumber>1</versionNumber></item><item><versionNumber>2</versionNumber></item></launchTemplateVersionSet>`,
	"DescribeInstanceTypes":          `<instanceTypeSet><item><processorInfo><supportedArchitectures><item>x86_64</item></supportedArchitectures></processorInfo></item></instanceTypeSet>`,
	"ListAttachedRolePolicies":       `<ListAttachedRolePoliciesResult><AttachedPolicies><member><PolicyName>AmazonEKSWorkerNodePolicy</PolicyName><PolicyArn>attached</PolicyArn></member></AttachedPolicies></ListAttachedRolePoliciesResult>`,
}

func (m *fakeMoto) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if target := r.Header.Get("X-Amz-Target"); target != "" {
		m.calls = append(m.calls, target)
		writeJSON(w, http.StatusOK, struct{}{})
		return
	}
	action := r.FormValue("Action")
	m.calls = append(m.calls, action)
	if action == m.broken {
		w.WriteHeader(http.StatusInternalServerError)
		return
	}
	s := scope{r.Header.Get("X-Moto-Account-Id"), credentialScope.FindStringSubmatch(r.Header.Get("Authorization"))[2]}
	kind := verb.ReplaceAllString(action, "")
	key := s.arn("iam", kind, r.FormValue(kind+"Name"))
	body, found := cmp.Or(m.answers[action], fakeAnswers[action]), true
	switch action {
	case "CreateUser", "CreateRole":
		path := r.FormValue("Path")
		if path == "" {
			path = "/"
		}
		m.principals[key] = fmt.Sprintf("<Get%[1]sResult><%[1]s><Arn>%s</Arn><%[1]sId>%[3]s</%[1]sId><AssumeRolePolicyDocument>%[4]s</AssumeRolePolicyDocument>"+
			"<PermissionsBoundary><PermissionsBoundaryArn>%[5]s</PermissionsBoundaryArn></PermissionsBoundary></%[1]s></Get%[1]sResult>",
			kind, s.arn("iam", strings.ToLower(kind)+path+r.FormValue(kind+"Name")), randomID(), html.EscapeString(r.FormValue("AssumeRolePolicyDocument")), r.FormValue("PermissionsBoundary"))
	case "GetUser", "GetRole":
		body, found = m.principals[key]
	case "ListRolePolicies":
		body = "<ListRolePoliciesResult><PolicyNames><member>only</member></PolicyNames></ListRolePoliciesResult>"
	case "GetRolePolicy":
		body = "<GetRolePolicyResult><PolicyDocument>" + m.documents[s.arn("iam", "role", r.FormValue("RoleName"))] + "</PolicyDocument></GetRolePolicyResult>"
	case "GetPolicyVersion":
		body = "<GetPolicyVersionResult><PolicyVersion><Document>" + m.documents[r.FormValue("PolicyArn")] + "</Document></PolicyVersion></GetPolicyVersionResult>"
	case "GetOpenIDConnectProvider":
		body, found = m.documents[r.FormValue("OpenIDConnectProviderArn")]
		body = "<GetOpenIDConnectProviderResult><ClientIDList><member>" + body + "</member></ClientIDList></GetOpenIDConnectProviderResult>"
	case "DescribeSubnets":
		if id := r.FormValue("SubnetId.1"); id != "" {
			_, found = fakeSubnets[id]
			body = fmt.Sprintf("<subnetSet><item><subnetId>%s</subnetId><vpcId>vpc-1</vpcId><cidrBlock>10.0.0.0/20</cidrBlock><availabilityZone>%[2]s</availabilityZone><availabilityZoneId>%[2]s</availabilityZoneId>", id, fakeSubnets[id])
			if strings.HasSuffix(id, "6") {
				body += "<assignIpv6AddressOnCreation>true</assignIpv6AddressOnCreation><ipv6CidrBlockAssociationSet><item><ipv6CidrBlock>2001:db8::/64</ipv6CidrBlock>" +
					"<ipv6CidrBlockState><state>{'State': 'associated'}</state></ipv6CidrBlockState></item></ipv6CidrBlockAssociationSet>"
			}
			body += "</item></subnetSet>"
		}
	case "DescribeSecurityGroups":
		if id := r.FormValue("GroupId.1"); id != "" {
			found, body = id != "sg-gone", "<securityGroupInfo><item><vpcId>vpc-1</vpcId>"+body+"</item></securityGroupInfo>"
		}
	case "DescribeKeyPairs":
		found = m.documents[r.FormValue("KeyName.1")] != ""
	case "CreateKeyPair":
		m.documents[r.FormValue("KeyName")] = "key"
	}
	if !found {
		w.WriteHeader(http.StatusNotFound)
		body = "<Error><Code>NoSuchEntity</Code></Error>"
	}
	_, _ = fmt.Fprintf(w, "<Response>%s</Response>", body)
}

// fakePlane is an API server that has namespaces and remembers bindings.
type fakePlane struct {
	*httptest.Server
	issuer     string
	authority  []byte
	webhook    http.Handler
	mu         sync.Mutex
	namespaces []string
	// bindings has "namespace/role" by path.
	bindings map[string]string
	// annotations are every service account's, and awsAuth the data of that ConfigMap.
	annotations, awsAuth map[string]string
	stopped              bool
	compute              dataplane.Compute
}

func (p *fakePlane) SetCompute(_ context.Context, c dataplane.Compute) error {
	p.compute = c
	return nil
}

func (p *fakePlane) Stop() error {
	p.stopped = true
	p.Close()
	return nil
}

func (p *fakePlane) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if out := p.aboutIdentity(r); out != nil {
		writeJSON(w, http.StatusOK, out)
		return
	}
	var items []answer
	switch r.Method {
	case http.MethodGet:
		for _, name := range p.namespaces {
			items = append(items, answer{"metadata": answer{"name": name, "uid": name}})
		}
	case http.MethodPost:
		var b struct{ Metadata, RoleRef struct{ Name string } }
		_ = json.NewDecoder(r.Body).Decode(&b)
		_, namespace, _ := strings.Cut(strings.TrimSuffix(r.URL.Path, "/rolebindings"), "/namespaces/")
		p.bindings[r.URL.Path+"/"+b.Metadata.Name] = namespace + "/" + b.RoleRef.Name
	case http.MethodDelete:
		delete(p.bindings, r.URL.Path)
	}
	writeJSON(w, http.StatusOK, answer{"items": items})
}

// aboutIdentity answers for service accounts, their tokens and aws-auth. Its tokens' signature is a fixed word.
func (p *fakePlane) aboutIdentity(r *http.Request) answer {
	var in struct {
		Spec struct {
			Token     string
			Audiences []string
		}
	}
	steps := strings.Split(r.URL.Path, "/")
	switch last := steps[len(steps)-1]; {
	case last == "configmaps":
		return answer{"items": []answer{{"data": p.awsAuth}}}
	case last == "tokenreviews":
		_ = json.NewDecoder(r.Body).Decode(&in)
		return answer{"status": answer{"authenticated": strings.HasSuffix(in.Spec.Token, ".signed")}}
	case last == "token":
		_ = json.NewDecoder(r.Body).Decode(&in)
		claims, _ := json.Marshal(answer{"iss": p.issuer, "aud": in.Spec.Audiences, "sub": "system:serviceaccount:" + steps[4] + ":" + steps[6]})
		return answer{"status": answer{"token": "header." + base64.RawURLEncoding.EncodeToString(claims) + ".signed"}}
	case strings.Contains(r.URL.Path, "/serviceaccounts/"):
		return answer{"metadata": answer{"annotations": p.annotations}}
	}
	return nil
}

// account calls an emulator as one caller in one region.
type account struct {
	*Client
	t           *testing.T
	emulator    *Emulator
	moto        *fakeMoto
	planes      map[ClusterRef]*fakePlane
	key, region string
}

func newAccount(t *testing.T) account {
	a := account{t: t, moto: &fakeMoto{principals: map[string]string{}, documents: map[string]string{}, answers: map[string]string{}}, planes: map[ClusterRef]*fakePlane{}, key: "dummy", region: "us-east-1"}
	motoServer := httptest.NewServer(a.moto)
	motoURL, err := url.Parse(motoServer.URL)
	require.NoError(t, err)
	a.emulator = New(Options{Moto: motoURL, StartControlPlane: func(ref ClusterRef, issuer string, webhook http.Handler) (ControlPlane, error) {
		if ref.Name == "broken" {
			return ControlPlane{}, fmt.Errorf("no etcd for %s", ref.Name)
		}
		p := &fakePlane{issuer: issuer, webhook: webhook, bindings: map[string]string{}}
		p.Server, a.planes[ref] = httptest.NewTLSServer(p), p
		t.Cleanup(p.Close)
		p.authority = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.Certificate().Raw})
		return ControlPlane{Admin: jsonhttp.Client{HTTP: p.Client(), URL: p.URL}, CertificateAuthority: p.authority, Stop: p.Stop, SetCompute: p.SetCompute}, nil
	}})
	server := httptest.NewServer(a.emulator)
	a.Client = NewClient(server.URL)
	t.Cleanup(func() {
		server.Close()
		motoServer.Close()
	})
	return a
}

func (a account) as(spec IdentitySpec) (account, Identity) {
	id, err := a.NewIdentity(a.t.Context(), spec)
	require.NoError(a.t, err)
	a.key = id.AccessKeyID
	return a, id
}

// in acts in the session whose keys a reply holds.
func (a account) in(session reply) account {
	a.t.Helper()
	a.key = regexp.MustCompile(`ASIA\w{16}`).FindString(session.ok("ASIA"))
	return a
}

// reply is an answer from the emulator.
type reply struct {
	t      *testing.T
	status int
	body   string
}

func (a account) send(service, method, path, contentType, body string) reply {
	r := httptest.NewRequest(method, path, strings.NewReader(body))
	r.Header.Set("Content-Type", contentType)
	r.Header.Set("Authorization", fmt.Sprintf("AWS4-HMAC-SHA256 Credential=%s/20260101/%s/%s/aws4_request, Signature=0", a.key, a.region, service))
	w := httptest.NewRecorder()
	a.emulator.ServeHTTP(w, r)
	return reply{a.t, w.Code, w.Body.String()}
}

// eks takes a call such as "GET /clusters", and members of the body, of which a later one overrides an earlier.
func (a account) eks(call string, members ...string) reply {
	method, path, _ := strings.Cut(call, " ")
	return a.send("eks", method, path, "application/json", "{"+strings.Join(members, ",")+"}")
}

func (a account) query(service, action string, params ...string) reply {
	form := url.Values{"Action": {action}}
	for i := 0; i < len(params); i += 2 {
		form.Set(params[i], params[i+1])
	}
	return a.send(service, http.MethodPost, "/", formType, form.Encode())
}

// ok requires success, and that the answer has each of parts.
func (r reply) ok(parts ...string) string {
	r.t.Helper()
	require.Equal(r.t, http.StatusOK, r.status, r.body)
	for _, part := range parts {
		require.Contains(r.t, r.body, part)
	}
	return r.body
}

func (r reply) refused(why string) {
	r.t.Helper()
	require.Equal(r.t, 4, r.status/100, r.body)
	require.Contains(r.t, r.body, why)
}

const rolePrefix = "arn:aws:iam::123456789012:role/"

func (a account) role(name string, statements ...string) reply {
	return a.query("iam", "CreateRole", "RoleName", name, "AssumeRolePolicyDocument", `{"Statement":[`+strings.Join(statements, ",")+`]}`)
}

func allow(kind, principal string) string {
	return fmt.Sprintf(`{"Effect":"Allow","Action":"sts:AssumeRole","Principal":{%q:%q}}`, kind, principal)
}

const (
	clusterBody = `"name":"c","version":"1.35","roleArn":"` + rolePrefix + `eks","accessConfig":{"authenticationMode":"API"},"resourcesVpcConfig":{"subnetIds":["subnet-a","subnet-b"]}`
	groupBody   = `"nodegroupName":"g","nodeRole":"` + rolePrefix + `ec2","subnets":["subnet-a"]`
)

// withRoles adds the roles that clusterBody and groupBody name.
func (a account) withRoles() account {
	a.role("eks", allow("Service", "eks.amazonaws.com")).ok()
	a.role("ec2", allow("Service", "ec2.amazonaws.com")).ok()
	return a
}

// attach gives every role these managed policies.
func (a account) attach(names ...string) {
	a.moto.answers["ListAttachedRolePolicies"] = "<ListAttachedRolePoliciesResult><AttachedPolicies><member><PolicyName>" +
		strings.Join(names, "</PolicyName></member><member><PolicyName>") + "</PolicyName></member></AttachedPolicies></ListAttachedRolePoliciesResult>"
}

// permit makes an action all that a role's inline policy allows.
func (a account) permit(role, action string) {
	a.moto.documents[rolePrefix+role] = grant("Allow", `"`+action+`"`, "*")
}

func newCluster(t *testing.T, members ...string) account {
	a := newAccount(t).withRoles()
	a.eks("POST /clusters", append([]string{clusterBody}, members...)...).ok()
	return a
}

func (a account) plane() *fakePlane { return a.planes[ClusterRef{DefaultAccount, a.region, "c"}] }
