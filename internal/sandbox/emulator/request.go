package emulator

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

// scope is where a call acts.
type scope struct{ account, region string }

// request is a call to AWS, read whole.
type request struct {
	*http.Request
	scope
	caller          principal
	service, action string
	body            []byte
	// params holds the form, or the top-level strings of a JSON body.
	params url.Values
}

type requestKey struct{}

// credentialScope matches SigV4's key/date/region/service.
var credentialScope = regexp.MustCompile(`([^/= ]+)/\d{8}/([^/]+)/([^/]+)/aws4_request`)

// read fills in what the HTTP request says. The service comes first, so that an error can be put in its protocol.
func (r *request) read(ids *identities) (err error) {
	var key string
	if m := credentialScope.FindStringSubmatch(r.Header.Get("Authorization") + r.params.Get("X-Amz-Credential")); m != nil {
		key, r.region, r.service = m[1], m[2], m[3]
	}
	if r.body, err = io.ReadAll(r.Body); err != nil {
		return err
	}
	switch err := r.readParams(); {
	case err != nil:
		return refuse("MalformedInput", "%v", err)
	// These are unsigned. moto would answer them with keys that the emulator does not know.
	case strings.HasPrefix(r.action, "AssumeRoleWith"):
		r.service = "sts"
	case r.service == "":
		r.account = DefaultAccount
	default:
		r.caller = ids.caller(r.Context(), key, r.region)
		r.account = r.caller.account
	}
	return nil
}

func (r *request) readParams() (err error) {
	switch target := r.Header.Get("X-Amz-Target"); {
	case target != "":
		r.action = target[strings.LastIndex(target, ".")+1:]
		var fields map[string]any
		err = json.Unmarshal(r.body, &fields)
		for name, value := range fields {
			if text, ok := value.(string); ok {
				r.params.Set(name, text)
			}
		}
		return err
	case r.service != "s3" && r.service != "eks" && strings.HasPrefix(r.Header.Get("Content-Type"), formType):
		r.params, err = url.ParseQuery(string(r.body))
	}
	r.action = r.params.Get("Action")
	return err
}

// members returns the names of a query's list: prefix and each number from 1 that has the field suffix.
func (r *request) members(prefix, suffix string) (names []string) {
	for i := 1; r.params.Has(prefix + strconv.Itoa(i) + suffix); i++ {
		names = append(names, prefix+strconv.Itoa(i))
	}
	return names
}

// list returns a query's list of texts.
func (r *request) list(prefix string) (values []string) {
	for _, name := range r.members(prefix, "") {
		values = append(values, r.params.Get(name))
	}
	return values
}

// filter returns the values of one of an EC2 query's filters.
func (r *request) filter(name string) []string {
	for _, filter := range r.members("Filter.", ".Name") {
		if r.params.Get(filter+".Name") == name {
			return r.list(filter + ".Value.")
		}
	}
	return nil
}

// decode reads a JSON body over v, so what v holds already serves as the defaults.
func (r *request) decode(v any) {
	if err := json.Unmarshal(r.body, v); err != nil {
		abortOn(invalid("The request is malformed: %v", err))
	}
}
