package appset

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/expand"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/manifest"
)

// A MissingKey is a parameter that was read in the making of an Application, and was not there.
type MissingKey struct {
	Position Position `json:"position"`
	// Key is the same in both syntaxes: metadata.annotations.velero_namespace, or values.version. In the old syntax
	// it may be text that was meant for another tool, such as $labels.pod.
	Key string `json:"key"`
	// Cluster is the one that lacks it.
	Cluster string `json:"cluster,omitempty"`
	// Field is the like of spec.sources[1].helm.values, or else templatePatch or generator.
	Field string `json:"field"`
	// Guarded says that the template tests for it or has a default. Only labels and annotations are listed so.
	Guarded bool `json:"guarded"`
	// Reached says that the Application holds the placeholder, "<no value>" or nothing where the value should be.
	Reached bool `json:"reached"`
}

const (
	patchField     = "templatePatch"
	generatorField = "generator"
	// maxFindings bounds each list of an Application's findings.
	maxFindings = 1000
)

// A trace is one set of parameters on its way through a template.
type trace struct {
	params  expand.Params
	cluster string
	missing []missingRead
	retyped []Retyped
}

// A missingRead is a missing key that may yet reach the Application.
type missingRead struct {
	MissingKey
	printed bool
	// placeholder is what was printed for it, unless that was nothing.
	placeholder string
	// A generator printed it into the parameter via, making this value. It counts once a template prints that.
	via, value string
}

// A templateString is one string with actions in it, and where it was written.
type templateString struct {
	*renderState
	source string
	at     manifest.Location
	field  string
	// via is the parameter that the string defines, if it is a generator's.
	via    string
	parser valueParser
}

var definesParameter = regexp.MustCompile(`(?:^|\.)(values\..*)$|\.elements\[\d+\]\.(.*)$`)

func (c *compiler) newTemplateString(source string, at fieldRef) *templateString {
	s := &templateString{renderState: c.renderState, source: source, at: at.Location, field: at.path, parser: parserOf(at)}
	if !c.forApplication {
		s.field = generatorField
		if match := definesParameter.FindStringSubmatch(at.path); match != nil {
			s.via = match[1] + match[2]
		}
	}
	return s
}

func (s *templateString) line(action int) int { return s.at.ActionLine(s.source, action) }

func (s *templateString) recordReads(t *trace, expanded string, reads []expand.Read) error {
	for _, read := range reads {
		if !read.Found {
			s.recordMissing(t, expanded, read)
			continue
		}
		if !read.Printed {
			continue
		}
		if err := s.engine.Spend(len(t.missing)); err != nil {
			return err
		}
		for i := range t.missing {
			missing := &t.missing[i]
			if missing.via != "" && !read.Guarded && (missing.via == read.Key && missing.value == read.Value || strings.HasPrefix(missing.via, read.Key+".")) {
				missing.via, missing.value = s.via, expanded
			}
		}
		if err := s.recordRetyped(t, expanded, read); err != nil {
			return err
		}
	}
	return nil
}

func (s *templateString) recordMissing(t *trace, expanded string, read expand.Read) {
	if len(t.missing) >= maxFindings || read.Guarded && !isMetadataKey(read.Key) {
		return
	}
	missing := missingRead{printed: read.Printed && !read.Guarded, placeholder: expanded[read.Start:read.End], via: s.via, value: expanded}
	missing.MissingKey = MissingKey{Position: s.position(s.line(read.Action)), Key: read.Key, Cluster: cmp.Or(read.Cluster, t.cluster), Field: s.field, Guarded: read.Guarded}
	switch {
	case !s.set.spec.GoTemplate:
		missing.via = "" // A placeholder names its key, so finding it is proof enough.
	case strings.Contains(missing.placeholder, expand.NoValue):
		missing.placeholder = expand.NoValue
	default:
		missing.placeholder = ""
	}
	t.missing = append(t.missing, missing)
}

// isMetadataKey reports whether a key is of the kind that a cluster Secret supplies.
func isMetadataKey(key string) bool { return strings.HasPrefix(key, "metadata.") }

// setFindings gives an Application its findings.
func (t *trace) setFindings(a *Application) error {
	a.Retyped = t.retyped
	var whole []byte
	for _, missing := range t.missing {
		missing.Reached = missing.printed && missing.via == ""
		if missing.Reached && missing.placeholder != "" {
			mark, err := json.Marshal(missing.placeholder)
			if whole == nil && err == nil {
				whole, err = a.MarshalJSON()
			}
			if err != nil {
				return err
			}
			missing.Reached = bytes.Contains(whole, mark[1:len(mark)-1])
		}
		// The first half of a matrix leaves a placeholder alone that the second half fills.
		if _, later := t.params[missing.Key]; later && !missing.Reached {
			continue
		}
		missing.Cluster = cmp.Or(missing.Cluster, t.cluster)
		if !slices.Contains(a.Missing, missing.MissingKey) {
			a.Missing = append(a.Missing, missing.MissingKey)
		}
	}
	return nil
}
