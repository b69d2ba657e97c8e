package emulator

import (
	"bytes"
	"context"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
)

const formType = "application/x-www-form-urlencoded"

var (
	queryVersions = map[string]string{"ec2": "2016-11-15", "iam": "2010-05-08"}
	jsonTargets   = map[string]string{"kms": "TrentService", "logs": "Logs_20140328", "sqs": "AmazonSQS", "events": "AWSEvents"}
)

// moto is a client of the moto server behind the emulator. When that fails, the call being served is aborted.
type moto struct {
	url    *url.URL
	client *http.Client
	// turn keeps calls apart: moto's threads share their state with no lock.
	turn sync.Mutex
}

func newMoto(u *url.URL) *moto {
	return &moto{url: u, client: &http.Client{
		// With no proxy from the environment, and no redirects, a call can go nowhere but to moto.
		Transport:     &http.Transport{DisableCompression: true, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

func (m *moto) send(req *http.Request, account string) (*http.Response, []byte) {
	req.Header.Set("X-Moto-Account-Id", account)
	// A long poll would hold up everyone.
	if req.Header.Get("X-Amz-Target") != "AmazonSQS.ReceiveMessage" {
		m.turn.Lock()
		defer m.turn.Unlock()
	}
	resp, err := m.client.Do(req)
	abortOn(err)
	defer func() { _ = resp.Body.Close() }()
	answer, err := io.ReadAll(resp.Body)
	abortOn(err)
	return resp, answer
}

// forward sends a client's request as it came. The Host stays, since queue URLs are made of it.
func (m *moto) forward(r *request) (*http.Response, []byte) {
	target := *r.URL
	target.Scheme, target.Host = m.url.Scheme, m.url.Host
	req, err := http.NewRequestWithContext(r.Context(), r.Method, target.String(), bytes.NewReader(r.body))
	abortOn(err)
	req.Host, req.Header = r.Host, r.Header.Clone()
	req.Header.Del("Expect")
	return m.send(req, r.account)
}

// post makes a call of the emulator's own. The Authorization header only tells moto where it goes.
func (m *moto) post(ctx context.Context, s scope, service string, header http.Header, body []byte) (answer []byte, ok bool) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, m.url.String(), bytes.NewReader(body))
	abortOn(err)
	req.Header = header
	req.Header.Set("Authorization", fmt.Sprintf("AWS4-HMAC-SHA256 Credential=emulator/20000101/%s/%s/aws4_request, SignedHeaders=host, Signature=0", s.region, service))
	resp, answer := m.send(req, s.account)
	if resp.StatusCode >= http.StatusInternalServerError {
		abortOn(fmt.Errorf("moto's %s answered %s", service, resp.Status))
	}
	return answer, resp.StatusCode == http.StatusOK
}

// try calls EC2 or IAM with parameters given as name, value, name, value. It returns false for a refusal.
func (m *moto) try(ctx context.Context, s scope, service, action string, params ...string) (element, bool) {
	form := url.Values{"Action": {action}, "Version": {queryVersions[service]}}
	for pair := range slices.Chunk(params, 2) {
		form.Set(pair[0], pair[1])
	}
	answer, ok := m.post(ctx, s, service, http.Header{"Content-Type": {formType}}, []byte(form.Encode()))
	return parseXML(answer), ok
}

// query is try for a call whose refusal is that of the call being served.
func (m *moto) query(ctx context.Context, s scope, service, action string, params ...string) element {
	root, ok := m.try(ctx, s, service, action, params...)
	if !ok {
		e := append(root.all("Errors/Error"), root.first("Error"))[0]
		abortOn(refuse(e.text("Code"), "%s", e.text("Message")))
	}
	return root
}

// call calls a service that speaks JSON, and returns its refusal, if any.
func (m *moto) call(ctx context.Context, s scope, service, action string, in answer, out any) error {
	body, err := json.Marshal(in)
	abortOn(err)
	header := http.Header{"Content-Type": {"application/x-amz-json-1.1"}, "X-Amz-Target": {jsonTargets[service] + "." + action}}
	body, ok := m.post(ctx, s, service, header, body)
	if !ok {
		refusal := &apiError{status: http.StatusBadRequest}
		abortOn(json.Unmarshal(body, refusal))
		return refusal
	}
	if out != nil {
		abortOn(json.Unmarshal(body, out))
	}
	return nil
}

// element is a piece of an XML answer. Paths are element names joined by "/".
type element struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

func parseXML(answer []byte) (root element) {
	abortOn(xml.Unmarshal(answer, &root))
	return root
}

func (e element) all(path string) []element {
	name, rest, deeper := strings.Cut(path, "/")
	var found []element
	for _, child := range e.Children {
		switch {
		case child.XMLName.Local != name:
		case deeper:
			found = append(found, child.all(rest)...)
		default:
			found = append(found, child)
		}
	}
	return found
}

// first returns an empty element if there is none.
func (e element) first(path string) element { return append(e.all(path), element{})[0] }

func (e element) text(path string) string { return strings.TrimSpace(e.first(path).Text) }

func (e element) texts(path string) []string {
	var texts []string
	for _, found := range e.all(path) {
		texts = append(texts, strings.TrimSpace(found.Text))
	}
	return texts
}
