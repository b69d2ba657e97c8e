package emulator

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"strings"
	"sync"
)

// principal is an IAM user or role, or a session of a role.
type principal struct {
	account, name string
	// arn is IAM's, with the path.
	arn string
	// id differs for a principal that was deleted and made again under the same ARN.
	id     string
	isRole bool
	trust  string
	// boundary is the ARN of its permissions boundary.
	boundary string
	// session is set on a caller that has assumed the role.
	session string
	// inPod says that the session is a pod's.
	inPod bool
	// tags are the session's. Those in transitive pass on to every role that it assumes.
	tags, transitive map[string]string
}

// callerARN is what sts:GetCallerIdentity reports: for a role it has the session and no path.
func (p principal) callerARN() string {
	if !p.isRole {
		return p.arn
	}
	prefix, _, _ := strings.Cut(p.arn, ":iam:")
	return fmt.Sprintf("%s:sts::%s:assumed-role/%s/%s", prefix, p.account, p.name, p.session)
}

func (p principal) userID() string { return strings.TrimSuffix(p.id+":"+p.session, ":") }

type issuedKey struct {
	principal
	secret string
}

// identities knows who is behind each access key. The users and roles themselves are in moto.
type identities struct {
	moto *moto
	mu   sync.Mutex
	keys map[string]issuedKey
	// made holds, by ARN, the users and roles that the emulator made.
	made map[string]principal
	// standing holds the Identity that a [Client] is given, by the principal's ID.
	standing sync.Map
}

func newIdentities(m *moto) *identities {
	return &identities{moto: m, keys: map[string]issuedKey{}, made: map[string]principal{}}
}

func (ids *identities) issued(key string) (issuedKey, bool) {
	ids.mu.Lock()
	defer ids.mu.Unlock()
	k, ok := ids.keys[key]
	return k, ok
}

func (ids *identities) isOwn(arn string) bool {
	ids.mu.Lock()
	defer ids.mu.Unlock()
	_, ok := ids.made[arn]
	return ok
}

func (ids *identities) caller(ctx context.Context, key, region string) principal {
	if k, ok := ids.issued(key); ok {
		return k.principal
	}
	return ids.ensure(ctx, IdentitySpec{Name: DefaultUser, Region: region})
}

func (ids *identities) issue(p principal) Identity {
	id := Identity{ARN: p.arn, AccessKeyID: "AKIA" + rand.Text()[:16], SecretAccessKey: rand.Text()}
	if p.isRole {
		id.AccessKeyID, id.SessionToken = "ASIA"+id.AccessKeyID[4:], rand.Text()
	}
	ids.mu.Lock()
	defer ids.mu.Unlock()
	ids.keys[id.AccessKeyID] = issuedKey{p, id.SecretAccessKey}
	return id
}

// standingKeys are the same each time, so that a provider that was started with them can serve again.
func (ids *identities) standingKeys(ctx context.Context, spec IdentitySpec) (_ Identity, err error) {
	defer catchAbort(&err)
	p := ids.ensure(ctx, spec)
	if p.isRole {
		p.session = "session"
	}
	id, _ := ids.standing.LoadOrStore(p.id, ids.issue(p))
	return id.(Identity), nil
}

// trustNobody suits a role whose sessions come from outside IAM, as those of single sign-on do.
const trustNobody = `{"Version":"2012-10-17","Statement":[{"Effect":"Deny","Principal":{"AWS":"*"},"Action":"sts:AssumeRole"}]}`

// ensure makes a user or role unless it exists. One that others made stays theirs.
func (ids *identities) ensure(ctx context.Context, spec IdentitySpec) principal {
	s := scope{cmp.Or(spec.Account, DefaultAccount), cmp.Or(spec.Region, "us-east-1")}
	path := cmp.Or(spec.Path, "/")
	kind, action, params := "user", "CreateUser", []string{"Path", path, "UserName", spec.Name}
	if spec.Role {
		kind, action, params = "role", "CreateRole", []string{"Path", path, "RoleName", spec.Name, "AssumeRolePolicyDocument", trustNobody}
	}
	arn := s.arn("iam", kind+path+spec.Name)
	if m := userOrRoleARN.FindStringSubmatch(arn); m == nil || m[4] != spec.Name {
		abortOn(fmt.Errorf("%s is not the ARN of a user or role: check the account, the name, and that the path starts and ends with /", arn))
	}

	ids.mu.Lock()
	defer ids.mu.Unlock()
	if p, ok := ids.made[arn]; ok {
		return p
	}
	if p, found := ids.find(ctx, s.region, arn); found {
		return p
	}
	ids.moto.query(ctx, s, "iam", action, params...)
	ids.made[arn] = ids.get(ctx, s.region, arn)
	return ids.made[arn]
}

// find looks up a user or role of the region's partition by its exact ARN, path included.
func (ids *identities) find(ctx context.Context, region, arn string) (principal, bool) {
	if m := userOrRoleARN.FindStringSubmatch(arn); m != nil {
		if p, _ := ids.named(ctx, scope{m[2], region}, m[3] == "role", m[4]); p.arn == arn {
			return p, true
		}
	}
	return principal{}, false
}

// get is find for one that was there a moment ago, or when something was tied to it.
func (ids *identities) get(ctx context.Context, region, arn string) principal {
	p, found := ids.find(ctx, region, arn)
	if !found {
		abortOn(refuse("NoSuchEntity", "%s is no user or role.", arn))
	}
	return p
}

func (ids *identities) named(ctx context.Context, s scope, isRole bool, name string) (principal, bool) {
	kind := kindOf(isRole)
	answer, found := ids.moto.try(ctx, s, "iam", "Get"+kind, kind+"Name", name)
	e := answer.first("Get" + kind + "Result/" + kind)
	return principal{
		account: s.account, name: name, arn: e.text("Arn"), id: e.text(kind + "Id"), isRole: isRole,
		trust: policyText(e.text("AssumeRolePolicyDocument")), boundary: e.text("PermissionsBoundary/PermissionsBoundaryArn"),
	}, found
}

// kindOf is the word by which IAM's calls tell users from roles.
func kindOf(isRole bool) string {
	if isRole {
		return "Role"
	}
	return "User"
}

// policyText undoes the URL encoding in which IAM returns policies.
func policyText(document string) string {
	if text, err := url.PathUnescape(document); err == nil && !strings.HasPrefix(document, "{") {
		return text
	}
	return document
}
