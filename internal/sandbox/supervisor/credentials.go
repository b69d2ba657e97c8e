package supervisor

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"

	"sigs.k8s.io/yaml"
)

// selfSigned returns, in PEM, a certificate for loopback and hosts that is its own authority, and its key.
func selfSigned(hosts ...string) (certificate, key []byte, err error) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "kubernetes"},
		DNSNames:    hosts,
		IPAddresses: []net.IP{net.ParseIP(loopback)},
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    time.Now().AddDate(1, 0, 0),
		KeyUsage:    x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		IsCA:        true, BasicConstraintsValid: true,
	}
	if certificate, err = x509.CreateCertificate(rand.Reader, template, template, private.Public(), private); err != nil {
		return nil, nil, err
	}
	key, err = x509.MarshalECPrivateKey(private)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: key}), err
}

// kubeconfig returns a kubeconfig with one context. certificate and token may be empty.
func kubeconfig(name, server string, certificate []byte, token string) ([]byte, error) {
	type cluster struct {
		Server      string `json:"server"`
		Certificate []byte `json:"certificate-authority-data,omitempty"`
	}
	type user struct {
		Token string `json:"token,omitempty"`
	}
	type context struct {
		Cluster string `json:"cluster"`
		User    string `json:"user"`
	}
	type named struct {
		Name    string   `json:"name"`
		Cluster *cluster `json:"cluster,omitempty"`
		User    *user    `json:"user,omitempty"`
		Context *context `json:"context,omitempty"`
	}
	return yaml.Marshal(struct {
		APIVersion     string  `json:"apiVersion"`
		Kind           string  `json:"kind"`
		Clusters       []named `json:"clusters"`
		Users          []named `json:"users"`
		Contexts       []named `json:"contexts"`
		CurrentContext string  `json:"current-context"`
	}{
		"v1", "Config",
		[]named{{Name: name, Cluster: &cluster{server, certificate}}},
		[]named{{Name: name, User: &user{token}}},
		[]named{{Name: name, Context: &context{name, name}}},
		name,
	})
}
