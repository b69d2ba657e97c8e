package supervisor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"sync"
	"syscall"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/awsplugin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/emulator"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/jsonhttp"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/process"
)

// Program is the name under which the running executable becomes the supervisor.
const Program = "gitops-bridge-sandbox"

// Tethered is the argument, after the folder, that ends the supervisor when its standard input closes.
const Tethered = "--tethered"

type supervisor struct {
	// ctx ends every control plane.
	ctx       context.Context
	dir       Dir
	endpoints Endpoints
	emulator  *emulator.Emulator

	mu       sync.Mutex
	clusters map[emulator.ClusterRef]*controlPlane
}

// Serve runs the supervisor of the sandbox in the folder args[0]. The process must lead its session.
func Serve(args []string) error {
	if len(args) == 0 {
		return errors.New("only `gitops-bridge sandbox up` can start the supervisor")
	}
	defer process.KillSession(os.Getpid())
	signalled, ignore := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer ignore()
	ctx, stop := context.WithCancelCause(signalled)
	defer stop(nil)
	if len(args) > 1 && args[1] == Tethered {
		go func() {
			_, _ = io.Copy(io.Discard, os.Stdin)
			stop(errors.New("the process that started the sandbox has ended"))
		}()
	}

	s := &supervisor{ctx: ctx, dir: Dir(args[0]), clusters: map[emulator.ClusterRef]*controlPlane{}}
	var err error
	if s.endpoints.Proxy, err = confine(ctx); err != nil {
		return err
	}
	if err := awsplugin.ServePool(ctx); err != nil {
		return err
	}
	moto, err := s.startMoto(ctx, stop)
	if err != nil {
		return err
	}
	s.emulator = emulator.New(emulator.Options{Moto: moto, StartControlPlane: s.startControlPlane})
	if s.endpoints.AWS, err = serveOnLoopback(ctx, s.emulator); err != nil {
		return err
	}

	// Only the sandbox's owner can open this socket, and it opens last: to answer is to be ready.
	listener, err := net.Listen("unix", socketPath(os.TempDir()))
	if err != nil {
		return err
	}
	go func() { stop(http.Serve(listener, s.controlHandler())) }()
	<-ctx.Done()
	return context.Cause(ctx)
}

// startMoto starts moto. Its state is in memory, so when it dies the whole sandbox must.
func (s *supervisor) startMoto(ctx context.Context, stop context.CancelCauseFunc) (*url.URL, error) {
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	moto := exec.CommandContext(ctx, "moto_server", "--host", loopback, "--port", strconv.Itoa(port))
	moto.Env = append(moto.Environ(), "MOTO_IAM_LOAD_MANAGED_POLICIES=true")
	go func() { stop(runService(moto, s.dir.Log("moto"))) }()
	return &url.URL{Scheme: "http", Host: loopbackAddress(port)}, waitUntilReady(ctx, "moto", portProbe(port))
}

func (s *supervisor) controlHandler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /endpoints", jsonhttp.Handler(func(context.Context, struct{}) (Endpoints, error) { return s.endpoints, nil }))
	mux.Handle("POST /argocd", s.clusterHandler(func(c *controlPlane, in serviceAccountRef) (any, error) { return nil, s.startArgoCD(c, in) }))
	mux.Handle("POST /pod", s.clusterHandler(func(c *controlPlane, in serviceAccountRef) (any, error) { return s.podEnvironment(c, in) }))
	return mux
}

// clusterHandler serves a request about a namespace or a service account in a running cluster.
func (s *supervisor) clusterHandler(serve func(*controlPlane, serviceAccountRef) (any, error)) http.HandlerFunc {
	return jsonhttp.Handler(func(_ context.Context, in serviceAccountRef) (any, error) {
		s.mu.Lock()
		cluster := s.clusters[in.Cluster]
		s.mu.Unlock()
		if cluster == nil || cluster.services.ctx.Err() != nil {
			return nil, fmt.Errorf("the sandbox has no cluster %s in %s", in.Cluster.Name, in.Cluster.Region)
		}
		return serve(cluster, in)
	})
}
