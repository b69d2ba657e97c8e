package emulator

import (
	"cmp"
	"encoding/xml"
	"maps"
	"net/http"
	"regexp"
	"strconv"
	"time"
)

var sessionName = regexp.MustCompile(`^[\w+=,.@-]{2,64}$`)

func (em *Emulator) serveSTS(w http.ResponseWriter, r *request) error {
	switch r.action {
	case "GetCallerIdentity":
		writeXML(w, http.StatusOK, "GetCallerIdentityResponse", struct {
			ARN     string `xml:"GetCallerIdentityResult>Arn"`
			UserID  string `xml:"GetCallerIdentityResult>UserId"`
			Account string `xml:"GetCallerIdentityResult>Account"`
		}{r.caller.callerARN(), r.caller.userID(), r.account})
		return nil
	case "AssumeRole":
		return em.startSession(w, r, em.assumeRole)
	case "AssumeRoleWithWebIdentity":
		return em.startSession(w, r, em.assumeRoleWithWebIdentity)
	}
	return refuse("InvalidAction", "The sandbox does not serve sts:%s.", r.action)
}

// startSession answers with keys to the role that assume grants.
func (em *Emulator) startSession(w http.ResponseWriter, r *request, assume func(*request) (principal, error)) error {
	session := r.params.Get("RoleSessionName")
	if !sessionName.MatchString(session) {
		return refuse("ValidationError", "roleSessionName %q must match %s", session, sessionName)
	}
	seconds, err := strconv.Atoi(cmp.Or(r.params.Get("DurationSeconds"), "3600"))
	if err != nil || seconds < 900 || r.caller.isRole && seconds > 3600 {
		return refuse("ValidationError", "DurationSeconds must be at least 900, and at most 3600 when one role assumes another.")
	}
	role, err := assume(r)
	if err != nil {
		return err
	}
	role.session = session
	keys := em.identities.issue(role)
	type result struct {
		XMLName     xml.Name
		AccessKeyID string `xml:"Credentials>AccessKeyId"`
		Secret      string `xml:"Credentials>SecretAccessKey"`
		Token       string `xml:"Credentials>SessionToken"`
		Expiration  string `xml:"Credentials>Expiration"`
		ARN         string `xml:"AssumedRoleUser>Arn"`
		ID          string `xml:"AssumedRoleUser>AssumedRoleId"`
	}
	writeXML(w, http.StatusOK, r.action+"Response", struct{ Result result }{result{
		xml.Name{Local: r.action + "Result"}, keys.AccessKeyID, keys.SecretAccessKey, keys.SessionToken,
		expiry(time.Duration(seconds) * time.Second), role.callerARN(), role.userID(),
	}})
	return nil
}

func expiry(after time.Duration) string { return time.Now().Add(after).UTC().Format(time.RFC3339) }

func (em *Emulator) assumeRole(r *request) (principal, error) {
	// A role that does not exist trusts nobody, and AWS does not tell the two apart.
	role, _ := em.identities.find(r.Context(), r.region, r.params.Get("RoleArn"))
	role.tags, role.transitive = r.sessionTags()
	known := facts{
		"aws:PrincipalArn":     r.caller.arn,
		"aws:PrincipalAccount": r.account,
		"aws:ResourceAccount":  role.account,
		"aws:userid":           r.caller.userID(),
		"sts:ExternalId":       r.params.Get("ExternalId"),
		"sts:RoleSessionName":  r.params.Get("RoleSessionName"),
	}
	known.addTags("aws:PrincipalTag", r.caller.tags)
	known.addTags("aws:RequestTag", role.tags)
	if err := em.authorize(r, "sts:AssumeRole", role, known); err != nil || len(role.tags) == 0 {
		return role, err
	}
	return role, em.authorize(r, "sts:TagSession", role, known)
}

// sessionTags returns the tags that a new session gets: those asked for, and the caller's transitive ones.
func (r *request) sessionTags() (tags, transitive map[string]string) {
	tags, transitive = map[string]string{}, map[string]string{}
	for _, member := range r.members("Tags.member.", ".Key") {
		tags[r.params.Get(member+".Key")] = r.params.Get(member + ".Value")
	}
	for _, key := range r.list("TransitiveTagKeys.member.") {
		transitive[key] = tags[key]
	}
	maps.Copy(tags, r.caller.transitive)
	maps.Copy(transitive, r.caller.transitive)
	return tags, transitive
}
