// Package jsonhttp carries calls as JSON over HTTP: between the sandbox's processes, and to its API servers.
package jsonhttp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
)

// A Client calls one server.
type Client struct {
	HTTP *http.Client
	URL  string
	// Token is a bearer token, for a server that asks for one.
	Token string
}

type statusError struct {
	status int
	answer string
}

func (e *statusError) Error() string { return e.answer }

// Unless returns err, unless that is the server's answer with this status.
func Unless(status int, err error) error {
	if e, ok := errors.AsType[*statusError](err); ok && e.status == status {
		return nil
	}
	return err
}

// Call sends in, and decodes the answer into out. Either may be nil. A PATCH is a merge patch.
func (c Client) Call(ctx context.Context, method, path string, in, out any) error {
	var body bytes.Buffer
	if in != nil {
		if err := json.NewEncoder(&body).Encode(in); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, c.URL+path, &body)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := c.HTTP.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	switch {
	case response.StatusCode >= http.StatusMultipleChoices:
		return &statusError{response.StatusCode, string(bytes.TrimSpace(answer))}
	case err != nil || out == nil:
		return err
	}
	return json.Unmarshal(answer, out)
}

// Post calls a [Handler].
func Post[Out any](ctx context.Context, c Client, path string, in any) (out Out, err error) {
	err = c.Call(ctx, http.MethodPost, path, in, &out)
	return out, err
}

// Handler serves a function. Its error's text becomes that of the caller's.
func Handler[In, Out any](serve func(context.Context, In) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var in In
		var out Out
		err := json.NewDecoder(r.Body).Decode(&in)
		if err == nil {
			out, err = serve(r.Context(), in)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(out) // The caller has gone.
	}
}
