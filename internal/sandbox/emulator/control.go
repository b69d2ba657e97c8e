package emulator

import (
	"context"
	"net/http"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/jsonhttp"
)

// controlRoutes serves what [Client] calls, and stands in for the Pod Identity agent.
func (f *Emulator) controlRoutes() *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle("POST "+controlPrefix+"leftovers", jsonhttp.Handler(f.leftovers))
	mux.Handle("POST "+controlPrefix+"provide", jsonhttp.Handler(f.provide))
	mux.Handle("POST "+controlPrefix+"requests", jsonhttp.Handler(f.callLog.list))
	mux.Handle("POST "+controlPrefix+"faults", jsonhttp.Handler(f.serveFaults))
	mux.Handle("POST "+controlPrefix+"journal", jsonhttp.Handler(func(context.Context, struct{}) ([]Call, error) {
		return f.journal.list(), nil
	}))
	mux.Handle("POST "+controlPrefix+"identity", jsonhttp.Handler(f.identities.standingKeys))
	mux.HandleFunc("GET "+podCredentialsPath, f.servePodCredentials)
	return mux
}
