package emulator

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

// answer is the top level of an EKS response.
type answer map[string]any

// eksCall is a request to EKS.
type eksCall struct {
	*request
	// cluster is the one that the path names, if it names one.
	cluster *cluster
	// subject is what the journal calls the thing changed. A call that creates something sets it.
	subject string
}

func (em *Emulator) eksRoutes() *http.ServeMux {
	const (
		groups   = "/clusters/{cluster}/node-groups"
		addons   = "/clusters/{cluster}/addons"
		profiles = "/clusters/{cluster}/fargate-profiles"
		entries  = "/clusters/{cluster}/access-entries"
		policies = entries + "/{name}/access-policies"
		pods     = "/clusters/{cluster}/pod-identity-associations"
	)
	mux := http.NewServeMux()
	for _, op := range []struct {
		action, pattern string
		serve           func(*eksCall) (answer, error)
	}{
		{"CreateCluster", "POST /clusters", em.createCluster},
		{"ListClusters", "GET /clusters", em.listClusters},
		{"DescribeCluster", "GET /clusters/{cluster}", describeCluster},
		{"DeleteCluster", "DELETE /clusters/{cluster}", em.deleteCluster},
		{"UpdateClusterVersion", "POST /clusters/{cluster}/updates", updateClusterVersion},
		{"UpdateClusterConfig", "POST /clusters/{cluster}/update-config", em.updateClusterConfig},
		{"AssociateEncryptionConfig", "POST /clusters/{cluster}/encryption-config/associate", em.associateEncryption},
		{"DescribeUpdate", "GET /clusters/{cluster}/updates/{name}", describeUpdate},
		{"DescribeClusterVersions", "GET /cluster-versions", describeClusterVersions},

		{"CreateNodegroup", "POST " + groups, em.createNodeGroup},
		{"ListNodegroups", "GET " + groups, listNodeGroups},
		{"DescribeNodegroup", "GET " + groups + "/{name}", onNodeGroup(describeNodeGroup)},
		{"DeleteNodegroup", "DELETE " + groups + "/{name}", onNodeGroup(deleteNodeGroup)},
		{"UpdateNodegroupConfig", "POST " + groups + "/{name}/update-config", onNodeGroup(updateNodeGroupConfig)},
		{"UpdateNodegroupVersion", "POST " + groups + "/{name}/update-version", onNodeGroup(em.updateNodeGroupVersion)},

		{"CreateFargateProfile", "POST " + profiles, em.createFargateProfile},
		{"ListFargateProfiles", "GET " + profiles, listFargateProfiles},
		{"DescribeFargateProfile", "GET " + profiles + "/{name}", describeFargateProfile},
		{"DeleteFargateProfile", "DELETE " + profiles + "/{name}", onFargateProfile(deleteFargateProfile)},

		{"DescribeAddonVersions", "GET /addons/supported-versions", describeAddonVersions},
		{"CreateAddon", "POST " + addons, em.createAddon},
		{"ListAddons", "GET " + addons, listAddons},
		{"DescribeAddon", "GET " + addons + "/{name}", onAddon(describeAddon)},
		{"DeleteAddon", "DELETE " + addons + "/{name}", onAddon(deleteAddon)},
		{"UpdateAddon", "POST " + addons + "/{name}/update", onAddon(em.updateAddon)},

		{"CreateAccessEntry", "POST " + entries, em.createAccessEntry},
		{"ListAccessEntries", "GET " + entries, listAccessEntries},
		{"DescribeAccessEntry", "GET " + entries + "/{name}", onAccessEntry(describeAccessEntry)},
		{"UpdateAccessEntry", "POST " + entries + "/{name}", onAccessEntry(updateAccessEntry)},
		{"DeleteAccessEntry", "DELETE " + entries + "/{name}", onAccessEntry(deleteAccessEntry)},
		{"AssociateAccessPolicy", "POST " + policies, onAccessEntry(associateAccessPolicy)},
		{"ListAssociatedAccessPolicies", "GET " + policies, onAccessEntry(listAccessPolicies)},
		{"DisassociateAccessPolicy", "DELETE " + policies + "/{policy}", onAccessEntry(disassociateAccessPolicy)},

		{"CreatePodIdentityAssociation", "POST " + pods, em.createPodIdentity},
		{"ListPodIdentityAssociations", "GET " + pods, listPodIdentities},
		{"DescribePodIdentityAssociation", "GET " + pods + "/{name}", onPodIdentity(describePodIdentity)},
		{"UpdatePodIdentityAssociation", "POST " + pods + "/{name}", onPodIdentity(em.updatePodIdentity)},
		{"DeletePodIdentityAssociation", "DELETE " + pods + "/{name}", onPodIdentity(deletePodIdentity)},

		{"ListTagsForResource", "GET /tags/{name}", em.onTags(listTags)},
		{"TagResource", "POST /tags/{name}", em.onTags(addTags)},
		{"UntagResource", "DELETE /tags/{name}", em.onTags(removeTags)},

		{"Unknown", "/", func(c *eksCall) (answer, error) {
			return nil, invalidRequest("The sandbox does not serve %s %s.", c.Method, c.URL.Path)
		}},
	} {
		mux.HandleFunc(op.pattern, func(w http.ResponseWriter, r *http.Request) {
			req := r.Context().Value(requestKey{}).(*request)
			req.Request, req.action = r, op.action
			em.callLog.record(req)
			if body, err := em.serveEKS(req, op.serve); err != nil {
				writeError(w, req, err)
			} else {
				writeJSON(w, http.StatusOK, body)
			}
		})
	}
	return mux
}

func (em *Emulator) serveEKS(r *request, serve func(*eksCall) (answer, error)) (_ json.RawMessage, err error) {
	defer catchAbort(&err)
	// Only the route tells an EKS call's action.
	if err := em.fault(r); err != nil {
		return nil, err
	}
	em.mu.Lock()
	defer em.mu.Unlock()
	call := &eksCall{request: r, subject: r.PathValue("name")}
	name := r.PathValue("cluster")
	if name != "" {
		if call.cluster = em.clusters[ClusterRef{r.account, r.region, name}]; call.cluster == nil {
			return nil, notFound("No cluster found for name: %s.", name)
		}
		if call.cluster.Status != active && r.Method != http.MethodGet {
			return nil, inUse("Cluster %s is %s: an operation is in progress.", name, call.cluster.Status)
		}
	}
	out, err := serve(call)
	if err != nil {
		return nil, err
	}
	if cl := call.cluster; cl != nil && cl.Status == active && r.Method != http.MethodGet {
		cl.syncCompute(context.WithoutCancel(r.Context()))
	}
	em.journal.record(r, strings.Trim(name+"/"+call.subject, "/"))
	return json.Marshal(out)
}

// on makes a handler of one that needs the part of the cluster that the path names.
func on[T any](kind string, parts func(*cluster) map[string]*T, serve func(*eksCall, *T) (answer, error)) func(*eksCall) (answer, error) {
	return func(c *eksCall) (answer, error) {
		part := parts(c.cluster)[c.PathValue("name")]
		if part == nil {
			return nil, notFound("No %s found for name: %s.", kind, c.PathValue("name"))
		}
		return serve(c, part)
	}
}

const active = "ACTIVE"

// record is what every EKS resource has.
type record struct {
	CreatedAt  int64             `json:"createdAt"`
	ModifiedAt int64             `json:"modifiedAt"`
	Tags       map[string]string `json:"tags"`
}

// start stamps a new resource and checks its tags.
func (r *record) start() error {
	r.touch()
	r.CreatedAt = r.ModifiedAt
	tags := r.Tags
	r.Tags = map[string]string{}
	return r.tag(tags)
}

func (r *record) touch() { r.ModifiedAt = time.Now().Unix() }

// randomID returns 32 hexadecimal digits.
func randomID() string {
	id := make([]byte, 16)
	_, _ = rand.Read(id) // It never fails.
	return hex.EncodeToString(id)
}

// sortedKeys is never nil, which JSON would show as null.
func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K {
	return append([]K{}, slices.Sorted(maps.Keys(m))...)
}
