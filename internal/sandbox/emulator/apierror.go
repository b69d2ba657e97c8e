package emulator

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
)

// apiError is an error as AWS reports it. Clients match on parts of some messages to decide
// whether to retry, so those follow AWS's wording.
type apiError struct {
	status  int
	Code    string `json:"__type"`
	Message string `json:"message"`
}

func (e *apiError) Error() string { return e.Code + ": " + e.Message }

func failure(status int, code string) func(format string, args ...any) error {
	return func(format string, args ...any) error {
		return &apiError{status, code, fmt.Sprintf(format, args...)}
	}
}

var (
	invalid        = failure(http.StatusBadRequest, "InvalidParameterException")
	invalidRequest = failure(http.StatusBadRequest, "InvalidRequestException")
	notFound       = failure(http.StatusNotFound, "ResourceNotFoundException")
	inUse          = failure(http.StatusConflict, "ResourceInUseException")
	denied         = failure(http.StatusForbidden, "AccessDenied")
)

func refuse(code, format string, args ...any) error {
	return failure(http.StatusBadRequest, code)(format, args...)
}

// An abort ends a call from any depth, with an error about which no handler can do anything: the request cannot be read,
// moto or an API server has failed, or a policy cannot be evaluated. That leaves to the handlers' own errors only what AWS refuses.
type abort struct{ error }

func abortOn(err error) {
	if err != nil {
		panic(abort{err})
	}
}

// catchAbort makes an abort the error of the function that defers it: one where a call enters, or that has something to undo.
func catchAbort(err *error) {
	switch cause := recover().(type) {
	case nil:
	case abort:
		*err = cause.error
	default:
		panic(cause)
	}
}

func writeError(w http.ResponseWriter, r *request, err error) {
	var e *apiError
	if !errors.As(err, &e) {
		// Not a 500, which the SDKs would retry for many minutes before the user saw it.
		e = &apiError{http.StatusBadRequest, "SandboxError", err.Error()}
	}
	switch {
	case r.service == "eks" || r.Header.Get("X-Amz-Target") != "":
		w.Header().Set("X-Amzn-Errortype", e.Code)
		writeJSON(w, e.status, e)
	case r.service == "ec2":
		writeXML(w, e.status, "Response", struct {
			Error *apiError `xml:"Errors>Error"`
		}{e})
	default:
		writeXML(w, e.status, "ErrorResponse", struct{ Error *apiError }{e})
	}
}

// Failing to write means that the client has gone, and there is nobody to tell.

func writeJSON(w http.ResponseWriter, status int, v any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(v)
}

func writeXML(w http.ResponseWriter, status int, root string, v any) {
	w.Header().Set("Content-Type", "text/xml")
	w.WriteHeader(status)
	_ = xml.NewEncoder(w).EncodeElement(v, xml.StartElement{Name: xml.Name{Local: root}})
}
