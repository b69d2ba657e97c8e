package supervisor

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"os"

	"k8s.io/client-go/util/cert"
)

// intercept returns a proxy that ends every request at handler, whichever host it is for.
// Its clients must trust the certificate authority that it writes to authorityFile.
func intercept(ctx context.Context, handler http.Handler, authorityFile string) (http.Handler, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	authority, err := cert.NewSelfSignedCACert(cert.Config{CommonName: "gitops-bridge sandbox"}, key)
	if err != nil {
		return nil, err
	}
	listener, err := tls.Listen("tcp", loopbackAddress(0), &tls.Config{GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		host := &x509.Certificate{DNSNames: []string{hello.ServerName}, NotBefore: authority.NotBefore, NotAfter: authority.NotAfter}
		if hello.ServerName == "" {
			host.DNSNames = []string{"localhost"}
		}
		signed, err := x509.CreateCertificate(rand.Reader, host, authority, key.Public(), key)
		return &tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key}, err
	}})
	if err != nil {
		return nil, err
	}
	serveUntil(ctx, listener, handler)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect {
			connectTo(w, listener)
		} else {
			handler.ServeHTTP(w, r)
		}
	}), os.WriteFile(authorityFile, pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: authority.Raw}), 0o600)
}

// connectTo grants a CONNECT with a tunnel to listener. It reports no error: the client sees its connection close.
func connectTo(w http.ResponseWriter, listener net.Listener) {
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer func() { _ = client.Close() }()
	server, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		return
	}
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}

// refuse answers as the refusing proxy does.
func refuse(w http.ResponseWriter, _ *http.Request) {
	if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
		writeRefusal(conn)
		_ = conn.Close()
	}
}
