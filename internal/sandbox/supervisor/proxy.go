package supervisor

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
)

// Refusal is in the error of a program that tried to reach another host over HTTP.
const Refusal = "the sandbox reaches no other host"

// ProxyEnv returns the variables that send every connection for another host to the refusing proxy.
func (e Endpoints) ProxyEnv() map[string]string {
	env := map[string]string{}
	for name, value := range map[string]string{
		"HTTP_PROXY":  "http://" + e.Proxy,
		"HTTPS_PROXY": "http://" + e.Proxy,
		// Argo CD's SSH client heeds only this one, and only in this scheme.
		"ALL_PROXY": "socks5://" + e.Proxy,
		"NO_PROXY":  loopback + ",localhost",
	} {
		env[name], env[strings.ToLower(name)] = value, value
	}
	return env
}

// confine puts this process, and all that it starts, behind a refusing proxy, whose address it returns.
func confine(ctx context.Context) (string, error) {
	proxy, err := serveProxy(ctx)
	for name, value := range (Endpoints{Proxy: proxy}).ProxyEnv() {
		err = errors.Join(err, os.Setenv(name, value))
	}
	return proxy, err
}

// serveProxy refuses every connection until ctx ends, and returns its host and port.
func serveProxy(ctx context.Context) (string, error) {
	listener, err := net.Listen("tcp", loopbackAddress(0))
	if err != nil {
		return "", err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go refuseConn(conn)
		}
	}()
	return listener.Addr().String(), nil
}

func refuseConn(conn net.Conn) {
	defer func() { _ = conn.Close() }()
	_, _ = conn.Read(make([]byte, 64<<10)) // To close with the request unread would reset the connection.
	writeRefusal(conn)
}

// writeRefusal says why in the status line, which is all that a client shows of a failed CONNECT, and in the
// body, which is all that a registry's client shows.
func writeRefusal(conn net.Conn) {
	const body = `{"errors": [{"code": "DENIED", "message": "` + Refusal + `"}]}`
	_, _ = fmt.Fprintf(conn, "HTTP/1.1 403 %s\r\nContent-Length: %d\r\nConnection: close\r\n\r\n%s", Refusal, len(body), body)
}
