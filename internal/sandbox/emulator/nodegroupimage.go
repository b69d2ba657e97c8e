package emulator

import (
	"encoding/json"
	"net/http"
	"regexp"
)

// defaultEBSKey is that of an account which has chosen none.
func (*Emulator) defaultEBSKey(*request) (any, error) {
	return struct {
		Key string `xml:"kmsKeyId"`
	}{"alias/aws/ebs"}, nil
}

// releaseParameters are AWS's public parameters for its node images, with the release that a new group gets here.
var releaseParameters = map[*regexp.Regexp]string{
	regexp.MustCompile(`^/aws/service/eks/optimized-ami/(1\.\d+)/amazon-linux-2023/\w+/\w+/recommended/release_version$`): "${1}.0-20260101",
	regexp.MustCompile(`^/aws/service/bottlerocket/aws-k8s-1\.\d+(-nvidia)?/\w+/latest/image_version$`):                   "1.50.0-00000000",
	regexp.MustCompile(`^/aws/service/ami-windows-latest/Windows_Server-\d+-English-\w+-EKS_Optimized-(1\.\d+)$`):         `{"release_version": "${1}-2026.01.01"}`,
}

// getParameter answers for the node images, which moto lacks.
func getParameter(m *moto, r *request) (*http.Response, []byte) {
	name := r.params.Get("Name")
	for pattern, release := range releaseParameters {
		if pattern.MatchString(name) {
			body, _ := json.Marshal(answer{"Parameter": answer{"Name": name, "Type": "String", "Value": pattern.ReplaceAllString(name, release), "Version": 1}}) // Text always encodes.
			return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"application/x-amz-json-1.1"}}}, body
		}
	}
	return m.forward(r)
}
