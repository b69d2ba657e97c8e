package front

import (
	"cmp"
	"net/http"
	"regexp"
	"strconv"
	"time"
)

var sessionName = regexp.MustCompile(`^[\w+=,.@-]{2,64}$`)

func (f *Front) serveSTS(w http.ResponseWriter, r *request) error {
	switch r.action {
	case "GetCallerIdentity":
		writeXML(w, http.StatusOK, "GetCallerIdentityResponse", struct {
			ARN     string `xml:"GetCallerIdentityResult>Arn"`
			UserID  string `xml:"GetCallerIdentityResult>UserId"`
			Account string `xml:"GetCallerIdentityResult>Account"`
		}{r.caller.callerARN(), r.caller.userID(), r.account})
		return nil
	case "AssumeRole":
		return f.assumeRole(w, r)
	}
	return refuse("InvalidAction", "The sandbox does not serve sts:%s.", r.action)
}

func (f *Front) assumeRole(w http.ResponseWriter, r *request) error {
	arn, session := r.params.Get("RoleArn"), r.params.Get("RoleSessionName")
	if !sessionName.MatchString(session) {
		return refuse("ValidationError", "roleSessionName %q must match %s", session, sessionName)
	}
	seconds, err := strconv.Atoi(cmp.Or(r.params.Get("DurationSeconds"), "3600"))
	if err != nil || seconds < 900 || r.caller.isRole && seconds > 3600 {
		return refuse("ValidationError", "DurationSeconds must be at least 900, and at most 3600 when one role assumes another.")
	}
	role, err := f.identities.find(r.Context(), r.region, arn)
	if err != nil && !refused(err) {
		return err
	}
	actions := []string{"sts:AssumeRole"}
	if r.params.Has("Tags.member.1.Key") {
		actions = append(actions, "sts:TagSession")
	}
	for _, action := range actions {
		// A role that does not exist trusts nobody, and AWS does not tell the two apart.
		allowed, err := role.trustsCaller(r, action)
		if err != nil {
			return err
		}
		if !allowed {
			return denied("User: %s is not authorized to perform: %s on resource: %s", r.caller.callerARN(), action, arn)
		}
	}
	role.session = session
	keys := f.identities.issue(role)
	writeXML(w, http.StatusOK, "AssumeRoleResponse", struct {
		AccessKeyID string `xml:"AssumeRoleResult>Credentials>AccessKeyId"`
		Secret      string `xml:"AssumeRoleResult>Credentials>SecretAccessKey"`
		Token       string `xml:"AssumeRoleResult>Credentials>SessionToken"`
		Expiration  string `xml:"AssumeRoleResult>Credentials>Expiration"`
		ARN         string `xml:"AssumeRoleResult>AssumedRoleUser>Arn"`
		ID          string `xml:"AssumeRoleResult>AssumedRoleUser>AssumedRoleId"`
	}{
		keys.AccessKeyID, keys.SecretAccessKey, keys.SessionToken,
		time.Now().Add(time.Duration(seconds) * time.Second).UTC().Format(time.RFC3339), role.callerARN(), role.userID(),
	})
	return nil
}
