package appset

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/expand"
)

// A Position is a line of a file.
type Position struct {
	// File is a path with slashes from the root of what was loaded, or the name of a stream.
	File string `json:"file"`
	// Line counts from 1.
	Line int `json:"line"`
}

func (p Position) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// A Kind says what a [Problem] means for its set.
type Kind string

const (
	// Failed is for what the API server or Argo CD would refuse, and for a set that is past a limit.
	Failed Kind = "failed"
	// NotChecked is for what cannot be evaluated here.
	NotChecked Kind = "not checked"
	// Warning is for what looks like a mistake, but does not stop the rendering.
	Warning Kind = "warning"
)

// A Problem is something wrong with a file or a set, or something that could not be checked.
type Problem struct {
	Kind     Kind     `json:"kind"`
	Position Position `json:"position"`
	// Set is empty when the file could not be read.
	Set string `json:"set,omitempty"`
	// Cluster is empty when the problem is the whole set's.
	Cluster string `json:"cluster,omitempty"`
	// Key is the absent parameter behind the problem, if there is one, named as in [MissingKey].
	Key     string `json:"key,omitempty"`
	Message string `json:"message"`
}

func (p Problem) String() string { return fmt.Sprintf("%s: %s", p.Position, p.Message) }

// A renderError is why some parameters or an Application could not be made.
type renderError struct {
	kind         Kind
	line         int
	cluster, key string
	err          error
}

func failf(line int, format string, args ...any) *renderError {
	return &renderError{kind: Failed, line: line, err: fmt.Errorf(format, args...)}
}

func notCheckedf(line int, format string, args ...any) *renderError {
	return &renderError{kind: NotChecked, line: line, err: fmt.Errorf(format, args...)}
}

// failed returns nil for no error.
func failed(line int, err error) *renderError {
	if err == nil {
		return nil
	}
	if _, ok := errors.AsType[*expand.UnknowableError](err); ok {
		return &renderError{kind: NotChecked, line: line, err: err}
	}
	return &renderError{kind: Failed, line: line, err: err}
}

// attributeTo names the cluster, and the key that it lacks, whose parameters led to the error.
func (f *renderError) attributeTo(cluster string, missing ...missingRead) *renderError {
	f.cluster = cmp.Or(f.cluster, cluster)
	for _, read := range missing {
		if !read.Guarded {
			f.key = cmp.Or(f.key, read.Key)
		}
	}
	return f
}

// catchPanic runs library code that panics on some input, in Argo CD as here.
func catchPanic(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the ApplicationSet controller would panic: %v", cause)
		}
	}()
	return work()
}
