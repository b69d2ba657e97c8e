package emulator

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	authv1 "k8s.io/api/authentication/v1"
)

const (
	roleAnnotation      = "eks.amazonaws.com/role-arn"
	podIdentityAgent    = "eks-pod-identity-agent"
	irsaAudience        = "sts.amazonaws.com"
	podIdentityAudience = "pods.eks.amazonaws.com"
	podCredentialsPath  = controlPrefix + "pod-credentials"
	// No kubelet renews a token, so it outlasts any sandbox.
	podTokenLifetime = 365 * 24 * time.Hour
)

// A Pod is what EKS adds to a pod as it is created. It is empty if the pod's service account has no role.
type Pod struct {
	// Env lacks TokenVariable, which must name a file that holds Token.
	Env                  map[string]string
	TokenVariable, Token string
}

// AdmitPod does what EKS's webhook and the kubelet do for a pod of a service account. endpoint is the emulator's own URL.
func (em *Emulator) AdmitPod(ctx context.Context, ref ClusterRef, namespace, serviceAccount, endpoint string) (Pod, error) {
	cl := em.activeCluster(func(cl *cluster) bool { return cl.ref() == ref })
	if cl == nil {
		return Pod{}, fmt.Errorf("the sandbox has no cluster %s in %s", ref.Name, ref.Region)
	}
	path := "/api/v1/namespaces/" + url.PathEscape(namespace) + "/serviceaccounts/" + url.PathEscape(serviceAccount)
	var account struct {
		Metadata struct{ Annotations map[string]string }
	}
	if err := cl.plane.Admin.Call(ctx, http.MethodGet, path, nil, &account); err != nil {
		return Pod{}, err
	}
	pod := Pod{Env: map[string]string{"AWS_REGION": ref.Region, "AWS_DEFAULT_REGION": ref.Region, "AWS_STS_REGIONAL_ENDPOINTS": "regional"}}
	var audience string
	associated, _ := em.associatedRole(cl, namespace, serviceAccount)
	switch annotated := account.Metadata.Annotations[roleAnnotation]; {
	case associated != "":
		audience, pod.TokenVariable = podIdentityAudience, "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"
		pod.Env["AWS_CONTAINER_CREDENTIALS_FULL_URI"] = endpoint + podCredentialsPath
	case annotated != "":
		audience, pod.TokenVariable = irsaAudience, "AWS_WEB_IDENTITY_TOKEN_FILE"
		pod.Env["AWS_ROLE_ARN"] = annotated
	default:
		return Pod{}, nil
	}
	var issued struct{ Status struct{ Token string } }
	spec := answer{"audiences": []string{audience}, "expirationSeconds": int(podTokenLifetime.Seconds())}
	err := cl.plane.Admin.Call(ctx, http.MethodPost, path+"/token", answer{"spec": spec}, &issued)
	pod.Token = issued.Status.Token
	return pod, err
}

func (em *Emulator) activeCluster(is func(*cluster) bool) *cluster {
	em.mu.Lock()
	defer em.mu.Unlock()
	for _, cl := range em.clusters {
		if cl.Status == active && is(cl) {
			return cl
		}
	}
	return nil
}

// associatedRole returns a service account's Pod Identity role, and whether the cluster has the agent that hands it out.
func (em *Emulator) associatedRole(cl *cluster, namespace, serviceAccount string) (arn string, agent bool) {
	em.mu.Lock()
	defer em.mu.Unlock()
	// Auto Mode's nodes have the agent built in.
	return cl.podIdentityRole(namespace, serviceAccount), cl.addons[podIdentityAgent] != nil || cl.Compute.Enabled
}

// A podToken is a service account's token that its cluster has vouched for.
type podToken struct {
	cluster   *cluster
	Issuer    string            `json:"iss"`
	Subject   string            `json:"sub"`
	Audiences oneOrMany[string] `json:"aud"`
}

func badToken(format string, args ...any) error {
	return refuse("InvalidIdentityToken", format, args...)
}

// verifyPodToken has the cluster that a token names check its signature and expiry.
func (em *Emulator) verifyPodToken(ctx context.Context, token string) (t podToken, err error) {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return t, badToken("The token is not a JWT.")
	}
	if claims, err := base64.RawURLEncoding.DecodeString(parts[1]); err != nil || json.Unmarshal(claims, &t) != nil {
		return t, badToken("The token is not a JWT.")
	}
	if t.cluster = em.activeCluster(func(cl *cluster) bool { return cl.Identity.OIDC.Issuer == t.Issuer }); t.cluster == nil {
		return t, badToken("No cluster has the issuer %s.", t.Issuer)
	}
	var review authv1.TokenReview
	spec := answer{"token": token, "audiences": t.Audiences}
	abortOn(t.cluster.plane.Admin.Call(ctx, http.MethodPost, "/apis/authentication.k8s.io/v1/tokenreviews", answer{"spec": spec}, &review))
	if !review.Status.Authenticated {
		err = badToken("Its issuer does not accept the token: %s", review.Status.Error)
	}
	return t, err
}

// assumeRoleWithWebIdentity is how a pod gets its role under IRSA.
func (em *Emulator) assumeRoleWithWebIdentity(r *request) (principal, error) {
	token, err := em.verifyPodToken(r.Context(), r.params.Get("WebIdentityToken"))
	if err != nil {
		return principal{}, err
	}
	role, found := em.identities.find(r.Context(), token.cluster.scope.region, r.params.Get("RoleArn"))
	if !found {
		return role, errUntrustedToken
	}
	role.inPod = true
	return role, em.checkWebIdentity(r.Context(), token, role, r.params.Get("RoleSessionName"))
}

var errUntrustedToken = denied("Not authorized to perform sts:AssumeRoleWithWebIdentity")

// checkWebIdentity checks that a role's account knows a token's issuer, and that the role trusts the token.
func (em *Emulator) checkWebIdentity(ctx context.Context, token podToken, role principal, session string) error {
	account, issuer := scope{role.account, token.cluster.scope.region}, strings.TrimPrefix(token.Issuer, "https://")
	providerARN := account.arn("iam", "oidc-provider", issuer)
	provider, found := em.moto.try(ctx, account, "iam", "GetOpenIDConnectProvider", "OpenIDConnectProviderArn", providerARN)
	if !found {
		return badToken("No OpenIDConnect provider found in your account for %s", token.Issuer)
	}
	clients := provider.texts("GetOpenIDConnectProviderResult/ClientIDList/member")
	i := slices.IndexFunc(token.Audiences, func(audience string) bool { return slices.Contains(clients, audience) })
	if i < 0 {
		return badToken("Incorrect token audience")
	}
	known := facts{issuer + ":sub": token.Subject, issuer + ":aud": token.Audiences[i], "sts:RoleSessionName": session}
	if !role.trusts("Federated", providerARN, known, "sts:AssumeRoleWithWebIdentity") {
		return errUntrustedToken
	}
	return nil
}

// servePodCredentials answers as the Pod Identity agent does.
func (em *Emulator) servePodCredentials(w http.ResponseWriter, r *http.Request) {
	role, err := em.assumeRoleForPod(r.Context(), r.Header.Get("Authorization"))
	if err != nil {
		writeJSON(w, http.StatusBadRequest, answer{"code": "AccessDenied", "message": err.Error()})
		return
	}
	keys := em.identities.issue(role)
	writeJSON(w, http.StatusOK, answer{
		"AccessKeyId": keys.AccessKeyID, "SecretAccessKey": keys.SecretAccessKey, "Token": keys.SessionToken,
		"AccountId": role.account, "Expiration": expiry(6 * time.Hour),
	})
}

func (em *Emulator) assumeRoleForPod(ctx context.Context, text string) (_ principal, err error) {
	defer catchAbort(&err)
	token, err := em.verifyPodToken(ctx, text)
	if err != nil {
		return principal{}, err
	}
	if !slices.Contains(token.Audiences, podIdentityAudience) {
		return principal{}, badToken("Incorrect token audience")
	}
	cl := token.cluster
	namespace, serviceAccount, _ := strings.Cut(strings.TrimPrefix(token.Subject, "system:serviceaccount:"), ":")
	arn, agent := em.associatedRole(cl, namespace, serviceAccount)
	if !agent {
		return principal{}, fmt.Errorf("the cluster %s has no add-on eks-pod-identity-agent", cl.Name)
	}
	if arn == "" {
		return principal{}, fmt.Errorf("%s has no Pod Identity association", token.Subject)
	}
	role := em.identities.get(ctx, cl.scope.region, arn)
	role.session = "eks-" + cl.Name + "-" + randomID()[:8]
	role.tags = map[string]string{
		"eks-cluster-arn": cl.ARN, "eks-cluster-name": cl.Name, "kubernetes-namespace": namespace, "kubernetes-service-account": serviceAccount,
	}
	role.transitive, role.inPod = role.tags, true
	known := facts{"aws:SourceArn": cl.ARN, "aws:SourceAccount": cl.scope.account}
	known.addTags("aws:RequestTag", role.tags)
	if !role.trusts("Service", "pods.eks.amazonaws.com", known, "sts:AssumeRole", "sts:TagSession") {
		return role, fmt.Errorf("the trust policy of %s does not admit %s of the cluster %s", arn, token.Subject, cl.Name)
	}
	return role, nil
}
