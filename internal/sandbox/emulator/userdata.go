package emulator

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"regexp"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
	"sigs.k8s.io/yaml"
)

const (
	maxUserData      = 16 << 10
	windowsBootstrap = "Start-EKSBootstrap.ps1"
)

// joinSettings tell a node of its cluster. The tags are Bottlerocket's names, and the fields nodeadm's.
type joinSettings struct {
	Name                 string `toml:"cluster-name"`
	APIServerEndpoint    string `toml:"api-server"`
	CertificateAuthority string `toml:"cluster-certificate"`
	CIDR                 string `toml:"-"`
}

// kubeletSettings are those of the user data that decide which pods a node takes.
type kubeletSettings struct {
	MaxPods int               `toml:"max-pods"`
	Labels  map[string]string `toml:"node-labels" json:"-"`
}

// nodeSettings are what is read of user data.
type nodeSettings struct {
	joinSettings
	kubeletSettings
}

// maxPodsFlag is how a bootstrap script is given the limit.
var maxPodsFlag = regexp.MustCompile(`--max-pods=(\d+)`)

// readKubeletSettings finds nothing in user data that [cluster.checkUserData] refuses.
func readKubeletSettings(encoded string) kubeletSettings {
	data, _ := base64.StdEncoding.DecodeString(encoded)
	if s, err := readBottlerocket(data); err == nil {
		return s.kubeletSettings
	}
	s, err := readMultipart(data)
	if err != nil {
		_ = s.readNodeConfig(data)
	}
	if flag := maxPodsFlag.FindSubmatch(data); flag != nil {
		s.MaxPods, _ = strconv.Atoi(string(flag[1]))
	}
	return s.kubeletSettings
}

// checkUserData checks that EKS can merge a template's user data with its own. For a custom image it adds none.
func (c *cluster) checkUserData(amiType, encoded string) error {
	data, err := base64.StdEncoding.DecodeString(encoded)
	text := strings.TrimSpace(string(data))
	switch {
	case err != nil || len(data) > maxUserData:
		return invalid("User data must be in base64, and is limited to %d bytes.", maxUserData)
	case amiType == customAMI && !c.isJoinedBy(data):
		return invalid("The launch template has an image ID, so its user data must join the node to the cluster %s.", c.Name)
	case amiType == customAMI || text == "":
	case strings.HasPrefix(amiType, "BOTTLEROCKET"):
		if _, err := readBottlerocket(data); err != nil {
			return invalid("User data was not in the TOML format: %v", err)
		}
	case isWindows(amiType):
		if !isPowerShell(text) || strings.Contains(text, windowsBootstrap) {
			return invalid("User data must be within <powershell></powershell>, and must leave %s to EKS.", windowsBootstrap)
		}
	default:
		if _, err := readMultipart(data); err != nil {
			return invalid("User data was not in the MIME multipart format: %v", err)
		}
	}
	return nil
}

func (c *cluster) isJoinedBy(data []byte) bool {
	want := joinSettings{c.Name, c.Endpoint, base64.StdEncoding.EncodeToString(c.Authority.Data), cmp.Or(c.Network.CIDR, c.Network.IPv6CIDR)}
	if got, err := readBottlerocket(data); err == nil {
		got.CIDR = want.CIDR
		return got.joinSettings == want
	}
	// The scripts of Windows and Amazon Linux 2 ask EKS for whatever else they are not told.
	text := strings.TrimSpace(string(data))
	if isPowerShell(text) && strings.Contains(text, windowsBootstrap) || strings.Contains(text, "/etc/eks/bootstrap.sh") {
		return strings.Contains(text, c.Name)
	}
	got, err := readMultipart(data)
	if err != nil {
		err = got.readNodeConfig(data)
	}
	return err == nil && got.joinSettings == want
}

func isPowerShell(text string) bool {
	return strings.HasPrefix(text, "<powershell>") && strings.Count(text, "</powershell>") == 1
}

func readBottlerocket(data []byte) (nodeSettings, error) {
	var document struct {
		Settings struct{ Kubernetes nodeSettings }
	}
	err := toml.Unmarshal(data, &document)
	return document.Settings.Kubernetes, err
}

// readMultipart merges the NodeConfigs among the parts.
func readMultipart(data []byte) (s nodeSettings, err error) {
	message, err := mail.ReadMessage(bytes.NewReader(data))
	if err != nil {
		return s, err
	}
	_, params, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	if err != nil {
		return s, err
	}
	for parts := multipart.NewReader(message.Body, params["boundary"]); ; {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // A wrapped one means that the closing boundary is missing.
			return s, nil
		} else if err != nil {
			return s, err
		}
		body, err := io.ReadAll(part)
		if err == nil && strings.HasPrefix(part.Header.Get("Content-Type"), "application/node.eks.aws") {
			err = s.readNodeConfig(body)
		}
		if err != nil {
			return s, err
		}
	}
}

func (s *nodeSettings) readNodeConfig(data []byte) error {
	var config struct {
		APIVersion, Kind string
		Spec             struct {
			Cluster *joinSettings
			Kubelet struct{ Config *kubeletSettings }
		}
	}
	config.Spec.Cluster, config.Spec.Kubelet.Config = &s.joinSettings, &s.kubeletSettings
	if err := yaml.Unmarshal(data, &config); err != nil {
		return err
	}
	if config.APIVersion != "node.eks.aws/v1alpha1" || config.Kind != "NodeConfig" {
		return errors.New("a part for nodeadm is not a NodeConfig of node.eks.aws/v1alpha1")
	}
	return nil
}
