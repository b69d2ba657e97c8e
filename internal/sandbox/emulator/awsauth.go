package emulator

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	authv1 "k8s.io/api/authentication/v1"
	"sigs.k8s.io/yaml"
)

// mapped finds a caller in the ConfigMap aws-auth, which a cluster heeds unless its authentication mode is API.
func (c *cluster) mapped(ctx context.Context, caller principal) (authv1.UserInfo, error) {
	var list struct {
		Items []struct{ Data map[string]string }
	}
	abortOn(c.plane.Admin.Call(ctx, http.MethodGet, "/api/v1/namespaces/kube-system/configmaps?fieldSelector=metadata.name%3Daws-auth", nil, &list))
	type row struct {
		RoleARN, UserARN, Username string
		Groups                     []string
	}
	key, arn := "mapUsers", caller.arn
	if caller.isRole {
		// A session's ARN has no path, so a row that gives the role's own never matches.
		key, arn = "mapRoles", scope{caller.account, c.scope.region}.arn("iam", "role", caller.name)
	}
	for _, item := range list.Items {
		var rows []row
		if err := yaml.Unmarshal([]byte(item.Data[key]), &rows); err != nil {
			return authv1.UserInfo{}, fmt.Errorf("%s of aws-auth: %w", key, err)
		}
		if i := slices.IndexFunc(rows, func(r row) bool { return cmp.Or(r.RoleARN, r.UserARN) == arn }); i >= 0 {
			return authv1.UserInfo{Username: caller.fill(cmp.Or(rows[i].Username, arn)), Groups: rows[i].Groups}, nil
		}
	}
	return authv1.UserInfo{}, fmt.Errorf("%s has no access entry, and aws-auth does not map %s", caller.arn, arn)
}
