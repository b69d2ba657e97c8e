package emulator

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRequestsListsEachDistinctCallOnce(t *testing.T) {
	a := newAccount(t)
	a.eks("GET /clusters").ok()
	a.eks("GET /clusters/gone").refused("No cluster")
	a.eks("GET /clusters").ok()
	a.query("sts", "GetCallerIdentity").ok()

	requests, err := a.Requests(t.Context())

	require.NoError(t, err)
	require.Len(t, requests, 2)
	assert.Equal(t, "ListClusters", requests[0].Action)
	assert.Equal(t, "DescribeCluster", requests[1].Action)
	assert.Equal(t, url.Values{"cluster": {"gone"}}, requests[1].Params)
	assert.Equal(t, "arn:aws:iam::123456789012:user/sandbox", requests[1].Caller)
}
