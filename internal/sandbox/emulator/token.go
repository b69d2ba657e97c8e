package emulator

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	authv1 "k8s.io/api/authentication/v1"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/jsonhttp"
)

// tokenLifetime is how long EKS honours a token, whatever its X-Amz-Expires says.
const tokenLifetime = 15 * time.Minute

// tokenWebhook tells a cluster's API server who is behind a token from `aws eks get-token`.
func (em *Emulator) tokenWebhook(cl *cluster) http.Handler {
	return jsonhttp.Handler(func(ctx context.Context, in authv1.TokenReview) (out authv1.TokenReview, _ error) {
		out.APIVersion, out.Kind = "authentication.k8s.io/v1", "TokenReview"
		if user, err := em.authenticate(ctx, cl, in.Spec.Token); err != nil {
			out.Status.Error = err.Error()
		} else {
			out.Status.Authenticated, out.Status.User = true, user
		}
		return out, nil
	})
}

func (em *Emulator) authenticate(ctx context.Context, cl *cluster, token string) (user authv1.UserInfo, err error) {
	defer catchAbort(&err)
	caller, err := em.tokenSigner(ctx, token, cl.Name)
	if err != nil {
		return user, err
	}
	// A fault on TokenReview stands for an access entry that has yet to take effect.
	if err := em.fault(&request{action: "TokenReview"}); err != nil {
		return user, err
	}
	em.mu.Lock()
	defer em.mu.Unlock()
	e := cl.entries[caller.arn]
	if e == nil && cl.Status == active && cl.Access.Mode != "API" {
		return cl.mapped(ctx, caller)
	}
	if e == nil || e.principalID != caller.id || cl.Status != active {
		return user, fmt.Errorf("%s has no access entry", caller.arn)
	}
	for _, p := range e.policies {
		// A policy may name a namespace that has been made since.
		if len(p.Scope.Namespaces) > 0 {
			cl.syncAccess(ctx)
			break
		}
	}
	return authv1.UserInfo{Username: caller.fill(e.Username), Groups: slices.Concat(e.Groups, []string{e.group()})}, nil
}

// fill puts a session's name into a Kubernetes user name.
func (p principal) fill(username string) string {
	return strings.NewReplacer("{{SessionName}}", strings.ReplaceAll(p.session, "@", "-"), "{{SessionNameRaw}}", p.session).Replace(username)
}

// tokenSigner reads a token, which is a presigned sts:GetCallerIdentity URL. It never fetches it.
func (em *Emulator) tokenSigner(ctx context.Context, token, clusterName string) (principal, error) {
	encoded, isEKS := strings.CutPrefix(token, "k8s-aws-v1.")
	text, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(encoded, "="))
	if !isEKS || err != nil {
		return principal{}, errors.New("not an EKS token")
	}
	u, err := url.Parse(string(text))
	if err != nil {
		return principal{}, errors.New("the token holds no URL")
	}
	query := u.Query()
	credential := credentialScope.FindStringSubmatch(query.Get("X-Amz-Credential"))
	if credential == nil || query.Get("Action") != "GetCallerIdentity" || query.Get("X-Amz-SignedHeaders") != "host;x-k8s-aws-id" {
		return principal{}, errors.New("the token is no GetCallerIdentity signed for a cluster")
	}
	if signed, err := time.Parse("20060102T150405Z", query.Get("X-Amz-Date")); err != nil || time.Since(signed) > tokenLifetime {
		return principal{}, errors.New("the token has expired")
	}
	// The cluster's name is only in the signature, so it can be checked only for a key whose secret we know.
	if key, ok := em.identities.issued(credential[1]); ok && query.Get("X-Amz-Signature") != tokenSignature(u, key.secret, clusterName) {
		return principal{}, fmt.Errorf("the token was not signed for cluster %s", clusterName)
	}
	return em.identities.caller(ctx, credential[1], credential[2]), nil
}

// tokenSignature is the Signature Version 4 that the URL in a token must have.
func tokenSignature(u *url.URL, secret, clusterName string) string {
	query := u.Query()
	query.Del("X-Amz-Signature")
	_, scope, _ := strings.Cut(query.Get("X-Amz-Credential"), "/")
	canonical := fmt.Sprintf("GET\n/\n%s\nhost:%s\nx-k8s-aws-id:%s\n\nhost;x-k8s-aws-id\n%x",
		strings.ReplaceAll(query.Encode(), "+", "%20"), u.Host, clusterName, sha256.Sum256(nil))
	toSign := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", query.Get("X-Amz-Date"), scope, sha256.Sum256([]byte(canonical)))
	key := []byte("AWS4" + secret)
	for _, part := range append(strings.Split(scope, "/"), toSign) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(part))
		key = mac.Sum(nil)
	}
	return hex.EncodeToString(key)
}
