package emulator

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authv1 "k8s.io/api/authentication/v1"
)

const (
	createEntry  = "POST /clusters/c/access-entries"
	noCreator    = `"accessConfig":{"authenticationMode":"API","bootstrapClusterCreatorAdminPermissions":false}`
	policyPrefix = "arn:aws:eks::aws:cluster-access-policy/"
)

func entryPath(principal string) string {
	return "/clusters/c/access-entries/" + url.PathEscape(principal)
}

func token(id Identity, cluster string, signed time.Time) string {
	query := url.Values{
		"Action": {"GetCallerIdentity"}, "X-Amz-SignedHeaders": {"host;x-k8s-aws-id"}, "X-Amz-Date": {signed.UTC().Format("20060102T150405Z")},
		"X-Amz-Credential": {id.AccessKeyID + "/20260101/us-east-1/sts/aws4_request"},
	}
	u := &url.URL{Scheme: "https", Host: "sts.invalid", Path: "/", RawQuery: query.Encode()}
	u.RawQuery += "&X-Amz-Signature=" + tokenSignature(u, id.SecretAccessKey, cluster)
	return "k8s-aws-v1." + base64.RawURLEncoding.EncodeToString([]byte(u.String()))
}

// review returns the user's name, or why the token was refused.
func (a account) review(token string) string {
	w := httptest.NewRecorder()
	a.plane().webhook.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/", strings.NewReader(`{"spec":{"token":"`+token+`"}}`)))
	var out authv1.TokenReview
	require.NoError(a.t, json.Unmarshal(w.Body.Bytes(), &out))
	require.Equal(a.t, out.Status.Error == "", out.Status.Authenticated)
	return out.Status.User.Username + out.Status.Error
}

func (a account) bindings() []string { return slices.Sorted(maps.Values(a.plane().bindings)) }

func TestTokenSignatureIsTheAWSCommands(t *testing.T) {
	// From `aws eks get-token --cluster-name c`, with the secret key "secret".
	u, err := url.Parse("http://127.0.0.1:45872/?Action=GetCallerIdentity&Version=2011-06-15&X-Amz-Algorithm=AWS4-HMAC-SHA256&X-Amz-Credential=dummy%2F20261225%2Fus-west-2%2Fsts%2Faws4_request&X-Amz-Date=20261225T114741Z&X-Amz-Expires=60&X-Amz-SignedHeaders=host%3Bx-k8s-aws-id&X-Amz-Signature=8a65499e99f6b0a98772b03a4fd78e10976c572eea4b5df7fe9b061e3bdf9832")
	require.NoError(t, err)
	assert.Equal(t, u.Query().Get("X-Amz-Signature"), tokenSignature(u, "secret", "c"))
}

func TestTheCreatorIsAdminUnlessThatIsTurnedOff(t *testing.T) {
	creator := token(Identity{AccessKeyID: "dummy"}, "c", time.Now())
	a := newCluster(t)
	assert.Equal(t, "arn:aws:iam::123456789012:user/sandbox", a.review(creator))
	assert.Equal(t, []string{"/cluster-admin"}, a.bindings())

	a = newCluster(t, noCreator)
	assert.Contains(t, a.review(creator), "has no access entry")
	assert.Empty(t, a.bindings())
}

func TestRefusedAccessEntries(t *testing.T) {
	a := newCluster(t)
	a.as(IdentitySpec{Name: "sso", Role: true, Path: "/aws-reserved/"})
	for members, why := range map[string]string{
		`"principalArn":"` + rolePrefix + `gone"`:                                      "invalid principal",
		`"principalArn":"` + rolePrefix + `sso"`:                                       "invalid principal",
		`"principalArn":"arn:aws:sts::123456789012:assumed-role/sso/session"`:          "format is not valid",
		`"principalArn":"arn:aws:iam::123456789012:user/sandbox"`:                      "already in use",
		`"principalArn":"arn:aws:iam::123456789012:user/sandbox","type":"EC2_LINUX"`:   "for a role",
		`"principalArn":"` + rolePrefix + `eks","kubernetesGroups":["system:masters"]`: "cannot start with system:",
	} {
		a.eks(createEntry, members).refused(why)
	}
	newCluster(t, `"accessConfig":{"authenticationMode":"CONFIG_MAP"}`).eks(createEntry, `"principalArn":"`+rolePrefix+`eks"`).refused("authentication mode")
}

func TestTokensAreCheckedAgainstAccessEntries(t *testing.T) {
	a := newCluster(t, noCreator)
	_, sso := a.as(IdentitySpec{Name: "sso", Role: true, Path: "/aws-reserved/"})
	good := token(sso, "c", time.Now())
	assert.Contains(t, a.review(good), "has no access entry")
	a.eks(createEntry, `"principalArn":"`+sso.ARN+`"`).ok()
	assert.Equal(t, "arn:aws:sts::123456789012:assumed-role/sso/session", a.review(good))
	assert.Contains(t, a.review(token(sso, "another", time.Now())), "not signed for cluster c")
	assert.Contains(t, a.review(token(sso, "c", time.Now().Add(-time.Hour))), "expired")
	assert.Contains(t, a.review("admin"), "not an EKS token")
	a.eks("DELETE " + entryPath(sso.ARN)).ok()
	assert.Contains(t, a.review(good), "has no access entry")
}

func TestARoleMadeAgainLosesItsEntry(t *testing.T) {
	a := newCluster(t, noCreator)
	a.eks(createEntry, `"principalArn":"`+rolePrefix+`eks"`).ok()
	_, again := a.withRoles().as(IdentitySpec{Name: "eks", Role: true})
	assert.Contains(t, a.review(token(again, "c", time.Now())), "has no access entry")
}

func TestPoliciesAreBindingsForAsLongAsTheyAreAssociated(t *testing.T) {
	a := newCluster(t, noCreator)
	a.plane().namespaces = []string{"default", "shop-a"}
	_, user := a.as(IdentitySpec{Name: "developer"})
	policies := entryPath(user.ARN) + "/access-policies"
	const view = `"policyArn":"` + policyPrefix + `AmazonEKSViewPolicy"`
	a.eks(createEntry, `"principalArn":"`+user.ARN+`"`).ok()
	a.eks("POST "+policies, view, `"accessScope":{"type":"namespace"}`).refused("access scope")
	a.eks("POST "+policies, `"policyArn":"`+policyPrefix+`View","accessScope":{"type":"cluster"}`).refused("could not be found")

	a.eks("POST "+policies, view, `"accessScope":{"type":"namespace","namespaces":["shop-*"]}`).ok()
	assert.Equal(t, []string{"shop-a/system:aggregate-to-view"}, a.bindings())
	a.plane().namespaces = append(a.plane().namespaces, "shop-b")
	assert.Equal(t, user.ARN, a.review(token(user, "c", time.Now())))
	assert.Equal(t, []string{"shop-a/system:aggregate-to-view", "shop-b/system:aggregate-to-view"}, a.bindings())

	a.eks("POST "+policies, view, `"accessScope":{"type":"cluster"}`).ok()
	assert.Equal(t, []string{"/system:aggregate-to-view"}, a.bindings())
	a.eks("DELETE " + policies + "/" + url.PathEscape(policyPrefix+"AmazonEKSViewPolicy")).ok()
	assert.Empty(t, a.bindings())
}

func TestAWSAuthAdmitsUnlessTheModeIsAPI(t *testing.T) {
	for mode, heeded := range map[string]bool{"CONFIG_MAP": true, "API_AND_CONFIG_MAP": true, "API": false} {
		a := newCluster(t, `"accessConfig":{"authenticationMode":"`+mode+`"}`)
		_, sso := a.as(IdentitySpec{Name: "sso", Role: true, Path: "/aws-reserved/"})
		_, user := a.as(IdentitySpec{Name: "developer"})
		a.plane().awsAuth = map[string]string{"mapRoles": `[{rolearn: "` + sso.ARN + `", username: with-path}]`}
		assert.Contains(t, a.review(token(sso, "c", time.Now())), "has no access entry", mode)

		a.plane().awsAuth = map[string]string{
			"mapRoles": `[{rolearn: "` + rolePrefix + `sso", username: "sso:{{SessionName}}"}]`,
			"mapUsers": `[{userarn: "` + user.ARN + `", username: developer}]`,
		}
		assert.Equal(t, heeded, a.review(token(sso, "c", time.Now())) == "sso:session", mode)
		assert.Equal(t, heeded, a.review(token(user, "c", time.Now())) == "developer", mode)
	}
}
