package sandbox

import (
	"errors"
	"net/netip"
	"net/url"
	"path"
	"slices"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
)

// adaptHub points a spoke at the sandbox's own stack for its hub. It returns who the hub lets register, if the project says.
func adaptHub(files *workCopy, projectDir string, spoke *project.Stack) (registrants []string, err error) {
	named := spoke.Spec.GitOps.Hub
	if onLoopback(named.Server) {
		return named.SpokeDeployers, nil
	}
	// A stack of the sandbox needs no file, so its name is enough.
	name := path.Base(named.Stack)
	if hub, err := findHub(projectDir, spoke); err == nil {
		name, registrants = hub.Config.Stack, hub.Spec.GitOps.SpokeDeployers
		if len(registrants) == 0 {
			registrants = hub.Spec.Cluster.Deployers
		}
	} else if named.Stack == "" {
		// The program runs in this process, where no proxy would keep it from the real server.
		return nil, err
	}
	// A lower layer may have described the real hub. Its ranges are all that can stand beside a stack.
	for key := range asObject(asObject(spoke.Settings["gitops"])["hub"]) {
		if key != "cidrs" {
			err = errors.Join(err, files.set("gitops.hub."+key, nil))
		}
	}
	// A file backend has one organization, of this name.
	return registrants, errors.Join(err, files.set("gitops.hub.stack", "organization/"+files.projectName+"/"+name))
}

func onLoopback(server string) bool {
	u, err := url.Parse(server)
	if err != nil {
		return false
	}
	address, err := netip.ParseAddrPort(u.Host)
	return err == nil && address.Addr().IsLoopback()
}

// preferring returns a spoke's deployers with those first whom its hub lets register. A spoke that lists none gets the hub's.
func preferring(registrants, deployers []string) []string {
	if len(deployers) == 0 {
		return registrants
	}
	both := slices.DeleteFunc(slices.Clone(deployers), func(arn string) bool { return !slices.Contains(registrants, arn) })
	return append(both, deployers...)
}
