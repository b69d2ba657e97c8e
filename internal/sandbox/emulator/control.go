package emulator

import (
	"context"
	"net/http"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/jsonhttp"
)

// controlRoutes serves what [Client] calls, and stands in for the Pod Identity agent.
func (em *Emulator) controlRoutes() *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle("POST "+controlPrefix+"leftovers", jsonhttp.Handler(em.leftovers))
	mux.Handle("POST "+controlPrefix+"provide", jsonhttp.Handler(em.provide))
	mux.Handle("POST "+controlPrefix+"requests", jsonhttp.Handler(em.callLog.list))
	mux.Handle("POST "+controlPrefix+"faults", jsonhttp.Handler(em.serveFaults))
	mux.Handle("POST "+controlPrefix+"journal", jsonhttp.Handler(func(context.Context, struct{}) ([]Call, error) {
		return em.journal.list(), nil
	}))
	mux.Handle("POST "+controlPrefix+"identity", jsonhttp.Handler(em.identities.standingKeys))
	mux.HandleFunc("GET "+podCredentialsPath, em.servePodCredentials)
	return mux
}
