package supervisor

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"path/filepath"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/atomicfile"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/emulator"
)

// podEnvironment returns the variables by which a new pod of a service account would get its role. They hold no key.
func (s *supervisor) podEnvironment(c *controlPlane, in serviceAccountRef) (map[string]string, error) {
	env := map[string]string{"AWS_ENDPOINT_URL": s.endpoints.AWS}
	pod, err := s.emulator.AdmitPod(c.services.ctx, in.Cluster, in.Namespace, in.ServiceAccount, s.endpoints.AWS)
	if err != nil || pod.Token == "" {
		return env, err
	}
	c.stsOnce.Do(func() {
		c.stsEnv, c.stsErr = interceptSTS(c.services.ctx, emulator.STSHost(in.Cluster.Region), s.emulator, filepath.Join(c.services.dir, "sts.crt"))
	})
	maps.Copy(env, c.stsEnv)
	maps.Copy(env, pod.Env)
	env[pod.TokenVariable] = filepath.Join(c.services.dir, in.Namespace+"_"+in.ServiceAccount+".token")
	// An earlier pod may be reading the file.
	return env, errors.Join(c.stsErr, atomicfile.Write(env[pod.TokenVariable], []byte(pod.Token), 0o600))
}

// interceptSTS returns the variables that make a program's calls to host end at handler, through a proxy of its own.
// Argo CD needs them: its AWS SDK is version 1, which ignores AWS_ENDPOINT_URL.
func interceptSTS(ctx context.Context, host string, handler http.Handler, certificateFile string) (map[string]string, error) {
	proxy, err := intercept(ctx, handler, certificateFile)
	if err != nil {
		return nil, err
	}
	address, err := serveOnLoopback(ctx, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Host == host+":443" {
			proxy.ServeHTTP(w, r)
		} else {
			refuse(w, r)
		}
	}))
	return map[string]string{"HTTPS_PROXY": address, "https_proxy": address, "AWS_CA_BUNDLE": certificateFile}, err
}
