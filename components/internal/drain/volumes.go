package drain

import (
	"cmp"
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var persistentVolumes = kind{"", "persistentvolumes", []string{"v1"}}

// retainVolumes keeps CSI drivers from deleting any volume, and describes each. A claim can go at any point of
// a destroy: with an evicted pod that owns it, with an Application, or with a Helm release.
func (a *apiServer) retainVolumes(ctx context.Context) ([]string, error) {
	volumes, err := a.list(ctx, metav1.ListOptions{}, persistentVolumes)
	if err != nil {
		return nil, err
	}
	var lines []string
	for _, v := range volumes {
		const policy = "persistentVolumeReclaimPolicy"
		if v.text("spec", policy) != "Retain" {
			if err := v.patch(ctx, "Retain", "spec", policy); err != nil {
				return nil, err
			}
		}
		lines = append(lines, describeVolume(v))
	}
	return lines, nil
}

func describeVolume(v object) string {
	id := cmp.Or(v.text("spec", "csi", "volumeHandle"), v.text("spec", "awsElasticBlockStore", "volumeID"), v.GetName())
	line := fmt.Sprintf("%s (%s)", id, v.text("spec", "capacity", "storage"))
	if claim := v.text("spec", "claimRef", "name"); claim != "" {
		line += " of claim " + v.text("spec", "claimRef", "namespace") + "/" + claim
	}
	if v.text("spec", "local", "path")+v.text("spec", "hostPath", "path") != "" {
		line += ", which is on a node's own disk and is LOST with the node"
	}
	return line
}
