package supervisor

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/process"
)

// ServeControlPlane runs one control plane in dir, with no AWS around it, until standard input closes.
// Once it is ready it prints a line: the path of the administrator's kubeconfig. The process must lead its session.
func ServeControlPlane(dir string) error {
	defer process.KillSession(os.Getpid())
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()
	if _, err := confine(ctx); err != nil {
		return err
	}
	rejectTokens := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"apiVersion": "authentication.k8s.io/v1", "kind": "TokenReview"}`)
	})
	c := newControlPlane(ctx, dir)
	if err := c.start("bare", "https://kubernetes.default.svc", rejectTokens); err != nil {
		return err
	}
	fmt.Println(c.kubeconfigFile)
	<-c.services.ctx.Done()
	return context.Cause(c.services.ctx)
}
