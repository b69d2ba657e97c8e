package target

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
)

func TestAccessIsAwaited(t *testing.T) {
	for name, c := range map[string]struct {
		writesNamespaces bool
		timeout          time.Duration
		requests         int
		want             string
	}{
		"until the entry and its policy are honoured": {writesNamespaces: true, timeout: time.Hour, requests: 5},
		"until the entry is, where no more is wanted": {timeout: time.Hour, requests: 3},
		"no longer than the limit":                    {requests: 1, want: "provide credentials"},
	} {
		t.Run(name, func(t *testing.T) {
			requests := 0
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "application/json")
				if requests++; requests <= 2 {
					w.WriteHeader(http.StatusUnauthorized)
					return
				}
				_, _ = fmt.Fprintf(w, `{"apiVersion": "authorization.k8s.io/v1", "kind": "SelfSubjectAccessReview", "status": {"allowed": %t}}`, requests > 4)
			}))
			defer server.Close()
			client, err := dynamic.NewForConfig(&rest.Config{Host: server.URL})
			require.NoError(t, err)

			err = awaitAccess(t.Context(), client, c.writesNamespaces, c.timeout, 0)

			if c.want == "" {
				require.NoError(t, err)
			} else {
				require.ErrorContains(t, err, c.want)
			}
			assert.Equal(t, c.requests, requests)
		})
	}
}
