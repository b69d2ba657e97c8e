package emulator

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (a account) pod(serviceAccount string) Pod {
	pod, err := a.emulator.AdmitPod(a.t.Context(), ClusterRef{DefaultAccount, a.region, "c"}, "argocd", serviceAccount, "")
	require.NoError(a.t, err)
	return pod
}

// credentials gets them as an AWS SDK in the pod would.
func (a account) credentials(pod Pod) reply {
	r := httptest.NewRequest(http.MethodGet, "/?Action=AssumeRoleWithWebIdentity&RoleSessionName=test&RoleArn="+pod.Env["AWS_ROLE_ARN"]+"&WebIdentityToken="+pod.Token, nil)
	if agent := pod.Env["AWS_CONTAINER_CREDENTIALS_FULL_URI"]; agent != "" {
		r = httptest.NewRequest(http.MethodGet, agent, nil)
		r.Header.Set("Authorization", pod.Token)
	}
	w := httptest.NewRecorder()
	a.emulator.ServeHTTP(w, r)
	return reply{a.t, w.Code, w.Body.String()}
}

// assertNoDeployerAssumed checks that what pods did is not counted against a deployer's policy.
func (a account) assertNoDeployerAssumed() {
	requests, err := a.Requests(a.t.Context())
	require.NoError(a.t, err)
	for _, r := range requests {
		assert.Contains(a.t, []string{"iam", "eks"}, r.Service, r.Action)
	}
}

func TestIRSANeedsTheAnnotationTheProviderAndTheTrust(t *testing.T) {
	a := newCluster(t)
	issuer := strings.TrimPrefix(a.plane().issuer, "https://")
	provider := "arn:aws:iam::123456789012:oidc-provider/" + issuer
	a.role("hub", fmt.Sprintf(`{"Effect":"Allow","Action":"sts:AssumeRoleWithWebIdentity","Principal":{"Federated":%q},
		"Condition":{"StringEquals":{"%[2]s:aud":"sts.amazonaws.com","%[2]s:sub":"system:serviceaccount:argocd:controller"}}}`, provider, issuer)).ok()
	assert.Zero(t, a.pod("controller"))

	a.plane().annotations = map[string]string{roleAnnotation: rolePrefix + "hub"}
	pod := a.pod("controller")
	assert.Equal(t, "AWS_WEB_IDENTITY_TOKEN_FILE", pod.TokenVariable)
	a.credentials(pod).refused("No OpenIDConnect provider found")
	a.moto.documents[provider] = "another-audience"
	a.credentials(pod).refused("Incorrect token audience")
	a.moto.documents[provider] = "sts.amazonaws.com"
	a.in(a.credentials(pod)).query("sts", "GetCallerIdentity").ok("assumed-role/hub/test")

	a.in(a.credentials(pod)).assume(rolePrefix + "eks").refused("AccessDenied")
	a.assertNoDeployerAssumed()

	a.credentials(a.pod("repo-server")).refused("Not authorized to perform sts:AssumeRoleWithWebIdentity")
	pod.Token += "-by-another"
	a.credentials(pod).refused("does not accept the token")
}

func TestPodIdentityNeedsTheAgentAndTagsEverySession(t *testing.T) {
	const hub, both = rolePrefix + "hub", `["sts:AssumeRole","sts:TagSession"]`
	a := newCluster(t)
	a.role("hub", `{"Effect":"Allow","Action":`+both+`,"Principal":{"Service":"pods.eks.amazonaws.com"},
		"Condition":{"StringEquals":{"aws:RequestTag/kubernetes-service-account":"controller"}}}`).ok()
	for _, name := range []string{"controller", "repo-server"} {
		a.eks("POST /clusters/c/pod-identity-associations", `"namespace":"argocd","serviceAccount":"`+name+`","roleArn":"`+hub+`"`).ok()
	}
	a.credentials(a.pod("controller")).refused("no add-on eks-pod-identity-agent")
	a.eks("POST /clusters/c/addons", `"addonName":"eks-pod-identity-agent"`).ok()
	a.credentials(a.pod("repo-server")).refused("does not admit")
	pod := a.in(a.credentials(a.pod("controller")))

	a.spokeRole("/", "untagged", allow("AWS", hub))
	a.spokeRole("/", "tagged", strings.Replace(allow("AWS", hub), `"sts:AssumeRole"`, both, 1))
	a.moto.documents[hub] = grant("Allow", `"sts:AssumeRole"`, "*")
	pod.assume(spokePrefix + "tagged").refused("no identity-based policy allows the sts:TagSession action")
	a.moto.documents[hub] = grant("Allow", both, "*")
	pod.assume(spokePrefix + "untagged").refused("not authorized to perform: sts:TagSession")
	pod.in(pod.assume(spokePrefix+"tagged")).query("sts", "GetCallerIdentity").ok("210987654321:assumed-role/tagged/test")
	a.assertNoDeployerAssumed()
}
