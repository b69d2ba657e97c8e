package argocd

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestAdoptionReportsWhatWouldBeLostOrChanged(t *testing.T) {
	type keys = map[string]string
	live := &liveSecret{
		ObjectMeta: metav1.ObjectMeta{
			Labels: keys{"enable_keda": "false", "enable_cert_manager": "true", "environment": "dev"},
			Annotations: keys{
				"workload_repo_url": "u", "old": "1", "moved": "1", "same": "1",
				"kubectl.kubernetes.io/last-applied-configuration": "hunter2",
			},
		},
		Data: map[string][]byte{"name": []byte("a"), "config": []byte("hunter2"), "shard": []byte("1")},
	}
	d := (&Adoption{Accept: []string{"old", "moved"}}).compare(live, content{
		labels:      keys{"environment": "prod"},
		annotations: keys{"moved": "2", "same": "1", "new": "1"},
		data:        keys{"name": "a", "config": "{}"},
	})
	assert.Equal(t, []string{
		"labels.enable_cert_manager would be lost; turn on addons.cert-manager, or add it to labels",
		`labels.environment would change from "dev" to "prod"`,
		"annotations.workload_repo_url would be lost; set gitops.repos.workload",
		"data.shard would be lost; set gitops.secret.shard",
	}, d.refused)
	assert.Equal(t, []string{"annotations.new"}, d.added)
	assert.Equal(t, map[string]map[string]*string{"labels": {}, "annotations": {"old": nil}, "data": {}}, d.dropped)

	assert.Empty(t, (&Adoption{}).compare(live, content{}).refused, "what a preview does not know is not lost")
}

func TestSpellingsOfOneServerAreOneServer(t *testing.T) {
	for _, server := range []string{"https://AB.example/", "https://ab.example:443", "https://ab.example"} {
		assert.Equal(t, "https://ab.example", serverKey(server))
	}
	assert.NotEqual(t, serverKey("https://rancher.example/k8s/A"), serverKey("https://rancher.example/k8s/a"))
}

func TestACertificateAuthorityIsEncodedOnce(t *testing.T) {
	const pem = "-----BEGIN CERTIFICATE-----\nYQ==\n-----END CERTIFICATE-----\n"
	for _, given := range []string{pem, "LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCllRPT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=\n"} {
		ca, err := certificates(given)
		assert.NoError(t, err)
		assert.Equal(t, pem, string(ca))
	}
	_, err := certificates("YQ==")
	assert.ErrorContains(t, err, "neither PEM")
}
