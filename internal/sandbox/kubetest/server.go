package kubetest

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/process"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/supervisor"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/tools"
)

// program is the name under which a test's executable runs the control plane, so that a killed test leaves nothing behind.
const program = "gitops-bridge-control-plane"

func init() {
	if os.Args[0] == program {
		fmt.Fprintln(os.Stderr, supervisor.ServeControlPlane(os.Args[1]))
		os.Exit(1)
	}
}

// A Server is an API server, as its administrator sees it.
type Server struct {
	// Kubeconfig is the path of the administrator's kubeconfig, and KubeconfigText what it holds.
	Kubeconfig, KubeconfigText string

	bin string
	env []string
}

// Start starts a server that ends with the test. It skips the test under -short and, unless CI is true,
// where a prerequisite is missing.
func Start(t testing.TB) *Server {
	t.Helper()
	if testing.Short() {
		t.Skip("needs an API server")
	}
	cache, err := tools.UserCache(t.Output())
	require.NoError(t, err)
	path, err := cache.Kubernetes(t.Context())
	if _, missing := errors.AsType[*tools.MissingError](err); missing && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	require.NoError(t, err)
	self, err := os.Executable()
	require.NoError(t, err)

	dir := t.TempDir()
	s := &Server{bin: path[0], env: []string{"PATH=" + strings.Join(path, ":"), "HOME=" + dir}}
	var stderr bytes.Buffer
	cmd := &exec.Cmd{Path: self, Args: []string{program, filepath.Join(dir, "cluster")}, Env: s.env, Stderr: &stderr}
	_, err = cmd.StdinPipe()
	require.NoError(t, err)
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	records := filepath.Join(dir, "processes")
	require.NoError(t, process.Start(records, cmd))
	t.Cleanup(func() {
		require.NoError(t, process.Sweep(records))
		_ = cmd.Wait() // It was killed.
	})

	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatalf("the API server did not start: %v\n%s", cmd.Wait(), &stderr)
	}
	s.Kubeconfig = strings.TrimSuffix(line, "\n")
	text, err := os.ReadFile(s.Kubeconfig)
	require.NoError(t, err)
	s.KubeconfigText = string(text)
	return s
}

// Kubectl runs kubectl, and returns its standard output. An error has its standard error.
func (s *Server) Kubectl(ctx context.Context, args ...string) (string, error) {
	return s.run(ctx, "", "kubectl", args...)
}

// Helm is [Server.Kubectl] for helm.
func (s *Server) Helm(ctx context.Context, args ...string) (string, error) {
	return s.run(ctx, "", "helm", args...)
}

// Apply applies YAML or JSON manifests on the server's side.
func (s *Server) Apply(ctx context.Context, manifests string) error {
	_, err := s.run(ctx, manifests, "kubectl", "apply", "--server-side", "--filename=-")
	return err
}

// Get decodes into object the JSON that `kubectl get` gives for args.
func (s *Server) Get(ctx context.Context, object any, args ...string) error {
	text, err := s.Kubectl(ctx, append([]string{"get", "--output=json"}, args...)...)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(text), object)
}

func (s *Server) run(ctx context.Context, input, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, filepath.Join(s.bin, program), append([]string{"--kubeconfig", s.Kubeconfig}, args...)...)
	cmd.Env, cmd.Stdin, cmd.Stderr = s.env, strings.NewReader(input), &stderr
	stdout, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s %s: %w: %s", program, strings.Join(args, " "), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(stdout), err
}
